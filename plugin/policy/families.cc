#include "plugin/policy/families.h"

#include <algorithm>

#include "core/levels/inferred_tree.h"
#include "plugin/log.h"
#include "plugin/policy/announcement.h"
#include "plugin/policy/policy_settings.h"

namespace aleph::internal {
namespace {

// A higher trigger is for a bulk load, whose sorted runs will not last. With
// this one, level 0 and the other levels come to about the 8 runs that the
// allocator counts at most.
constexpr int kHighestTrigger = 8;

constexpr char kNoLastFilters[] = "no filter is known in the last level";

void LogSource(const rocks::FilterBuildingContext& context, Tracker& tracker,
               const char* source) {
  if (!tracker.FirstUse()) return;
  WriteLog(context.info_log, rocks::INFO_LEVEL,
           "[alephfilter] column_family=%s rates by level: %s",
           context.column_family_name.c_str(), source);
}

}  // namespace

Families::Found Families::Find(const rocks::FilterBuildingContext& context,
                               Output& file) {
  using Reason = rocks::TableFileCreationReason;
  if (context.reason == Reason::kMisc || context.level_at_creation < 0) {
    return {nullptr, "the file has no level"};
  }
  if (!HasLevels(context)) {
    return {nullptr, "this compaction style has no levels"};
  }
  file.universal = context.compaction_style == rocks::kCompactionStyleUniversal;
  file.flush = context.reason != Reason::kCompaction;
  file.level = file.flush ? 0 : context.level_at_creation;
  file.bottommost = !file.flush && context.is_bottommost;

  const std::lock_guard lock(mutex_);
  if (least_trigger_) file.level0_trigger = *least_trigger_;
  Announcement& told = ThisThreadsFile();
  if (told.family != context.column_family_name) {
    return Infer(context, file);
  }
  told.taken = true;
  if (told.tracker == nullptr) {
    return {std::make_shared<InferredTree>(), nullptr};
  }
  LogSource(context, *told.tracker, "the tree's shape is from alephlistener");
  file.number = told.number;
  file.job = told.job;
  return {told.tracker, told.lacks_filters ? kNoLastFilters : nullptr};
}

Families::Found Families::Infer(const rocks::FilterBuildingContext& context,
                                const Output& file) {
  if (context.info_log == nullptr) return {nullptr, "the database has no LOG"};
  Inferred& family = inferred_[{context.info_log, context.column_family_name}];
  if (family.tracker == nullptr) {
    family.tracker = std::make_shared<InferredTree>();
  }
  LogSource(context, *family.tracker,
            "the tree's shape is inferred; to save more, add "
            "listeners=alephlistener");
  // A dropped family's compaction may still be running, so only a flush counts.
  if (file.flush) family.flushed_at = saves_;
  if (file.bottommost) family.last_level_filtered_at = family.flushed_at;
  // Files get extra bits on account of the last level's savings. So that level
  // must have filters, and belong to this family, not an earlier one of its
  // name. In doubt one rate keeps a budget. Under `auto` it is safe only if no
  // file has the high rate of a last level.
  const bool one_rate =
      file.goal.is_budget
          ? family.last_level_filtered_at != saves_.load()
          : !family.last_level_filtered_at && all_for_hits_.value_or(false);
  if (one_rate) return {family.tracker, kNoLastFilters};
  return {family.tracker, nullptr};
}

void Families::NoteOpen(const rocks::ColumnFamilyOptions& family) noexcept {
  const std::lock_guard lock(mutex_);
  // The database's logger may have the address of one that has gone.
  inferred_.Clear();
  least_trigger_ = std::clamp(family.level0_file_num_compaction_trigger, 1,
                              least_trigger_.value_or(kHighestTrigger));
  all_for_hits_ =
      all_for_hits_.value_or(true) && family.optimize_filters_for_hits;
}

}  // namespace aleph::internal

#include "plugin/policy/families.h"

#include <rocksdb/env.h>

#include <algorithm>
#include <exception>
#include <iterator>

#include "core/sealed/block_summary.h"
#include "plugin/policy/policy_settings.h"

namespace aleph::internal {
namespace {

// Nothing tells a policy that a database has closed. So a family is forgotten
// once the others have written this many files since its last.
constexpr uint64_t kIdleFiles = 4096;
// What Logger::GetLogFileSize() gives by default.
constexpr size_t kUnknownLogBytes = SIZE_MAX;
// Adjacent levels differ tenfold in rate; files of one level hardly differ.
constexpr double kLayeredRatio = 5;
// Past level 0 even where its 4 files have 1,000 partitions each, and over in a
// few milliseconds for a database that is only read.
constexpr int kWatchedBlocks = 1 << 14;

template <typename Map, typename Predicate>
void EraseIf(Map& map, const Predicate& erase) {
  for (auto at = map.begin(); at != map.end();) {
    at = erase(*at) ? map.erase(at) : std::next(at);
  }
}

}  // namespace

const char* Families::WhyOneRate(
    const rocks::FilterBuildingContext& context) const {
  if (context.reason == rocks::TableFileCreationReason::kMisc ||
      context.level_at_creation < 0) {
    return "the file has no level";
  }
  if (!HasLevels(context)) return "this compaction style has no levels";
  if (context.info_log == nullptr) return "the database has no LOG";
  for (const auto& [logger, supplied] : supplied_) {
    if (supplied.shared && logger.lock().get() == context.info_log) {
      return "several databases share one LOG";
    }
  }
  return nullptr;
}

Families::Found Families::Find(const rocks::FilterBuildingContext& context) {
  const size_t log_bytes =
      context.info_log != nullptr ? context.info_log->GetLogFileSize() : 0;
  const std::lock_guard lock(mutex_);
  blocks_to_watch_ = 0;
  if (const char* why = WhyOneRate(context)) return {nullptr, why, {}};

  ++files_;
  Known& known = known_[{context.info_log, context.column_family_name}];
  // A new logger can have the address of one that has gone. Its file is
  // shorter.
  const bool reopened = known.opens != opens_ && log_bytes <= known.log_bytes &&
                        log_bytes != kUnknownLogBytes;
  const bool is_new = known.family == nullptr || reopened;
  if (is_new) known = {std::make_shared<Family>()};
  known = {known.family, files_, opens_, log_bytes,
           known.filters_last_level || context.is_bottommost};

  Found found{known.family, nullptr, {}};
  // The rule would spend its bits to make up for a level that has no filter.
  if (any_for_hits_ && !known.filters_last_level) {
    found = {nullptr, "optimize_filters_for_hits is set", {}};
  }
  found.options.universal =
      context.compaction_style == rocks::kCompactionStyleUniversal;
  found.options.least_fan_out = least_fan_out_;
  if (least_trigger_) found.options.level0_trigger = *least_trigger_;
  found.options.layered = greatest_rate_ > kLayeredRatio * least_rate_;
  if (is_new) {
    EraseIf(known_, [this](const auto& each) {
      return each.second.files + kIdleFiles < files_;
    });
  }
  return found;
}

void Families::NoteOpen(const rocks::DBOptions& database,
                        const rocks::ColumnFamilyOptions& family) noexcept {
  const std::lock_guard lock(mutex_);
  ++opens_;
  // Families have no name here. The least trigger errs towards lower rates.
  const int trigger = std::max(family.level0_file_num_compaction_trigger, 1);
  least_trigger_ = std::min(least_trigger_.value_or(trigger), trigger);
  // Without dynamic level bytes, a new last level starts small.
  const double fan_out = family.level_compaction_dynamic_level_bytes
                             ? family.max_bytes_for_level_multiplier
                             : 1;
  least_fan_out_ = std::clamp(fan_out, 1.0, least_fan_out_);
  any_for_hits_ = any_for_hits_ || family.optimize_filters_for_hits;
  least_rate_ = 1;
  greatest_rate_ = 0;
  blocks_to_watch_ = kWatchedBlocks;

  const std::shared_ptr<rocks::Logger>& logger = database.info_log;
  if (logger == nullptr) return;
  EraseIf(known_,
          [&](const auto& each) { return each.first.first == logger.get(); });
  EraseIf(supplied_, [](const auto& each) { return each.first.expired(); });
  try {
    // An open database owns its logger several times over. So more owners than
    // at an earlier open mean a second database, and as many mean a reopen.
    const long owners = logger.use_count();
    Supplied& supplied =
        supplied_.try_emplace(logger, Supplied{owners, false}).first->second;
    supplied.fewest_owners = std::min(supplied.fewest_owners, owners);
    supplied.shared = owners > supplied.fewest_owners + 2;
  } catch (const std::exception&) {
    // Only the choice of rates can suffer.
  }
}

void Families::NoteBlock(std::string_view block) noexcept {
  if (blocks_to_watch_ <= 0 || --blocks_to_watch_ < 0) return;
  const BlockSummary summary = Summarize(block);
  if (!summary.layout || summary.matches_everything) return;
  const std::lock_guard lock(mutex_);
  least_rate_ = std::min(least_rate_, summary.rate);
  greatest_rate_ = std::max(greatest_rate_, summary.rate);
}

}  // namespace aleph::internal

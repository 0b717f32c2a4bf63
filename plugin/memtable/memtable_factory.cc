#include "plugin/memtable/memtable_factory.h"

#include <cinttypes>
#include <exception>

#include "plugin/compat/comparators.h"
#include "plugin/compat/memtable_internals.h"
#include "plugin/log.h"
#include "plugin/memtable/filtered_rep.h"

namespace aleph::internal {
namespace {

constexpr char kSeeksAreFiltered[] =
    "prefix seeks are filtered, as prefixes=true or whole_keys=false asks. "
    "Unless it sets total_order_seek, an iterator may miss keys outside the "
    "prefix that it last sought, and after a seek below iterate_lower_bound, "
    "an automatic refresh, or a change of direction in a transaction";

}  // namespace

AlephMemTableFactory::AlephMemTableFactory(const MemTableSettings& settings)
    : Configured(settings) {}

rocks::MemTableRep* AlephMemTableFactory::CreateMemTableRep(
    const rocks::MemTableRep::KeyComparator& comparator,
    rocks::Allocator* arena, const rocks::SliceTransform* prefix_extractor,
    rocks::Logger* logger) {
  return CreateMemTableRep(comparator, arena, prefix_extractor, logger, 0);
}

rocks::MemTableRep* AlephMemTableFactory::CreateMemTableRep(
    const rocks::MemTableRep::KeyComparator& comparator,
    rocks::Allocator* arena, const rocks::SliceTransform* prefix_extractor,
    rocks::Logger* logger, uint32_t column_family_id) {
  const auto state = Current();
  const MemTableSettings& settings = state->settings;
  std::unique_ptr<rocks::MemTableRep> rep(
      prefix_extractor == nullptr && NeedsPrefixExtractor(*settings.wrapped)
          ? rocks::SkipListFactory().CreateMemTableRep(comparator, arena,
                                                       prefix_extractor, logger)
          : settings.wrapped->CreateMemTableRep(
                comparator, arena, prefix_extractor, logger, column_family_id));
  const auto bypass = [&](const char* cause, const char* detail = "") {
    WriteLog(logger, rocks::WARN_LEVEL,
             "[alephmemtable] column_family_id=%" PRIu32
             " filter bypassed: %s%s",
             column_family_id, cause, detail);
    return rep.release();
  };

  // CreateColumnFamily() and read-only opens do not validate their options.
  if (!state->status().ok()) return bypass(state->status().getState());
  const rocks::Comparator& user_comparator = UserComparatorOf(comparator);
  if (!EqualKeysAreIdentical(user_comparator)) {
    return bypass("keys with different bytes may be equal under ",
                  user_comparator.Name());
  }
  if (!settings.whole_keys && prefix_extractor == nullptr) {
    return bypass("whole_keys is off, and there is no prefix extractor");
  }

  const FamilyId family = {logger, column_family_id};
  const bool seeks_requested =
      settings.FiltersSeeks() && prefix_extractor != nullptr;
  const char* risk = tombstone_risk_.ReasonFor(column_family_id);
  const bool seeks = seeks_requested && risk == nullptr;
  try {
    const KeyFilter::Setup setup{
        settings.TargetRate(),
        settings.whole_keys,
        seeks,
        seeks || !settings.whole_keys ? prefix_extractor : nullptr,
        option_changes_,
        family,
        user_comparator.timestamp_size(),
        arena};
    rep = std::make_unique<FilteredRep>(rep, setup, logger, tracker_);
  } catch (const std::exception&) {
    return bypass("out of memory");
  }
  const char* notice = seeks ? kSeeksAreFiltered : risk;
  if (seeks_requested && tracker_->ShouldLog(family, notice)) {
    WriteLog(logger, rocks::WARN_LEVEL,
             "[alephmemtable] column_family_id=%" PRIu32 " %s%s",
             column_family_id,
             seeks ? ""
                   : "prefix seeks are not filtered, since a scan could then "
                     "delete the keys that it misses: ",
             notice);
  }
  return rep.release();
}

bool AlephMemTableFactory::IsInsertConcurrentlySupported() const {
  return Current()->settings.wrapped->IsInsertConcurrentlySupported();
}

bool AlephMemTableFactory::CanHandleDuplicatedKey() const {
  return Current()->settings.wrapped->CanHandleDuplicatedKey();
}

rocks::Status AlephMemTableFactory::PrepareOptions(
    const rocks::ConfigOptions& config) {
  // Only DB::SetOptions() sets mutable_options_only.
  if (config.mutable_options_only) {
    tombstone_risk_.NoteSetOptions();
    option_changes_->CountPrepareCall();
  }
  // RocksDB calls this even for an OPTIONS file that it is only verifying, with
  // invoke_prepare_options off. That must succeed even if the file names a
  // wrapped factory that is not in the ObjectRegistry.
  if (!config.invoke_prepare_options) return rocks::Status::OK();
  const auto state = Current();
  if (!state->status().ok()) return state->status();
  return state->settings.wrapped->PrepareOptions(config);
}

rocks::Status AlephMemTableFactory::ValidateOptions(
    const rocks::DBOptions& db_options,
    const rocks::ColumnFamilyOptions& family_options) const {
  tracker_->ForgetClosedFamilies();
  tombstone_risk_.NoteOpen(family_options);
  const auto state = Current();
  if (!state->status().ok()) return state->status();
  return state->settings.wrapped->ValidateOptions(db_options, family_options);
}

std::shared_ptr<AlephMemTableFactory> AlephMemTableFactory::ForFamily(
    const rocks::ColumnFamilyOptions& family) const {
  MemTableSettings settings = Current()->settings;
  if (settings.wrapped_text.empty()) {
    if (const auto* present = From(family.memtable_factory.get())) {
      const auto state = present->Current();
      settings.wrapped = state->settings.wrapped;
      settings.wrapped_text = state->settings.wrapped_text;
    } else {
      settings.WrapFactoryOf(family);
    }
  }
  auto factory = std::make_shared<AlephMemTableFactory>(settings);
  factory->tombstone_risk_.NoteOpen(family);
  factory->tombstone_risk_.AssumeOptionsAreOfFirstFamily();
  return factory;
}

}  // namespace aleph::internal

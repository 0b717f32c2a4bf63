#include "plugin/memtable/memtable_factory.h"

#include <cinttypes>
#include <exception>
#include <string_view>

#include "plugin/compat/comparators.h"
#include "plugin/compat/memtable_internals.h"
#include "plugin/log.h"
#include "plugin/memtable/filtered_rep.h"

namespace aleph::internal {
namespace {

// RocksDB swaps these for the skip list when there is no prefix extractor, but
// cannot see them behind a wrapper.
bool NeedsPrefixes(const rocks::MemTableRepFactory& factory) {
  const std::string_view name = factory.Name();
  return name == "HashSkipListRepFactory" || name == "HashLinkListRepFactory";
}

}  // namespace

AlephMemTableFactory::AlephMemTableFactory(const MemTableSettings& settings)
    : Configured(settings) {}

rocks::MemTableRep* AlephMemTableFactory::CreateMemTableRep(
    const rocks::MemTableRep::KeyComparator& comparator,
    rocks::Allocator* arena, const rocks::SliceTransform* prefixes,
    rocks::Logger* logger) {
  return CreateMemTableRep(comparator, arena, prefixes, logger, 0);
}

rocks::MemTableRep* AlephMemTableFactory::CreateMemTableRep(
    const rocks::MemTableRep::KeyComparator& comparator,
    rocks::Allocator* arena, const rocks::SliceTransform* prefixes,
    rocks::Logger* logger, uint32_t column_family_id) {
  const auto state = Current();
  const MemTableSettings& settings = state->settings;
  std::unique_ptr<rocks::MemTableRep> rep(
      prefixes == nullptr && NeedsPrefixes(*settings.wrapped)
          ? rocks::SkipListFactory().CreateMemTableRep(comparator, arena,
                                                       prefixes, logger)
          : settings.wrapped->CreateMemTableRep(comparator, arena, prefixes,
                                                logger, column_family_id));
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
  if (!settings.whole_keys && prefixes == nullptr) {
    return bypass("whole_keys is off, and there is no prefix extractor");
  }
  try {
    const KeyFilter::Setup setup{settings.TargetRate(),
                                 settings.whole_keys,
                                 settings.prefixes ? prefixes : nullptr,
                                 option_changes_,
                                 {logger, column_family_id},
                                 user_comparator.timestamp_size(),
                                 arena};
    return new FilteredRep(rep, setup, logger, ledger_);
  } catch (const std::exception&) {
    return bypass("out of memory");
  }
}

bool AlephMemTableFactory::IsInsertConcurrentlySupported() const {
  return Current()->settings.wrapped->IsInsertConcurrentlySupported();
}

bool AlephMemTableFactory::CanHandleDuplicatedKey() const {
  return Current()->settings.wrapped->CanHandleDuplicatedKey();
}

rocks::Status AlephMemTableFactory::PrepareOptions(
    const rocks::ConfigOptions& config) {
  // Only DB::SetOptions() sets this.
  if (config.mutable_options_only) option_changes_->Note();
  // RocksDB comes here even for an OPTIONS file that it only verifies, and that
  // file may name a wrapped factory which is in no registry.
  if (!config.invoke_prepare_options) return rocks::Status::OK();
  const auto state = Current();
  if (!state->status().ok()) return state->status();
  return state->settings.wrapped->PrepareOptions(config);
}

rocks::Status AlephMemTableFactory::ValidateOptions(
    const rocks::DBOptions& db_options,
    const rocks::ColumnFamilyOptions& family_options) const {
  const auto state = Current();
  if (!state->status().ok()) return state->status();
  return state->settings.wrapped->ValidateOptions(db_options, family_options);
}

}  // namespace aleph::internal

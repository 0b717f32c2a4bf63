// The MemTableRepFactory named `alephmemtable`. It wraps another factory, and
// adds a filter to each memtable that the wrapped factory creates.

#pragma once

#include <rocksdb/memtablerep.h>

#include <cstdint>
#include <memory>
#include <utility>

#include "aleph/memtable.h"
#include "plugin/memtable/extractor.h"
#include "plugin/memtable/memtable_settings.h"
#include "plugin/memtable/memtable_tracker.h"
#include "plugin/memtable/tombstone_risk.h"
#include "plugin/options/configured.h"

namespace aleph::internal {

// Thread-safe. Its memtables may outlive it.
class AlephMemTableFactory final
    : public Configured<rocks::MemTableRepFactory, MemTableSettings> {
 public:
  explicit AlephMemTableFactory(const MemTableSettings& settings = {});

  // Downcasts `factory`. Returns null if it is null or of another class.
  static const AlephMemTableFactory* From(
      const rocks::MemTableRepFactory* factory) {
    return IsInstance(factory)
               ? static_cast<const AlephMemTableFactory*>(factory)
               : nullptr;
  }

  // If a filter would be unsafe or cannot be created, these return the wrapped
  // factory's rep without one, and give the reason in the LOG.
  rocks::MemTableRep* CreateMemTableRep(
      const rocks::MemTableRep::KeyComparator& comparator,
      rocks::Allocator* arena, const rocks::SliceTransform* prefix_extractor,
      rocks::Logger* logger) override;
  rocks::MemTableRep* CreateMemTableRep(
      const rocks::MemTableRep::KeyComparator& comparator,
      rocks::Allocator* arena, const rocks::SliceTransform* prefix_extractor,
      rocks::Logger* logger, uint32_t column_family_id) override;

  bool IsInsertConcurrentlySupported() const override;
  bool CanHandleDuplicatedKey() const override;

  rocks::Status PrepareOptions(const rocks::ConfigOptions& config) override;
  rocks::Status ValidateOptions(
      const rocks::DBOptions& db_options,
      const rocks::ColumnFamilyOptions& family_options) const override;

  // Returns a new factory with the same settings, for use by one column family,
  // whose options are `family`. Unless the `wrapped` option is set, the new
  // factory wraps the family's current memtable factory. Throws std::bad_alloc.
  std::shared_ptr<AlephMemTableFactory> ForFamily(
      const rocks::ColumnFamilyOptions& family) const;

  MemTableStats Stats() const { return tracker_->Total(); }

 private:
  const std::shared_ptr<MemTableTracker> tracker_ =
      std::make_shared<MemTableTracker>();
  const std::shared_ptr<OptionChanges> option_changes_ =
      std::make_shared<OptionChanges>();
  mutable TombstoneRisk tombstone_risk_;
};

}  // namespace aleph::internal

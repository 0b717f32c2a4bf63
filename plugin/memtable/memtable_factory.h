// `alephmemtable`: the MemTableRepFactory.

#pragma once

#include <rocksdb/memtablerep.h>

#include <cstdint>
#include <memory>
#include <utility>

#include "aleph/memtable.h"
#include "plugin/memtable/extractor.h"
#include "plugin/memtable/ledger.h"
#include "plugin/memtable/memtable_settings.h"
#include "plugin/memtable/tombstone_risk.h"
#include "plugin/options/configured.h"

namespace aleph::internal {

// Thread-safe. Its memtables may outlive it.
class AlephMemTableFactory final
    : public Configured<rocks::MemTableRepFactory, MemTableSettings> {
 public:
  explicit AlephMemTableFactory(const MemTableSettings& settings = {});

  // Null if `factory` is null or another kind.
  static const AlephMemTableFactory* From(
      const rocks::MemTableRepFactory* factory) {
    return IsOne(factory) ? static_cast<const AlephMemTableFactory*>(factory)
                          : nullptr;
  }

  // Where a filter would be unsafe or cannot be had, these return the wrapped
  // factory's rep as it is, and say why in the LOG.
  rocks::MemTableRep* CreateMemTableRep(
      const rocks::MemTableRep::KeyComparator& comparator,
      rocks::Allocator* arena, const rocks::SliceTransform* prefixes,
      rocks::Logger* logger) override;
  rocks::MemTableRep* CreateMemTableRep(
      const rocks::MemTableRep::KeyComparator& comparator,
      rocks::Allocator* arena, const rocks::SliceTransform* prefixes,
      rocks::Logger* logger, uint32_t column_family_id) override;

  bool IsInsertConcurrentlySupported() const override;
  bool CanHandleDuplicatedKey() const override;

  rocks::Status PrepareOptions(const rocks::ConfigOptions& config) override;
  rocks::Status ValidateOptions(
      const rocks::DBOptions& db_options,
      const rocks::ColumnFamilyOptions& family_options) const override;

  // A factory like this one for a single family, which has these options.
  // Unless `wrapped` was named, it wraps the memtable that the family has now.
  // Throws std::bad_alloc.
  std::shared_ptr<AlephMemTableFactory> ForFamily(
      const rocks::ColumnFamilyOptions& family) const;

  MemTableStats Stats() const { return ledger_->Total(); }

 private:
  const std::shared_ptr<Ledger> ledger_ = std::make_shared<Ledger>();
  const std::shared_ptr<OptionChanges> option_changes_ =
      std::make_shared<OptionChanges>();
  mutable TombstoneRisk tombstone_risk_;
};

}  // namespace aleph::internal

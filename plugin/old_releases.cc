#include "plugin/old_releases.h"

namespace aleph::internal {

std::shared_ptr<const ROCKSDB_NAMESPACE::FilterPolicy>
release10::NewFilterPolicy(const FilterPolicyOptions& options) {
  aleph::FilterPolicyOptions current;
  current.bits_per_key = options.bits_per_key;
  current.rate = options.rate;
  current.layout = options.layout;
  current.compact_from_level = options.compact_from_level;
  return aleph::NewFilterPolicy(current);
}

std::shared_ptr<ROCKSDB_NAMESPACE::MemTableRepFactory>
release10::NewMemTableFactory(const MemTableOptions& options) {
  return aleph::NewMemTableFactory(options.ToCurrent());
}

std::optional<release10::MemTableStats> release10::GetMemTableStats(
    const ROCKSDB_NAMESPACE::MemTableRepFactory& factory) {
  return MemTableStats::From(aleph::GetMemTableStats(factory));
}

std::shared_ptr<const ROCKSDB_NAMESPACE::FilterPolicy>
release11::NewFilterPolicy(const FilterPolicyOptions& options) {
  return aleph::NewFilterPolicy(
      {options.bits_per_key, options.rate, options.layout,
       options.compact_from_level, options.auto_rates,
       options.budget_bits_per_key, options.write_as});
}

std::shared_ptr<ROCKSDB_NAMESPACE::MemTableRepFactory>
release11::NewMemTableFactory(const MemTableOptions& options) {
  return aleph::NewMemTableFactory(options.ToCurrent());
}

}  // namespace aleph::internal

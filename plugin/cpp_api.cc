// The factory functions of <aleph/rocksdb.h>. They also register the plugin,
// because RocksDB reads back the OPTIONS file that it writes.

#include <string_view>

#include "aleph/rocksdb.h"
#include "plugin/memtable/memtable_factory.h"
#include "plugin/policy/filter_policy.h"

namespace aleph {

using internal::AlephFilterPolicy;
using internal::AlephMemTableFactory;
namespace rocks = ROCKSDB_NAMESPACE;

std::shared_ptr<const rocks::FilterPolicy> NewFilterPolicy(
    double bits_per_key) {
  FilterPolicyOptions options;
  options.bits_per_key = bits_per_key;
  return NewFilterPolicy(options);
}

std::shared_ptr<const rocks::FilterPolicy> NewFilterPolicy(
    const FilterPolicyOptions& options) {
  auto policy = std::make_shared<AlephFilterPolicy>(
      internal::PolicySettings::From(options));
  policy->Invalidate(RegisterPlugin());
  return policy;
}

std::shared_ptr<rocks::MemTableRepFactory> NewMemTableFactory(
    const MemTableOptions& options) {
  auto factory = std::make_shared<AlephMemTableFactory>(
      internal::MemTableSettings::From(options));
  factory->Invalidate(RegisterPlugin());
  return factory;
}

std::optional<MemTableStats> GetMemTableStats(
    const rocks::MemTableRepFactory& factory) {
  if (std::string_view(factory.Name()) != internal::MemTableSettings::kId) {
    return std::nullopt;
  }
  return static_cast<const AlephMemTableFactory&>(factory).Stats();
}

}  // namespace aleph

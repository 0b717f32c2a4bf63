// The factory functions of <aleph/rocksdb.h> and <aleph/scan.h>. They also
// register the plugin: RocksDB parses each OPTIONS file that it writes, and so
// needs aleph's names.

#include "aleph/rocksdb.h"
#include "aleph/scan.h"
#include "plugin/fallback_bloom.h"
#include "plugin/listener/listener.h"
#include "plugin/memtable/memtable_factory.h"
#include "plugin/policy/filter_policy.h"
#include "plugin/scan/scan_factory.h"
#include "plugin/scan/scan_property.h"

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
  if (!RegisterPlugin().ok()) {
    return std::shared_ptr<const rocks::FilterPolicy>(
        rocks::NewBloomFilterPolicy(internal::FallbackBloomBits(options)));
  }
  return std::make_shared<AlephFilterPolicy>(
      internal::PolicySettings::From(options));
}

std::shared_ptr<rocks::EventListener> internal::TryNewListener() {
  if (!RegisterPlugin().ok()) return nullptr;
  return MakeListener();
}

std::shared_ptr<rocks::MemTableRepFactory> internal::TryNewMemTableFactory(
    const MemTableOptions& options) {
  if (!RegisterPlugin().ok()) return nullptr;
  return std::make_shared<AlephMemTableFactory>(
      MemTableSettings::From(options));
}

std::shared_ptr<rocks::TablePropertiesCollectorFactory>
internal::TryNewScanFilterFactory(double last_level_bits_per_key) {
  if (!RegisterPlugin().ok()) return nullptr;
  return std::make_shared<ScanFilterFactory>(
      ScanSettings{last_level_bits_per_key});
}

internal::MaySkipFunction internal::TryGetMaySkip() {
  return RegisterPlugin().ok() ? MaySkip : nullptr;
}

std::optional<MemTableStats> GetMemTableStats(
    const rocks::MemTableRepFactory& factory) {
  const auto* own = AlephMemTableFactory::From(&factory);
  return own != nullptr ? std::optional(own->Stats()) : std::nullopt;
}

}  // namespace aleph

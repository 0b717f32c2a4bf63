// `alephscan`: the factory of the collectors that build SST files' scan
// filters.

#pragma once

#include <rocksdb/table_properties.h>

#include <cstdint>
#include <mutex>
#include <optional>

#include "core/scan/scan_builder.h"
#include "plugin/options/configured.h"
#include "plugin/policy/recently_used.h"

namespace aleph::internal {

// The `Settings` type of Configured.
struct ScanSettings {
  static constexpr char kId[] = "alephscan";
  static constexpr char kCapOption[] = "last_level_bits_per_key";
  static constexpr OptionName kOptions[] = {{kCapOption}};

  void Read(OptionReader& reader, const rocks::ConfigOptions& config);
  void Check(OptionReader& reader) const;
  OptionText Text() const;

  double Cap() const { return last_level_bits_per_key.value_or(2); }

  std::optional<double> last_level_bits_per_key;
};

// Thread-safe.
class ScanFilterFactory final
    : public Configured<rocks::TablePropertiesCollectorFactory, ScanSettings> {
 public:
  explicit ScanFilterFactory(const ScanSettings& settings = {})
      : Configured(settings) {}

  rocks::TablePropertiesCollector* CreateTablePropertiesCollector(
      Context context) override;

 protected:
  // RocksDB neither prepares nor validates a collector's factory, so this is
  // the only chance to return an error.
  rocks::Status ConfigureOptions(const rocks::ConfigOptions& config,
                                 const Changes& changes,
                                 Changes* unused) override {
    const rocks::Status status =
        Configured::ConfigureOptions(config, changes, unused);
    return status.ok() ? Current()->status() : status;
  }

 private:
  scan::ScanBuilder::Cap CapFor(const Context& context, double last_level_cap);

  std::mutex levels_mutex_;
  // The deepest level that has been written, by the column family's id.
  RecentlyUsed<uint32_t, int> deepest_levels_;
};

}  // namespace aleph::internal

#include "plugin/scan/scan_property.h"

#include "aleph/scan.h"
#include "core/scan/scan_reader.h"

namespace aleph::internal {

std::string_view ScanFilterOf(const rocks::TableProperties& file) noexcept {
  // The name sorts before RocksDB's own properties, so this takes one step.
  for (const auto& [name, value] : file.user_collected_properties) {
    const int order = name.compare(kScanProperty);
    if (order == 0) return value;
    if (order > 0) break;
  }
  return {};
}

bool MaySkip(const rocks::TableProperties& file, std::string_view begin,
             std::string_view end) noexcept {
  // A family may once have had timestamps, which are then in its files' filters
  // but not in their keys.
  if (file.comparator_name != kBytewiseName) return false;
  // A file whose keys all come before the range is kept. A backward scan stops
  // at its last key, and would otherwise go on to every earlier file.
  return scan::Query(ScanFilterOf(file), begin, end) == scan::Answer::kNoKey;
}

}  // namespace aleph::internal

// The table property that holds an SST file's scan filter.

#pragma once

#include <rocksdb/table_properties.h>

#include <string_view>

#include "plugin/compat/version.h"

namespace aleph::internal {

// Short enough for a std::string to hold without allocating.
inline constexpr char kScanProperty[] = "aleph.scan";

// Empty if the file has none.
std::string_view ScanFilterOf(const rocks::TableProperties& file) noexcept;

// The MaySkipFunction of <aleph/scan_internal.h>.
bool MaySkip(const rocks::TableProperties& file, std::string_view begin,
             std::string_view end) noexcept;

}  // namespace aleph::internal

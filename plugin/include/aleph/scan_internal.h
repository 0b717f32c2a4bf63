// The library's functions that <aleph/scan.h> calls. Do not call them yourself.
// They have their own header because aleph's loaders, which are compiled
// without exceptions, cannot include <rocksdb/db.h>.

#pragma once

#include <rocksdb/table_properties.h>

#include <memory>
#include <string_view>

#pragma GCC visibility push(default)

namespace aleph::internal {

// Whether a scan of [begin, end), which is not empty, may skip this file.
using MaySkipFunction = bool (*)(const ROCKSDB_NAMESPACE::TableProperties& file,
                                 std::string_view begin, std::string_view end);

// Both are null if aleph declines to run.
MaySkipFunction TryGetMaySkip();
std::shared_ptr<ROCKSDB_NAMESPACE::TablePropertiesCollectorFactory>
TryNewScanFilterFactory(double last_level_bits_per_key);

}  // namespace aleph::internal

#pragma GCC visibility pop

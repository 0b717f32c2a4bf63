// Reads the filter blocks of one block-based SST file.

#pragma once

#include <rocksdb/options.h>
#include <rocksdb/table_properties.h>

#include <functional>
#include <string>
#include <string_view>

#include "plugin/compat/version.h"

namespace aleph::internal {

// Calls `visit` with the file's filter, or with each partition of it, if aleph
// or a built-in policy wrote it. A block lives only during the call. The table
// factory of `options` is ignored. Needs HasSstFileReader().
rocks::Status ReadFilterBlocks(
    const std::string& path, rocks::Options options,
    const std::function<void(std::string_view block)>& visit,
    rocks::TableProperties* properties);

}  // namespace aleph::internal

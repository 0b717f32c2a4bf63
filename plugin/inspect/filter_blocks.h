// Reads the filter blocks of one SST file through RocksDB's SstFileReader.

#pragma once

#include <rocksdb/options.h>

#include <string>

#include "plugin/compat/version.h"
#include "plugin/inspect/file_filter.h"

namespace aleph::internal {

// `options` are those of the file's column family, with the database's Env.
// Their table factory is ignored. Requires HasSstFileReader(). Throws
// std::bad_alloc.
//
// If no block could be read, the rate says why: it is 1 for a file with no
// filter, and NaN for an error, another format of table or a third-party
// filter.
FileFilter ReadFileFilter(const std::string& path, rocks::Options options);

}  // namespace aleph::internal

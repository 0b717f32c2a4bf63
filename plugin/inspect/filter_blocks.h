// Reads the filter blocks of one SST file through RocksDB's SstFileReader.

#pragma once

#include <rocksdb/db.h>
#include <rocksdb/options.h>
#include <rocksdb/table_properties.h>

#include <functional>
#include <string>
#include <string_view>

#include "plugin/compat/version.h"
#include "plugin/inspect/file_filter.h"

namespace aleph::internal {

using BlockVisitor = std::function<void(std::string_view block)>;

std::string PathOf(const rocks::LiveFileMetaData& file);

// The options to open a file of `db` with. `family` is null if the options of
// the file's column family are not at hand.
rocks::Options OptionsToRead(rocks::DB& db,
                             const rocks::ColumnFamilyOptions* family);

// Calls `visit` with the file's full filter, or with each partition, and on
// success sets `properties`. `options` are those of the file's column family,
// with the database's Env. Their table factory is ignored. Requires
// HasSstFileReader(). Throws std::bad_alloc, and whatever `visit` throws.
rocks::Status VisitFilterBlocks(const std::string& path, rocks::Options options,
                                const BlockVisitor& visit,
                                rocks::TableProperties* properties);

// Describes the blocks that VisitFilterBlocks() finds. Throws std::bad_alloc.
//
// If no block could be read, the rate says why: it is 1 for a file with no
// filter, and NaN for an error, another format of table or a third-party
// filter.
FileFilter ReadFileFilter(const std::string& path,
                          const rocks::Options& options);

}  // namespace aleph::internal

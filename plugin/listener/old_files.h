// Describes the SST files that aleph's policy did not build in this session:
// those from before the open, ingested ones, and those of remote compactions.

#pragma once

#include <rocksdb/db.h>
#include <rocksdb/metadata.h>

#include <vector>

#include "plugin/compat/version.h"
#include "plugin/listener/known_tree.h"

namespace aleph::internal {

using ListedFiles = std::vector<const rocks::LiveFileMetaData*>;

// Reads the filters of a few of `files`, which are all in one level and in
// RocksDB's order, and describes every one of them to `tree` from those. Files
// that cannot be described are left out. Throws std::bad_alloc.
void DescribeOldFiles(rocks::DB& db, const ListedFiles& files, KnownTree& tree);

}  // namespace aleph::internal

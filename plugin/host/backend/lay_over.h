// Lays the options that a user has named over a host's, and keeps all the rest.
//
// Doing so twice gives what doing it once does. That matters, since RocksDB's
// ways to open a database call one another, and since a host may start from the
// OPTIONS file of its last run.

#pragma once

#include <rocksdb/options.h>

#include <string>
#include <vector>

#include "plugin/host/backend/option_strings.h"

namespace aleph::internal {

// Where options were not applied just as they were named, and why.
using Remarks = std::vector<std::string>;

// These throw std::bad_alloc. After a failure, the options are not to be used.

rocks::Status LayOver(const OptionMap& named, rocks::DBOptions& database,
                      Remarks& remarks);

// `comparator` is the order of the keys; null if it is the family's.
rocks::Status LayOver(const OptionMap& named,
                      rocks::ColumnFamilyOptions& family,
                      const rocks::Comparator* comparator, Remarks& remarks);

// Shows the family's prefix extractor to its filter policy, if that is aleph's.
void NoteFamily(const rocks::ColumnFamilyOptions& family);

}  // namespace aleph::internal

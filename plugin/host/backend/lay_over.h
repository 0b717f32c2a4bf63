// Applies the options that the user set in ALEPH_OPTIONS or
// ALEPH_FAMILY_OPTIONS on top of the options of the host (the program that
// embeds RocksDB). Options that the user did not name keep the host's values.
//
// Applying the same options twice has the same result as applying them once.
// That is required because RocksDB's open functions call one another, and
// because a host may start from the OPTIONS file that it wrote the last time.

#pragma once

#include <rocksdb/options.h>

#include <string>
#include <vector>

#include "plugin/host/backend/option_strings.h"

namespace aleph::internal {

// Messages for the user, such as why an option was not applied exactly as
// given.
using Remarks = std::vector<std::string>;

// Both overloads of LayOver() apply `named` to the options in place, and append
// to `remarks`. After a failure, do not use the options. Every function here
// may throw std::bad_alloc.

// Also adds `alephlistener`, even if `named` is empty: a column family may get
// a policy that needs it after the database is open.
rocks::Status LayOver(const OptionMap& named, rocks::DBOptions& database,
                      Remarks& remarks);

// `comparator` is the one that orders the keys, or null to use the column
// family's.
rocks::Status LayOver(const OptionMap& named,
                      rocks::ColumnFamilyOptions& family,
                      const rocks::Comparator* comparator, Remarks& remarks);

// If the column family's filter policy is aleph's, tells the policy which
// prefix extractor the family has.
void NoteFamily(const rocks::ColumnFamilyOptions& family);

}  // namespace aleph::internal

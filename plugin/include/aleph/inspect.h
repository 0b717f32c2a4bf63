/* Reports which filters an open database has: aleph::Inspect() for C++, and
 * aleph_inspect() for C.
 *
 * The SST files of every column family are reported. RocksDB needs a column
 * family's handle to return its options, so options and memtable statistics
 * are reported only for the default column family and for those whose handles
 * the caller passes.
 *
 * Both functions are thread-safe. They read the filter and the index of every
 * SST file, bypassing the database's caches. */

#pragma once

#include <rocksdb/c.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#include <rocksdb/status.h>

#include <optional>
#include <string>
#include <vector>

#include "aleph/memtable.h"

namespace ROCKSDB_NAMESPACE {
class ColumnFamilyHandle;
class DB;
}  // namespace ROCKSDB_NAMESPACE
#endif

#pragma GCC visibility push(default)
#ifdef __cplusplus

namespace aleph {

struct Inspection {
  // A column family's current options, which apply to its new SST files and
  // memtables.
  struct Family {
    std::string name;
    // Such as "alephfilter", "bloomfilter" or "none".
    std::string filter_policy;
    // Such as "alephmemtable" or "SkipListFactory".
    std::string memtable_factory;
    // Empty unless the memtable factory is aleph's. The statistics are the
    // factory's, so column families that use the same factory object report the
    // same totals.
    std::optional<MemTableStats> memtable;
  };

  // The SST files of one column family and level that have the same kind of
  // filter.
  struct Level {
    std::string family;
    int level = 0;
    // The kind of filter found in the files, whichever policy wrote it:
    //   "aleph-quotient", "aleph-compact"   aleph's two layouts
    //   "bloom", "ribbon"                   RocksDB's built-in filters
    //   "none"         no filter
    //   "aleph"        an aleph filter with no layout that this release knows
    //   "other"        any other filter, or another table format
    //   "unreadable"   the files could not be opened; `text` says why
    //   "scan"         the scan filters of <aleph/scan.h>. Such a file is also
    //                  counted under one of the kinds above.
    std::string filter;
    uint64_t files = 0;
    // How many of those files have no filter, or one that matches every key.
    uint64_t matching_everything = 0;
    // The number of keys and key prefixes in the files' filters, and the total
    // size of those filters.
    uint64_t keys = 0;
    uint64_t bytes = 0;
    // The expected false-positive rate, averaged over the files by file size.
    // NaN for "other", "unreadable" and "scan".
    double rate = 0;
  };

  std::vector<Family> families;
  // Sorted by column family name, then level, then filter.
  std::vector<Level> levels;
  // The same information as text: one line for each element of `families` and
  // `levels`, and one for each unreadable file.
  std::string text;
};

// Fills in `*inspection`, or leaves it unchanged on failure. A file that cannot
// be read is reported as "unreadable" and does not fail the call. Pass a column
// family's handle if its files can be opened only with its options, for example
// because it has its own compression_manager.
ROCKSDB_NAMESPACE::Status Inspect(
    ROCKSDB_NAMESPACE::DB& db, Inspection* inspection,
    const std::vector<ROCKSDB_NAMESPACE::ColumnFamilyHandle*>& handles = {});

}  // namespace aleph

extern "C" {
#endif

/* The fields have the same meanings as in aleph::Inspection and
 * aleph::MemTableStats. The memtable statistics are 0 unless the memtable
 * factory is aleph's. */
/* NOLINTBEGIN(readability-identifier-naming) */
typedef struct aleph_family_t {
  const char* name;
  const char* filter_policy;
  const char* memtable_factory;
  uint64_t lookups, lookups_skipped, entries, expansions, bytes;
  uint64_t seeks, seeks_skipped;
} aleph_family_t;

typedef struct aleph_level_t {
  const char* family;
  int level;
  const char* filter;
  uint64_t files, matching_everything, keys, bytes;
  double rate;
} aleph_level_t;

typedef struct aleph_inspection_t {
  const aleph_family_t* families;
  size_t family_count;
  const aleph_level_t* levels;
  size_t level_count;
  const char* text;
} aleph_inspection_t;
/* NOLINTEND(readability-identifier-naming) */

/* The C form of aleph::Inspect(). Pass the result to rocksdb_free(), which also
 * frees everything that it points to. On failure, returns NULL and sets *errptr
 * as <aleph/c.h> describes. */
aleph_inspection_t* aleph_inspect(
    rocksdb_t* db, rocksdb_column_family_handle_t* const* handles,
    size_t handle_count, char** errptr);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop

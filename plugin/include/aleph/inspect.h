/* Which filters an open database has, from C++ and from C.
 *
 * The files of every column family are reported. RocksDB shows a family's
 * options only to the holder of its handle, so those and the memtables' counts
 * come for the default family and for the handles that the caller passes.
 *
 * Both calls are thread-safe, and read the filter and the index of each SST
 * file, past the database's caches. */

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
  // What a column family will write.
  struct Family {
    std::string name;
    // Such as "alephfilter", "bloomfilter" or "none".
    std::string filter_policy;
    // Such as "alephmemtable" or "SkipListFactory".
    std::string memtable_factory;
    // Empty unless that is aleph's. Families that share a factory share these.
    std::optional<MemTableStats> memtable;
  };

  // The files of one level that have one kind of filter.
  struct Level {
    std::string family;
    int level = 0;
    // What the files hold, whichever policy wrote it: "aleph-quotient",
    // "aleph-compact", "bloom", "ribbon" or "none". "aleph" is a block with no
    // layout that this release knows, and "other" is any other filter, or
    // another format of table. "unreadable" files could not be opened, and
    // `text` says why.
    std::string filter;
    uint64_t files = 0;
    // Those of them that rule no key out.
    uint64_t matching_everything = 0;
    // The keys and prefixes in their filters, and the filters' size.
    uint64_t keys = 0;
    uint64_t bytes = 0;
    // The share of absent keys expected to pass; NaN for "other" and
    // "unreadable".
    double rate = 0;
  };

  std::vector<Family> families;
  // In order of family, level and filter.
  std::vector<Level> levels;
  // All of the above, a line for each, and one for each unreadable file.
  std::string text;
};

// A file that cannot be read does not fail the call. Pass a family's handle if
// its files need its options, such as a compression_manager of its own. A
// failure leaves `inspection` as it was.
ROCKSDB_NAMESPACE::Status Inspect(
    ROCKSDB_NAMESPACE::DB& db, Inspection* inspection,
    const std::vector<ROCKSDB_NAMESPACE::ColumnFamilyHandle*>& handles = {});

}  // namespace aleph

extern "C" {
#endif

/* The fields mean what those of aleph::Inspection and aleph::MemTableStats do.
 * The counts are 0 unless the memtable is aleph's. */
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

/* One rocksdb_free() releases the result and all that it points to. On failure
 * it is NULL, and *errptr is set as <aleph/c.h> describes. */
aleph_inspection_t* aleph_inspect(
    rocksdb_t* db, rocksdb_column_family_handle_t* const* handles,
    size_t handle_count, char** errptr);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop

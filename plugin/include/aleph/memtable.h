// The aleph filter in RocksDB's memtables. <aleph/rocksdb.h> includes this.

#pragma once

#include <rocksdb/memtablerep.h>

#include <cstdint>
#include <memory>
#include <optional>

#pragma GCC visibility push(default)

namespace aleph {

// Programs built against release 1.0 have shorter structs. The tags give the
// functions below new symbols, so that theirs can stay.
struct [[gnu::abi_tag("v2")]] MemTableOptions {
  // The false-positive rate at every size up to 8 billion keys, from 1e-6 to
  // 0.5.
  double rate = 0.01;
  // What stores the entries. Null means RocksDB's skip list.
  std::shared_ptr<ROCKSDB_NAMESPACE::MemTableRepFactory> wrapped;
  // Filters point lookups by their keys. Off, they go by their prefixes.
  bool whole_keys = true;
  // Where the column family has a prefix extractor, filters the seeks that
  // RocksDB's memtable Bloom filter would. One of the two must be on.
  bool prefixes = true;
};

// Safe with any comparator: where equal keys may differ in bytes, the filter
// is bypassed and the LOG says so.
std::shared_ptr<ROCKSDB_NAMESPACE::MemTableRepFactory> NewMemTableFactory(
    const MemTableOptions& options = {});

// Totals over all the memtables that one factory has made. Counts may fall
// slightly short when threads race.
struct [[gnu::abi_tag("v2")]] MemTableStats {
  // Point lookups that asked a filter, and those that it spared the search.
  uint64_t lookups = 0;
  uint64_t lookups_skipped = 0;
  // Keys and prefixes that the filters took, and their doublings.
  uint64_t entries = 0;
  uint64_t expansions = 0;
  // What the filters of the memtables now alive occupy.
  uint64_t bytes = 0;
  // Seeks that asked a filter, and those that it spared the search.
  uint64_t seeks = 0;
  uint64_t seeks_skipped = 0;
};

// Empty if `factory` is not aleph's.
std::optional<MemTableStats> GetMemTableStats(
    const ROCKSDB_NAMESPACE::MemTableRepFactory& factory);

}  // namespace aleph

#pragma GCC visibility pop

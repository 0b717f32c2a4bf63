// The aleph filter in RocksDB's memtables. <aleph/rocksdb.h> includes this.

#pragma once

#include <rocksdb/memtablerep.h>

#include <cstdint>
#include <memory>
#include <optional>

#pragma GCC visibility push(default)

namespace aleph {

// The ABI tags on these structs change the symbols of the functions that use
// them, so that programs built against earlier releases keep working.
struct [[gnu::abi_tag("v3")]] MemTableOptions {
  // The highest false-positive rate, from 1e-6 to 0.5. It holds however large
  // the memtable grows, up to 8 billion keys.
  double rate = 0.01;
  // The factory of the memtables that store the entries; aleph only puts a
  // filter in front of them. Null means RocksDB's skip list.
  std::shared_ptr<ROCKSDB_NAMESPACE::MemTableRepFactory> wrapped;
  // If true, point lookups are filtered by the whole key. If false, they are
  // filtered by the key's prefix, and `prefixes` counts as true.
  bool whole_keys = true;
  // Also filters seeks by prefix, if the column family has a prefix extractor.
  // This CHANGES ANSWERS, as RocksDB's memtable Bloom filter does: an iterator
  // without total_order_seek may then miss keys. docs/memtable.md lists when.
  bool prefixes = false;
};

namespace internal {

// Null if aleph declines to run.
std::shared_ptr<ROCKSDB_NAMESPACE::MemTableRepFactory> TryNewMemTableFactory(
    const MemTableOptions& options);

}  // namespace internal

// Returns a factory for Options::memtable_factory. With the default
// `whole_keys` and `prefixes`, every read gives the same answer as the wrapped
// memtable would alone. It is safe with any comparator: if keys with different
// bytes can compare equal, the filter is not used, and the LOG says so.
//
// The result is never null. If aleph declines to run (see RegisterPlugin()), it
// is `options.wrapped`, or else RocksDB's skip list. The function is inline so
// that it can make that skip list even if the program does not export its
// RocksDB.
inline std::shared_ptr<ROCKSDB_NAMESPACE::MemTableRepFactory>
NewMemTableFactory(const MemTableOptions& options = {}) {
  if (auto factory = internal::TryNewMemTableFactory(options)) return factory;
  if (options.wrapped != nullptr) return options.wrapped;
  return std::make_shared<ROCKSDB_NAMESPACE::SkipListFactory>();
}

// Totals over all the memtables that one factory has made. Counts may fall
// slightly short when threads race.
struct [[gnu::abi_tag("v2")]] MemTableStats {
  // Point lookups that checked a filter, and how many of them skipped the
  // search of the memtable as a result.
  uint64_t lookups = 0;
  uint64_t lookups_skipped = 0;
  // Keys and key prefixes added to the filters, and the number of times that a
  // filter has doubled in size.
  uint64_t entries = 0;
  uint64_t expansions = 0;
  // The memory of the filters of the memtables that still exist.
  uint64_t bytes = 0;
  // Seeks that checked a filter, and how many of them skipped the search of the
  // memtable as a result.
  uint64_t seeks = 0;
  uint64_t seeks_skipped = 0;
};

// Empty if `factory` is not aleph's.
std::optional<MemTableStats> GetMemTableStats(
    const ROCKSDB_NAMESPACE::MemTableRepFactory& factory);

}  // namespace aleph

#pragma GCC visibility pop

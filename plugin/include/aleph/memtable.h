// The aleph filter in RocksDB's memtables. <aleph/rocksdb.h> includes this.

#pragma once

#include <rocksdb/memtablerep.h>

#include <cstdint>
#include <memory>
#include <optional>

#pragma GCC visibility push(default)

namespace aleph {

// Each tag is part of the symbol of the functions that use its struct. A
// program built against an earlier release calls other symbols, which keep
// their meaning.
struct [[gnu::abi_tag("v3")]] MemTableOptions {
  // The false-positive rate at every size up to 8 billion keys, from 1e-6 to
  // 0.5.
  double rate = 0.01;
  // What stores the entries. Null means RocksDB's skip list.
  std::shared_ptr<ROCKSDB_NAMESPACE::MemTableRepFactory> wrapped;
  // Filters point lookups by their keys. If false, they are filtered by their
  // prefixes, and `prefixes` counts as true.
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

// With the default `whole_keys` and `prefixes`, every read gives the answer
// that the wrapped memtable gives alone. Safe with any comparator: where equal
// keys may differ in bytes, the filter is bypassed and the LOG says so.
//
// Never null. If aleph declines to run (see RegisterPlugin()), the result is
// `options.wrapped`, or else RocksDB's skip list. This is inline so that it can
// make one even if the program hides its RocksDB from aleph's library.
inline std::shared_ptr<ROCKSDB_NAMESPACE::MemTableRepFactory>
NewMemTableFactory(const MemTableOptions& options = {}) {
  if (auto factory = internal::TryNewMemTableFactory(options)) return factory;
  if (options.wrapped != nullptr) return options.wrapped;
  return std::make_shared<ROCKSDB_NAMESPACE::SkipListFactory>();
}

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

// The public structs as programs built against earlier releases have them, and
// the functions that take them, under their old symbols. An ABI tag gives
// today's functions other symbols.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "aleph/rocksdb.h"

#pragma GCC visibility push(default)

namespace aleph::internal::release10 {

struct FilterPolicyOptions {
  double bits_per_key;
  std::optional<double> rate;
  Layout layout;
  std::optional<int> compact_from_level;
};

struct MemTableOptions {
  double rate;
  std::shared_ptr<ROCKSDB_NAMESPACE::MemTableRepFactory> wrapped;
};

struct MemTableStats {
  uint64_t lookups;
  uint64_t lookups_skipped;
  uint64_t entries;
  uint64_t expansions;
  uint64_t bytes;
};

std::shared_ptr<const ROCKSDB_NAMESPACE::FilterPolicy>
NewFilterPolicy(const FilterPolicyOptions& options) asm(
    "_ZN5aleph15NewFilterPolicyERKNS_19FilterPolicyOptionsE");

std::shared_ptr<ROCKSDB_NAMESPACE::MemTableRepFactory>
NewMemTableFactory(const MemTableOptions& options) asm(
    "_ZN5aleph18NewMemTableFactoryERKNS_15MemTableOptionsE");

std::optional<MemTableStats>
GetMemTableStats(const ROCKSDB_NAMESPACE::MemTableRepFactory& factory) asm(
    "_ZN5aleph16GetMemTableStatsERKN7rocksdb18MemTableRepFactoryE");

}  // namespace aleph::internal::release10

namespace aleph::internal::release11 {

struct MemTableOptions {
  // `prefixes` was true by default, and that is compiled into the program. So
  // it does not show that the program has asked for its seeks to be filtered.
  aleph::MemTableOptions Today() const { return {rate, wrapped, whole_keys}; }

  double rate;
  std::shared_ptr<ROCKSDB_NAMESPACE::MemTableRepFactory> wrapped;
  bool whole_keys;
  bool prefixes;
};

std::shared_ptr<ROCKSDB_NAMESPACE::MemTableRepFactory>
NewMemTableFactory(const MemTableOptions& options) asm(
    "_ZN5aleph18NewMemTableFactoryERKNS_15MemTableOptionsB2v2E");

}  // namespace aleph::internal::release11

#pragma GCC visibility pop

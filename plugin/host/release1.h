// The public structs as programs built against release 1.0 lay them out.
// Today's are longer, and an ABI tag gives the functions that use them new
// symbols.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "aleph/rocksdb.h"

#pragma GCC visibility push(default)

namespace aleph::internal::release1 {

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

// The functions of that release, under their old symbols.

std::shared_ptr<const ROCKSDB_NAMESPACE::FilterPolicy>
NewFilterPolicy(const FilterPolicyOptions& options) asm(
    "_ZN5aleph15NewFilterPolicyERKNS_19FilterPolicyOptionsE");

std::shared_ptr<ROCKSDB_NAMESPACE::MemTableRepFactory>
NewMemTableFactory(const MemTableOptions& options) asm(
    "_ZN5aleph18NewMemTableFactoryERKNS_15MemTableOptionsE");

std::optional<MemTableStats>
GetMemTableStats(const ROCKSDB_NAMESPACE::MemTableRepFactory& factory) asm(
    "_ZN5aleph16GetMemTableStatsERKN7rocksdb18MemTableRepFactoryE");

}  // namespace aleph::internal::release1

#pragma GCC visibility pop

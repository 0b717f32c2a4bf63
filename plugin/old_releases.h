// Keeps programs working that were compiled against releases 1.0 and 1.1. This
// has the public structs as those releases defined them, and the functions that
// take them, under their old symbols. The current structs have ABI tags, which
// give the current functions different symbols.
//
// The loader librocksdb_aleph.so has its own definitions of these functions,
// and cannot call the C++ library, so nothing inline here may do so.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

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
  aleph::MemTableOptions ToCurrent() const { return {rate, wrapped}; }

  double rate;
  std::shared_ptr<ROCKSDB_NAMESPACE::MemTableRepFactory> wrapped;
};

struct MemTableStats {
  static std::optional<MemTableStats> From(
      const std::optional<aleph::MemTableStats>& current) {
    if (!current) return std::nullopt;
    // Where assertions are on, `*current` would call the C++ library.
    const auto stats = current.value_or(aleph::MemTableStats());
    return MemTableStats{stats.lookups, stats.lookups_skipped, stats.entries,
                         stats.expansions, stats.bytes};
  }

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

struct FilterPolicyOptions {
  double bits_per_key;
  std::optional<double> rate;
  Layout layout;
  std::optional<int> compact_from_level;
  bool auto_rates;
  std::optional<double> budget_bits_per_key;
  std::string write_as;
};

struct MemTableOptions {
  // Ignores `prefixes`. Its default in 1.1 was true, which is compiled into the
  // program, so true does not show that the program wants its seeks filtered.
  aleph::MemTableOptions ToCurrent() const {
    return {rate, wrapped, whole_keys};
  }

  double rate;
  std::shared_ptr<ROCKSDB_NAMESPACE::MemTableRepFactory> wrapped;
  bool whole_keys;
  bool prefixes;
};

std::shared_ptr<const ROCKSDB_NAMESPACE::FilterPolicy>
NewFilterPolicy(const FilterPolicyOptions& options) asm(
    "_ZN5aleph15NewFilterPolicyERKNS_19FilterPolicyOptionsB2v2E");

std::shared_ptr<ROCKSDB_NAMESPACE::MemTableRepFactory>
NewMemTableFactory(const MemTableOptions& options) asm(
    "_ZN5aleph18NewMemTableFactoryERKNS_15MemTableOptionsB2v2E");

}  // namespace aleph::internal::release11

#pragma GCC visibility pop

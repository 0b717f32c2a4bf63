// The keys and range scans with which the scan filter is measured. This needs
// no RocksDB.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace aleph::tree {

struct Range {
  std::string begin;
  std::string end;  // Exclusive.
};

struct ScanKind {
  std::string name;
  // A range chosen by 64 random bits, when `written` keys have been written.
  std::function<Range(uint64_t random, uint64_t written)> range;
  bool backward = false;
};

struct ScanWorkload {
  std::string name;
  // The length at which a prefix Bloom filter saves the most reads, for a
  // million keys.
  size_t best_prefix_bytes;
  // The keys in the order of writing. They are distinct.
  std::function<std::string(uint64_t index)> key;
  std::vector<ScanKind> scans;
};

// integers, edges, series, paths, hex, counters and uuids, each laid out for
// about `keys` keys. docs/comparing.md describes them.
std::vector<ScanWorkload> ScanWorkloads(uint64_t keys, uint64_t seed);

}  // namespace aleph::tree

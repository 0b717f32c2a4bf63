// Runs range scans on a Tree, and counts what they read. Everything here throws
// std::runtime_error if RocksDB fails.

#pragma once

#include <cstdint>
#include <vector>

#include "benchmarks/tree/scan_workloads.h"
#include "benchmarks/tree/tree.h"

namespace aleph::tree {

// A million keys then fill three levels below level 0, so that a plain scan
// reads about four blocks.
Recipe ScanRecipe();

enum class Scanner {
  kPlain,        // DB::NewIterator() with bounds.
  kPrefixBloom,  // The same with auto_prefix_mode, which keeps the results.
  kAleph,        // aleph::NewScan().
};

struct Scanned {
  uint64_t blocks = 0;  // Read from files or found in the block cache.
  uint64_t digest = 0;  // Of the keys that were found, in their order.
};

Scanned Scan(Tree& tree, Scanner scanner, const std::vector<Range>& ranges,
             bool backward);

// The blocks that those scans read in the files which do have a key in their
// range. No filter of files can give fewer.
uint64_t LeastBlocks(Tree& tree, const std::vector<Range>& ranges,
                     bool backward);

// The size of all the tree's filters, of either kind, for each of its entries.
double FilterBitsPerKey(Tree& tree);

}  // namespace aleph::tree

// Grows one real LSM tree for each way to filter range scans, with the same
// writes, and measures the same scans on them in turns.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "benchmarks/tree/scans.h"
#include "db_bench_ext/tree/lockstep.h"

namespace aleph::bench {

// Figures are means over this many flushes, at the end.
inline constexpr int kScannedFlushes = 24;

struct ScanCandidate {
  std::string name;
  tree::Scanner scanner;
  double last_level_bits_per_key = 0;  // For Scanner::kAleph.
};

// The mean cost of one scan.
struct ScanCosts {
  double blocks = 0;
  measure::Samples microseconds;  // For each repeat.
};

struct ScanResults {
  struct Tree {
    double bits_per_key = 0;
    double compaction_ns_per_key = 0;  // Of CPU time.
    std::vector<ScanCosts> scans;      // For each of the workload's kinds.
  };
  std::vector<Tree> trees;  // For each candidate.
  std::vector<double> least_blocks;
};

// If `setup` has direct reads, the trees have no block cache. Otherwise every
// block is in the cache before a scan is timed. Fails if the candidates' scans
// do not find the same keys.
ScanResults GrowAndScan(const std::string& folder, const TreeSetup& setup,
                        const tree::ScanWorkload& workload,
                        const std::vector<ScanCandidate>& candidates);

}  // namespace aleph::bench

// Grows one real LSM tree for each filter. All get the same writes and advance
// together, flush by flush, so that their lookups can be timed in turns.

#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "benchmarks/support/statistics.h"
#include "benchmarks/tree/tree.h"
#include "db_bench_ext/driver/candidate.h"

namespace aleph::bench {

struct TreeSetup {
  // Its policy is left unset. Its `lookups` are those that count wasted reads;
  // the timed lookups are extra.
  tree::Recipe recipe;
  uint64_t keys = 0;
  bool partitioned = false;
  // If not 0, filters, index and data all use one block cache of this size, and
  // lookups are timed by the wall clock, so that waits for the disk count.
  size_t cache_bytes = 0;
  bool direct_reads = false;
  int repeats = 1;  // Of the timings.
};

// What the timed lookups cost.
struct LookupCosts {
  // For each repeat, the mean time of a lookup. Every repeat includes lookups
  // after each of the counted flushes.
  measure::Samples microseconds;
  double lookups = 0;
  double blocks_read = 0;  // From files, whether filter, index or data.
};

// The figures of one tree over its last tree::kCountedFlushes flushes.
struct TreeResult {
  tree::Counts counts;
  size_t builder_peak = 0;
  LookupCosts absent;
  LookupCosts present;
};

// GrowTrees() makes the trees under `folder`, and returns a result for each
// filter. It calls `step` kTreeSteps times, with a description of what comes
// next.
inline constexpr size_t kTreeSteps = 4;
std::vector<TreeResult> GrowTrees(
    const std::string& folder, const TreeSetup& setup,
    const std::vector<Candidate>& filters,
    const std::function<void(const std::string&)>& step);

}  // namespace aleph::bench

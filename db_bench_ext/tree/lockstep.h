// One real tree for each filter, all given the same writes, flush by flush.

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
  // Without a policy. Its `lookups` are counted, and others are timed.
  tree::Recipe recipe;
  uint64_t keys = 0;
  bool partitioned = false;
  // If not 0, filters, index and data share a block cache of this size, and
  // lookups are timed with their waits, not by CPU time.
  size_t cache_bytes = 0;
  bool direct_reads = false;
  int repeats = 1;  // Of the timings.
};

// What the timed lookups cost.
struct LookupCosts {
  // The mean in each repeat, which takes its part of every counted flush.
  measure::Samples microseconds;
  double lookups = 0;
  double blocks_read = 0;  // From files, whether filter, index or data.
};

// What one tree showed over its last tree::kCountedFlushes flushes.
struct TreeResult {
  tree::Counts counts;
  size_t builder_peak = 0;
  LookupCosts absent;
  LookupCosts present;
};

// Grows the trees under `folder`, and returns a result for each filter. Calls
// `step` kTreeSteps times, with what comes next.
inline constexpr size_t kTreeSteps = 4;
std::vector<TreeResult> GrowTrees(
    const std::string& folder, const TreeSetup& setup,
    const std::vector<Candidate>& filters,
    const std::function<void(const std::string&)>& step);

}  // namespace aleph::bench

// Builds filters in this process, through RocksDB's builder and reader
// interface, for the figures that db_bench cannot give.

#pragma once

#include <cstddef>
#include <vector>

#include "benchmarks/support/measure.h"
#include "db_bench_ext/driver/candidate.h"
#include "db_bench_ext/report/results.h"

namespace aleph::bench {

// TakeFilters() without "none", which builds nothing.
std::vector<Candidate> TakeBuilders(Flags& flags, double bits);

// Fails if the filter loses a key.
measure::Measurement MeasureBuild(
    const Candidate& filter, const measure::KeyList& keys,
    size_t absent_queries, measure::Partitions partitions = {},
    const rocksdb::BlockBasedTableOptions& table = {});

// The same keys give the same filter, so this rate's only noise is sampling.
inline Metric BuiltRate(double absent_queries) {
  return {kFalsePositives.name, kFalsePositives.unit, false, absent_queries};
}

}  // namespace aleph::bench

// Chooses the charts that show a section's figures.

#pragma once

#include <vector>

#include "benchmarks/support/plot.h"
#include "db_bench_ext/report/results.h"

namespace aleph::bench {

// Returns one chart for each metric, across the cases. If there is only one
// case, returns one chart for each unit. Error bars show the range of the
// repeats.
std::vector<plot::Chart> ChartsOf(const Section& section);

}  // namespace aleph::bench

#pragma once

#include <vector>

#include "benchmarks/support/plot.h"
#include "db_bench_ext/report/results.h"

namespace aleph::bench {

// The charts of a section: one for each metric across the cases, or, with only
// one case, one for each unit. Whiskers show the range of the repeats.
std::vector<plot::Chart> ChartsOf(const Section& section);

}  // namespace aleph::bench

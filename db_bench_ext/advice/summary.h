// The answer that opens the report: in words, as figures and as JSON.

#pragma once

#include "db_bench_ext/advice/survey.h"
#include "db_bench_ext/report/results.h"

namespace aleph::bench {

// Unless `in_full`, small families share a line, so that it fits one screen.
// A family with no filter is advised at `usual_bits`.
void WriteSummary(Survey& survey, double usual_bits, bool in_full,
                  Section& section);

}  // namespace aleph::bench

// Writes the advice that opens the report of --from_db, as prose, as figures
// and as JSON.

#pragma once

#include "db_bench_ext/advice/survey.h"
#include "db_bench_ext/report/results.h"

namespace aleph::bench {

// Unless `in_full`, small column families are combined in one line, so that the
// summary fits one screen. A family with no filter is advised at `usual_bits`.
void WriteSummary(Survey& survey, double usual_bits, bool in_full,
                  Section& section);

}  // namespace aleph::bench

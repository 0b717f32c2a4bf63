// Decides how a db_bench workload is timed. Running the candidates side by side
// and comparing CPU time resolves a difference of a few percent. But CPU time
// misses waiting, and gains from several cores. For a workload with either, the
// candidates run one after another, timed by db_bench's own wall clock.

#pragma once

#include <string>

#include "db_bench_ext/driver/route.h"
#include "db_bench_ext/scenarios/workload.h"

namespace aleph::bench {

// Why the variant's candidates must run one after another, or "" if they need
// not. --clock overrides every other reason.
std::string ReasonToRunAlone(Plan& plan, const Variant& variant,
                             const Route& route);

}  // namespace aleph::bench

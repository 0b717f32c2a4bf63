// Decides how a db_bench workload is timed. Side by side, by CPU time, resolves
// a difference of a few percent. But it does not see waiting, nor work that
// spreads over cores, so such a workload runs alone, by db_bench's own clock.

#pragma once

#include <string>

#include "db_bench_ext/driver/route.h"
#include "db_bench_ext/scenarios/workload.h"

namespace aleph::bench {

// Why the variant's candidates must run alone, or "" if they need not. Reads
// --clock, which overrules the rest.
std::string ReasonToRunAlone(Plan& plan, const Variant& variant,
                             const Route& route);

}  // namespace aleph::bench

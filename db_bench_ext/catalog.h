// Everything that db_bench_ext offers: its flags and its scenarios.

#pragma once

#include "db_bench_ext/scenarios/scenarios.h"

namespace aleph::bench {

std::vector<Scenario> Scenarios();
std::vector<OwnFlag> OwnFlags();

// What --help prints.
std::string HelpText();

// Adds what --scenario, --from_db and --keys ask for, or else the default.
void PlanRun(Plan& plan);

}  // namespace aleph::bench

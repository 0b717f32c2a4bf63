// The scenarios that --scenario can name. Each adds experiments to a Plan.

#pragma once

#include "db_bench_ext/scenarios/plan.h"

namespace aleph::bench {

struct Scenario {
  const char* name;
  const char* summary;
  // Reads the scenario's flags, and adds its experiments.
  void (*add_to)(Plan& plan);
};

std::vector<Scenario> SstScenarios();       // Through db_bench.
std::vector<Scenario> MemTableScenarios();  // Likewise.
std::vector<Scenario> BuildScenarios();     // In this process.
std::vector<Scenario> TreeScenarios();      // Likewise.
std::vector<Scenario> ScanScenarios();      // Likewise.

void PlanLargeCompaction(Plan& plan);
void PlanKeyFile(Plan& plan, const std::string& path);

}  // namespace aleph::bench

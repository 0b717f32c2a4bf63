// --from_db: the filters that a database has, and those it could have.

#pragma once

#include "db_bench_ext/scenarios/plan.h"

namespace aleph::bench {

// --from_db, and the flags that only go with it.
std::vector<OwnFlag> FromDbFlags();

void PlanFromDb(Plan& plan, const std::string& folder);

}  // namespace aleph::bench

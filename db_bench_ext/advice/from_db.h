// --from_db: reports the filters that an existing database has, and what it
// would save with aleph's.

#pragma once

#include "db_bench_ext/scenarios/plan.h"

namespace aleph::bench {

// --from_db, and the flags that only go with it.
std::vector<OwnFlag> FromDbFlags();

void PlanFromDb(Plan& plan, const std::string& folder);

}  // namespace aleph::bench

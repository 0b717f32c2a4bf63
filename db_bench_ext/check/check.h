// --from_db --check: a health probe, which fails if a database's filters do not
// work. See docs/monitoring.md.

#pragma once

#include <vector>

#include "db_bench_ext/cli/flags.h"

namespace aleph::bench {

// --check, and the flags that only go with it.
std::vector<OwnFlag> CheckFlags();

// Prints the verdict, and returns the exit status. It fails only for a mistake
// in the flags, or if it cannot write its output.
int RunCheck(Flags& flags);

}  // namespace aleph::bench

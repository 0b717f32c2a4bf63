// Reads the flags of the tree scenarios.

#pragma once

#include "db_bench_ext/scenarios/plan.h"
#include "db_bench_ext/tree/lockstep.h"

namespace aleph::bench {

// What an entry takes besides its value: 12 bytes of key, and 8 of sequence
// number.
inline constexpr double kEntryBytes = 20;

struct TreeCase {
  std::string label;
  TreeSetup setup;
  std::vector<Candidate> filters;
};

// Reads the flags that all tree scenarios have.
TreeSetup TakeTreeSetup(Plan& plan, const tree::Recipe& usual_recipe = {});

// Those that --shape names, with their names.
std::vector<std::pair<std::string, tree::Shape>> TakeShapes(Flags& flags);

// One case for each --shape and each number of bits.
std::vector<TreeCase> TakeTreeCases(Flags& flags, TreeSetup setup,
                                    std::vector<double> sweep);

}  // namespace aleph::bench

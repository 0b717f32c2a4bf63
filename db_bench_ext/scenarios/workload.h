// An experiment that runs through db_bench, described as data.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "db_bench_ext/scenarios/plan.h"

namespace aleph::bench {

// One db_bench process.
struct Stage {
  FlagMap flags;
  // What the table calls each timing, in order; "" leaves it out. Those beyond
  // the list keep their benchmark's name.
  Strings names = {};
};

// One case of a workload.
struct Variant {
  std::string label;
  FlagMap flags;
  std::vector<Stage> stages;
  std::vector<Candidate> candidates;  // The same names in every variant.
};

struct Workload {
  std::string title;
  std::string description;
  // Flags that the workload depends on, and which the user therefore may not
  // give.
  Strings fixed_flags;
  std::vector<Variant> variants = {};
  bool reports_peak_memory = false;
  bool reports_block_reads = false;
};

// The user's flags, and `defaults` for those not given.
FlagMap WithDefaults(Plan& plan, const FlagMap& defaults);

// The values to try for a flag: only the user's if one was given, and otherwise
// `values`.
Strings SweepOf(Plan& plan, const std::string& flag, const Strings& values);

// The value of a flag. Fails unless it is a whole number of at least `min`.
int64_t CountOf(const FlagMap& flags, const std::string& name, int64_t min = 1);

// About how much of a memtable one entry takes.
int64_t EntryBytes(const FlagMap& flags);

void AddWorkload(Plan& plan, const Workload& workload);

}  // namespace aleph::bench

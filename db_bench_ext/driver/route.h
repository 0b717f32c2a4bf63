// Runs db_bench with a candidate's options. db_bench has no flag for a custom
// filter policy, so that takes three steps:
//
//   1. db_bench runs once with the flags and no work, and writes its OPTIONS.
//   2. Each trial runs with a copy in which only the candidate's lines differ.
//   3. What the trial left behind is checked for the candidate.
//
// Step 1 is called the idle run. An OPTIONS file cannot make memtables count
// against the block cache. If a flag asks for that, step 2 passes db_bench the
// flags instead, and sets the candidate's options through ALEPH_OPTIONS.

#pragma once

#include <vector>

#include "db_bench_ext/driver/candidate.h"
#include "db_bench_ext/driver/db_bench.h"
#include "db_bench_ext/driver/output.h"
#include "db_bench_ext/report/results.h"

namespace aleph::bench {

// The results of one candidate's run.
struct Trial {
  std::vector<Output> outputs;  // By stage.
  double peak_resident_bytes;   // Of the last stage.
  FilterAnswers answers;        // Of the last stage.
  // Bits per key in SST files, or bytes in memtables.
  double filter_size;
};

class Route {
 public:
  // Does step 1. `db_bench` must outlive this object. The constructor and Run()
  // add their commands, and any notes, to `section`.
  Route(const DbBench& db_bench, FlagMap flags, Section& section);

  const OptionsFile& Options() const { return options_; }

  // Runs one db_bench for each stage and candidate, in a new database for each
  // candidate. A stage's flags go on top of the route's, and must not be ones
  // that set options. Unless `side_by_side`, there must be one candidate.
  std::vector<Trial> Run(const std::vector<Candidate>& candidates,
                         bool side_by_side, const std::vector<FlagMap>& stages,
                         Section& section) const;

 private:
  OptionsFile ReadUserOptions(Section& section);
  void CarryCacheFlags(Section& section);
  OptionsFile WriteOptions(const Candidate& candidate, size_t lane,
                           Section& section) const;

  const DbBench& db_bench_;
  FlagMap flags_;
  OptionsFile options_;
  // Whether step 2 uses ALEPH_OPTIONS and not an OPTIONS file.
  bool overlaid_ = false;
};

}  // namespace aleph::bench

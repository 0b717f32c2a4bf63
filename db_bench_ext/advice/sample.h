// Builds each filter over the real keys of a sample of the files, and compares
// it with the files' existing filters, by column family and level.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "db_bench_ext/advice/survey.h"
#include "db_bench_ext/cli/progress.h"
#include "db_bench_ext/driver/candidate.h"
#include "db_bench_ext/report/results.h"

namespace aleph::bench {

struct SamplePlan {
  static constexpr int64_t kAllKeys = INT64_MAX;

  // How many keys to build over. By default, what takes a second or two.
  std::optional<int64_t> keys;
  // For each family of the survey, the filters to build. Every family has the
  // same filters, but at its own bits per key.
  std::vector<std::vector<Candidate>> filters;
  int repeats;
};

// Fills `section`: column 0 with the existing filters, and the others with the
// built ones. A file of `survey` whose key count was an estimate gets the real
// count if it is read whole. If `progress` is not null, each family is one of
// its steps.
void BuildSample(const SamplePlan& plan, Survey& survey, Section& section,
                 Progress* progress);

}  // namespace aleph::bench

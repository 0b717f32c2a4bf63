// Builds filters over the real keys of a sample of the files, beside what those
// have today, by column family and level.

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
  // For each family of the survey. They have the same names in each.
  std::vector<std::vector<Candidate>> filters;
  int repeats;
};

// Column 0 of the section is today's, and the rest are the filters. Counts the
// keys of the files that it reads whole. Makes a step of each family, if there
// is a `progress`.
void BuildSample(const SamplePlan& plan, Survey& survey, Section& section,
                 Progress* progress);

}  // namespace aleph::bench

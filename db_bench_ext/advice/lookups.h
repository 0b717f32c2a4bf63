// Estimates which filters a point lookup checks. In each sorted run it checks
// the one file whose key range contains the key, if there is one. Lookups are
// assumed to be distributed as the stored keys are.

#pragma once

#include <cstddef>
#include <vector>

#include "db_bench_ext/advice/survey.h"

namespace aleph::bench {

struct Lookups {
  // For each file: the fraction of lookups that check it, and its sorted run.
  std::vector<double> asked;
  std::vector<size_t> sorted_run;

  std::vector<double> keys_by_sorted_run;
  // For a sample of evenly spread lookups: the sorted runs that each checks.
  std::vector<std::vector<size_t>> paths;
  // False if the order of the keys cannot be told from their bytes. Every
  // lookup is then assumed to check every sorted run.
  bool order_known = true;
};

// `files` must be of one column family, sorted by level, and each have keys.
Lookups SpreadLookups(const std::vector<SurveyedFile>& files);

}  // namespace aleph::bench

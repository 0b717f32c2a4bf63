// Which filters a lookup asks: in each sorted run, that of the one file whose
// range holds the key, if any does. Lookups are taken to be spread as keys are.

#pragma once

#include <cstddef>
#include <vector>

#include "db_bench_ext/advice/survey.h"

namespace aleph::bench {

struct Lookups {
  // For each file: the share of lookups that ask it, and its sorted run.
  std::vector<double> asked;
  std::vector<size_t> sorted_run;

  std::vector<double> keys_by_sorted_run;
  // For some evenly spread lookups: the sorted runs that each asks.
  std::vector<std::vector<size_t>> paths;
  // If not, every lookup is taken to ask every sorted run.
  bool order_known = true;
};

// `files` are of one family, in order of level, and each has keys.
Lookups SpreadLookups(const std::vector<SurveyedFile>& files);

}  // namespace aleph::bench

// What one column family's filters cost today, and would with rates by level.

#pragma once

#include <optional>
#include <string>

#include "db_bench_ext/advice/tree_costs.h"

namespace aleph::bench {

// A value of filter_policy, and its cost once every file has been rewritten.
struct Proposal : Cost {
  std::string policy;
  bool worthwhile = false;
};

struct Advice {
  std::string family;
  std::string filter;  // Today's kind for most keys, or "mixed".
  size_t files = 0;
  double keys = 0;
  Cost today;
  // As many wasted reads as today. With no filter today, those of `usual_bits`.
  Proposal automatic;
  // As much memory as today. Empty with no filter today.
  std::optional<Proposal> budget;
};

// The Bloom-equivalent bits per key that the family's filters were built at:
// what its OPTIONS say, unless its files disagree. Empty if it has no filter.
std::optional<double> BitsInUse(const SurveyedFamily& family);

// Empty if the family has no keys in SST files.
std::optional<Advice> Advise(const SurveyedFamily& family, double usual_bits,
                             Caveats& caveats);

}  // namespace aleph::bench

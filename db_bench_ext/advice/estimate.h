// Estimates the memory and wasted reads of one column family's filters, as they
// are today and with aleph's rates by level.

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
  // The filter that over 75% of the keys have today, or "mixed".
  std::string filter;
  size_t files = 0;
  double keys = 0;
  Cost today;
  // alephfilter:N:auto, with N chosen to waste as many reads as today. If the
  // family has no filter today, N is the `usual_bits` given to Advise().
  Proposal automatic;
  // A budget that takes as much memory as today. Empty with no filter today.
  std::optional<Proposal> budget;
};

// The Bloom-equivalent bits per key that the family's filters were built with:
// the number in the OPTIONS file, unless the filters themselves contradict it.
// Empty if the family has no filter.
std::optional<double> BitsInUse(const SurveyedFamily& family);

// Empty if the family has no keys in SST files.
std::optional<Advice> Advise(const SurveyedFamily& family, double usual_bits,
                             Caveats& caveats);

}  // namespace aleph::bench

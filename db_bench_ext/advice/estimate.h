// Estimates the memory and wasted reads of one column family's filters, as they
// are today, with aleph's rates by level and with RocksDB's Ribbon filter.

#pragma once

#include <optional>
#include <string>

#include "db_bench_ext/advice/tree_costs.h"

namespace aleph::bench {

// A value of filter_policy, and its cost once every file has been rewritten.
struct Proposal : Cost {
  std::string policy;
  bool worthwhile = false;
  bool in_use = false;  // Whether the family's policy is already of this kind.
};

struct Advice {
  std::string family;
  // The filter that over 75% of the keys have today, or "mixed".
  std::string filter;
  size_t files = 0;
  double keys = 0;
  uint64_t scan_filter_bytes = 0;  // These are in none of the costs below.
  // False if the options put nothing in a filter, so that no policy would help.
  bool filterable = true;
  // The wasted reads are under the policy in the OPTIONS file, and include
  // those of files whose filters are missing or do not work.
  Cost today;
  // Set if today's wasted reads are unlike those over time: what Bloom would
  // then waste at the advised setting, which `auto` aims at.
  std::optional<double> usual_bloom_reads;
  // alephfilter:N:auto, with N chosen to waste as many reads as today's filters
  // were meant to. If there are none, N is the policy's setting, or else the
  // `usual_bits` given to Advise().
  Proposal automatic;
  Proposal ribbon;  // With the same N.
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

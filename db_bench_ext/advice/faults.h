// Finds the SST files that a lookup cannot skip, although it should be able to.
// RocksDB reports none of these faults: it just reads the file.

#pragma once

#include <string>

#include "db_bench_ext/advice/survey.h"

namespace aleph::bench {

enum class FilterState {
  kWorking,
  // The file has no filter, and the policy would not give it one.
  kNotNeeded,
  // The other states are faults.
  kWrongPolicy,  // The policy cannot read the filter.
  kDamaged,
  kMatchesEverything,
  kMissing,  // The file has no filter, but the policy would give it one.
};

inline bool IsFault(FilterState state) {
  return state > FilterState::kNotNeeded;
}

// What a lookup gets from the file's filter when the family runs with `policy`.
// A policy that is not known is taken to read any filter, and to write none.
FilterState StateOf(const SurveyedFile& file, const SurveyedFamily& family,
                    const NamedPolicy& policy);

// The fraction of absent keys for which the file is read, under the policy in
// the OPTIONS file.
double RateToday(const SurveyedFile& file, const SurveyedFamily& family);

// Whether optimize_filters_for_hits is why the file has no filter, or would be.
bool SkippedForHits(const SurveyedFile& file, const SurveyedFamily& family);

// Adds the fault, if the state is one, with its remedy. `state` must be the
// file's under `policy`, which `whose` describes, as in "the expected policy".
void NoteFault(FilterState state, const SurveyedFile& file,
               const NamedPolicy& policy, const std::string& whose,
               Caveats& faults);

inline constexpr const char* kPolicyInUse = "the policy in the OPTIONS file";

}  // namespace aleph::bench

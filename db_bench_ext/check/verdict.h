// Judges the filters of a surveyed database.

#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "db_bench_ext/advice/faults.h"

namespace aleph::bench {

// The policies that the user says the column families should have.
struct Expectations {
  std::optional<NamedPolicy> usual;
  std::map<std::string, NamedPolicy> by_family;
};

// The files of one column family and level.
struct LevelTally {
  std::map<FilterState, size_t> files;
  double keys = 0;
  double filter_bytes = 0;
  // Each file's rate today, weighted by its keys.
  double expected_matches = 0;
};

struct Verdict {
  static constexpr int kWell = 0;
  static constexpr int kCannotTell = 1;
  static constexpr int kFaulty = 3;

  int ExitStatus() const {
    if (!faults.empty()) return kFaulty;
    return doubts.empty() ? kWell : kCannotTell;
  }

  // Sentences that name the column families.
  Strings faults;
  Strings doubts;
  std::map<std::pair<std::string, int>, LevelTally> levels;
};

// The survey must have read every filter.
Verdict Judge(const Survey& survey, const Expectations& expectations);

}  // namespace aleph::bench

// Stores the cases that the functions of cases.h add, by row, with their
// figures.

#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "benchmarks/micro/cases.h"
#include "benchmarks/support/statistics.h"

namespace aleph::micro {

struct Case {
  std::string subject;
  Prepare prepare;                    // For a steady case or a job.
  std::function<Counters()> measure;  // For the other kinds.

  bool selected = false;
  std::vector<Counters> repetitions = {};
  // By counter. Samples with the same index in the cases of one row were
  // measured together, and form a pair.
  std::map<std::string, measure::Samples> samples = {};
};

struct Row {
  enum class Kind { kSteady, kJob, kRepeated, kExact };

  // Measures all the selected cases once more. Each steady case takes about
  // `seconds`.
  void Repeat(double seconds);

  std::string name;
  Kind kind;
  size_t items = 0;
  size_t keys_per_item = 1;
  std::vector<Case> cases = {};
};

// Both in the order in which they were added.
std::deque<Row>& Rows();
std::vector<std::pair<std::string, std::string>>& Ratios();

}  // namespace aleph::micro

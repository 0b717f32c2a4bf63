// How to add a case to aleph_micro: put a .cc file in this folder, with
//
//   const Registration kMyCases([] {
//     AddSteadyCase("group/row", "ours", [] { return Work{...}; });
//     AddSteadyCase("group/row", "peer", [] { return Work{...}; });
//     AddRatio("ours", "peer");
//   });
//
// A case is named <row>/<subject>, and each first word of a row gets a table.
// The subjects of a row are of one kind, and take turns if they are timed. A
// case that meets a wrong answer throws std::runtime_error. The files may be
// compiled as one, so file-local names must be unique in the folder.

#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>

#include "benchmarks/support/keys.h"
#include "benchmarks/support/paired_timer.h"

namespace aleph::micro {

// Runs `add_cases` when the program starts.
struct Registration {
  explicit Registration(void (*add_cases)()) { add_cases(); }
};

using measure::Work;

// Called before each repetition, and not timed. The Work owns what it needs,
// and is destroyed after the repetition, which is not timed either.
using Prepare = std::function<Work()>;

// Items that all cost about the same and never run out, such as queries. The
// figure is nanoseconds per item, divided by `keys_per_item`.
void AddSteadyCase(const std::string& row, const std::string& subject,
                   Prepare prepare, size_t keys_per_item = 1);

// The same for a job of `items` that must be done whole, such as filling a
// table that grows. Each repetition is one pair.
void AddJobCase(const std::string& row, const std::string& subject,
                size_t items, Prepare prepare, size_t keys_per_item = 1);

// Each counter is a line of the table.
using Counters = std::map<std::string, double>;

// A case that takes its own figures, anew in each repetition.
void AddRepeatedCase(const std::string& row, const std::string& subject,
                     std::function<Counters()> measure);

// A case whose figures are the same in every run, so that one is enough.
void AddExactCase(const std::string& row, const std::string& subject,
                  std::function<Counters()> measure);

// Adds the column ours/peer to every table that has both subjects.
void AddRatio(const std::string& ours, const std::string& peer);

// At least `count` keys of each stream, generated on first use. Asking for
// more invalidates the views taken before, but not the reference.
const measure::KeyList& PresentKeys(size_t count);
const measure::KeyList& AbsentKeys(size_t count);

// Counts from 0, for the row that is being measured.
size_t Repetition();

// Throws unless `lost` is 0.
void RequireNoneLost(size_t lost, const std::string& subject);

inline double Ratio(size_t part, size_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace aleph::micro

// How to add a case to aleph_micro: put a .cc file in this folder, with
//
//   const Registration kMyCases([] {
//     AddSteadyCase("group/row", "ours", [] { return Work{...}; });
//     AddSteadyCase("group/row", "peer", [] { return Work{...}; });
//     AddRatio("ours", "peer");
//   });
//
// A case is named <row>/<subject>, where a subject is one of the things being
// compared. Rows whose names agree up to the first "/" are printed as one
// table. All the cases of a row must be added by the same function, and timed
// ones take turns. A case that gets a wrong answer throws std::runtime_error.
// The files may be compiled as one, so file-local names must be unique in the
// folder.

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

// Times an endless supply of items of about equal cost, such as queries. The
// figure is nanoseconds per item, divided by `keys_per_item`.
void AddSteadyCase(const std::string& row, const std::string& subject,
                   Prepare prepare, size_t keys_per_item = 1);

// Like AddSteadyCase(), for a job of `items` that must be done whole, such as
// filling a table that grows. Each repetition gives one sample.
void AddJobCase(const std::string& row, const std::string& subject,
                size_t items, Prepare prepare, size_t keys_per_item = 1);

// Figures by name. Each becomes a line of the table.
using Counters = std::map<std::string, double>;

// A case that measures its own figures, again in each repetition.
void AddRepeatedCase(const std::string& row, const std::string& subject,
                     std::function<Counters()> measure);

// A case whose figures are always the same, so that it runs only once.
void AddExactCase(const std::string& row, const std::string& subject,
                  std::function<Counters()> measure);

// Adds the column ours/peer to every table that has both subjects.
void AddRatio(const std::string& ours, const std::string& peer);

// Lists of at least `count` keys, generated on first use. A later call for more
// keys invalidates views of single keys, but not the reference to the list.
const measure::KeyList& PresentKeys(size_t count);
const measure::KeyList& AbsentKeys(size_t count);

// The number of the current row's repetition, counting from 0.
size_t Repetition();

// Throws unless `lost` is 0.
void RequireNoneLost(size_t lost, const std::string& subject);

inline double Ratio(size_t part, size_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace aleph::micro

// Collects the study's results, checks them and prints them.

#pragma once

#include <array>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "benchmarks/study/rule.h"
#include "benchmarks/support/plot.h"
#include "benchmarks/support/text_table.h"

namespace aleph::study {

// What a figure tests: aleph's filter, one of the study's baselines, or the
// size of a textbook quotient filter, which is computed from Filter::Stats().
enum Subject { kAleph, kBaseline, kFormula };

// Prints the study's results as Markdown, one section at a time, and counts the
// figures that are outside their ranges. `out` must outlive it.
class Report {
 public:
  using Table = measure::TextTable;

  // Plots go into `plot_folder`, or nowhere if that is empty.
  Report(std::ostream& out, std::string plot_folder)
      : out_(out), plot_folder_(std::move(plot_folder)) {}

  void Check(Subject subject, const std::string& figure, double measured,
             const Rule& rule);

  // Adds a table of figures that have no reference and are not checked. Row 0
  // is the header.
  void Show(Table table) { shown_.push_back(std::move(table)); }

  // Writes <name>.svg. Throws std::runtime_error if it cannot.
  void Plot(const std::string& name, const plot::Chart& chart) const;

  // Prints what was checked and shown since the last call.
  void EndSection(const std::string& title);

  void PrintTotals() const;
  int Failed() const {
    return failed_[kAleph] + failed_[kBaseline] + failed_[kFormula];
  }

 private:
  std::ostream& out_;
  std::string plot_folder_;
  Table checks_;
  std::vector<Table> shown_;
  std::array<int, 3> checked_{};
  std::array<int, 3> failed_{};
};

}  // namespace aleph::study

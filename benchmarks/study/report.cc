#include "benchmarks/study/report.h"

#include <cmath>
#include <fstream>
#include <stdexcept>

namespace aleph::study {

constexpr std::array kSubjectNames = {"aleph", "baseline", "formula"};

void Report::Check(Subject subject, const std::string& figure, double measured,
                   const Rule& rule) {
  const bool counted = rule.decimals == 0 && rule.low == std::floor(rule.low) &&
                       measured == std::floor(measured);
  const int decimals = counted ? 0 : rule.decimals + 1;
  std::string range = Fixed(rule.low, decimals);
  if (rule.high != rule.low) range += " to " + Fixed(rule.high, decimals);
  const bool passed = rule.Admits(measured);
  checks_.push_back({figure, kSubjectNames[subject], rule.reference,
                     Fixed(measured, decimals), range,
                     passed ? "ok" : "FAILED"});
  ++checked_[subject];
  failed_[subject] += passed ? 0 : 1;
}

void Report::Plot(const std::string& name, const plot::Chart& chart) const {
  if (plot_folder_.empty()) return;
  const std::string path = plot_folder_ + "/" + name + ".svg";
  std::ofstream file(path);
  file << plot::RenderSvg(chart) << std::flush;
  if (!file) throw std::runtime_error("cannot write " + path);
}

void Report::EndSection(const std::string& title) {
  out_ << "## " << title << "\n\n";
  checks_.insert(checks_.begin(), {"figure", "tests", "reference", "measured",
                                   "passes", "result"});
  shown_.insert(shown_.begin(), std::exchange(checks_, {}));
  for (const Table& table : std::exchange(shown_, {})) {
    out_ << measure::MarkdownTable(table) << '\n' << std::flush;
  }
}

void Report::PrintTotals() const {
  for (const Subject subject : {kAleph, kBaseline, kFormula}) {
    out_ << fmt::format("{}: {} of {} figures are outside their range.\n",
                        kSubjectNames[subject], failed_[subject],
                        checked_[subject]);
  }
}

}  // namespace aleph::study

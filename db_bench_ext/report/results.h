// The results of a run, in the form from which every output format is made.

#pragma once

#include <json/value.h>

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "benchmarks/support/plot.h"
#include "benchmarks/support/statistics.h"
#include "db_bench_ext/base/lists.h"

namespace aleph::bench {

struct Metric {
  std::string name;
  std::string unit;
  // False if every repeat gives the same value, or very nearly.
  bool noisy = true;
  // For a rate that is not noisy: the number of queries that it was counted
  // over, and the unit's denominator, such as 100 for a percentage.
  double queries = 0;
  double per = 100;
  // For a time or a speed: kCpuClock or kWallClock.
  std::string clock = {};
};

inline constexpr const char* kCpuClock = "cpu";
inline constexpr const char* kWallClock = "wall";

inline Metric TimeMetric(const std::string& name, const char* unit,
                         const char* clock = kCpuClock) {
  return {name, unit, true, 0, 0, clock};
}

// The metrics that several kinds of experiment share.
inline const Metric kFilterSize = {"filter size", "bits/key", false};
inline const Metric kFilterTotal = {"filter total", "bytes", false};
inline const Metric kFalsePositives = {"false positives", "%"};

// The figures of one trial.
using Figures = std::vector<std::pair<Metric, double>>;

using measure::Difference;
using measure::Samples;  // One value for each finished repeat.

struct Summary {
  double median;
  double min;
  double max;
  // This candidate's median divided by the baseline's. Empty for the baseline
  // itself, and if the baseline has no figure or its median is zero.
  std::optional<double> ratio = {};
  // The ratio with a confidence interval: from the repeats taken in pairs, or
  // for a rate from its number of queries. Empty for an exact metric, or if no
  // interval can be computed.
  std::optional<measure::Ratio> paired = {};
  Difference difference = Difference::kClear;
};

struct Row {
  Metric metric;
  std::vector<Samples> samples;  // By candidate. Any may be empty.

  // Empty if the candidate has no sample.
  std::optional<Summary> Summarize(size_t candidate, size_t baseline) const;
};

// One setting of whatever a section varies.
struct Case {
  std::string label;
  double x = 0;
  std::vector<Row> rows = {};
  bool paired = false;  // Whether the candidates are measured at the same time.

  // Null if nothing was recorded for that metric.
  const Row* Find(const std::string& metric) const;
};

// A paragraph and a table of the summary that opens a report. Either may be
// empty.
struct Passage {
  std::string prose;
  std::vector<Strings> table = {};  // The first row names the columns.
};

// One table: the same metrics for each candidate, in one or more cases.
struct Section {
  std::string scenario;
  std::string title;
  Strings notes = {};
  Strings flags = {};  // The flags that all of its db_bench runs had.
  Strings candidates = {};
  size_t baseline = 0;  // The candidate that ratios are taken against.
  std::vector<Case> cases = {};
  // If this axis has a label, the cases are plotted as lines over Case::x.
  plot::Axis x_axis = {};
  // If not empty, the name of a metric that the first plot shows against
  // kFilterSize.
  std::string trade_off = {};
  bool shows_ratios = true;  // In tables. JSON and CSV have them either way.
  // A table of text that goes with the figures. Its first row names the
  // columns.
  std::vector<Strings> listing = {};
  Strings commands = {};
  // The summary, which comes first in the terminal and on the HTML page.
  std::vector<Passage> lead = {};
  // Whether the terminal shows only `lead`. The output files have everything.
  bool lead_only = false;
  // Further fields for the section's JSON object.
  Json::Value fields = {};

  // Leaves out figures that are not finite.
  void Record(size_t case_index, size_t candidate, const Figures& figures);
  void AddNote(const std::string& note);  // Unless it is there already.
  bool HasFigures() const;
  bool IsEmpty() const { return lead.empty() && !HasFigures(); }
};

// An empty list gives an empty array, not null.
template <typename Values>
Json::Value JsonArray(const Values& values) {
  Json::Value array(Json::arrayValue);
  for (const auto& value : values) array.append(value);
  return array;
}

using Facts = std::vector<std::pair<std::string, std::string>>;

struct Results {
  Facts facts;  // Versions, hardware and the command line.
  std::vector<Section> sections;
  std::string unfinished;  // Why the run stopped early, if it did.
};

}  // namespace aleph::bench

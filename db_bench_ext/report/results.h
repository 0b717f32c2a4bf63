// What a run found, as every output format receives it.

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
  // False if a repeat can only give the same value, or as good as.
  bool noisy = true;
  // For a rate that repeats exactly: how many queries it was taken over, and
  // how many its unit stands for.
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
  // Of the medians: this candidate's over the baseline's. Empty for the
  // baseline itself, and where that has no figure, or zero.
  std::optional<double> ratio = {};
  // The ratio again, with an interval: of the repeats taken in pairs, or of two
  // rates. Empty where there is none, or the metric is exact.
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

// A piece of the answer that opens a report. Any of its fields may be empty.
struct Passage {
  std::string prose;
  std::vector<Strings> table = {};  // The first row names the columns.
};

// One table: the same metrics for each candidate, in one or more cases.
struct Section {
  std::string scenario;
  std::string title;
  Strings notes = {};
  Strings flags = {};  // Those that every db_bench of the section was given.
  Strings candidates = {};
  size_t baseline = 0;  // The candidate that ratios are taken against.
  std::vector<Case> cases = {};
  // If it has a label, the cases are plotted as lines over Case::x.
  plot::Axis x_axis = {};
  // If it names a metric, the first plot is that one against kFilterSize.
  std::string trade_off = {};
  bool shows_ratios = true;  // In tables. JSON and CSV have them either way.
  // Plain rows that go with the figures. The first names the columns.
  std::vector<Strings> listing = {};
  Strings commands = {};
  // Shown before all else, in the terminal and on the page.
  std::vector<Passage> lead = {};
  // Whether the terminal shows the lead alone. The files still have it all.
  bool lead_only = false;
  // Further fields for the section's JSON object.
  Json::Value fields = {};

  // Leaves out figures that are not finite.
  void Record(size_t case_index, size_t candidate, const Figures& figures);
  void AddNote(const std::string& note);  // Unless it is there already.
  bool HasFigures() const;
  bool IsEmpty() const { return lead.empty() && !HasFigures(); }
};

using Facts = std::vector<std::pair<std::string, std::string>>;

struct Results {
  Facts facts;  // Versions, hardware and the command line.
  std::vector<Section> sections;
  std::string unfinished;  // Why the run stopped early, if it did.
};

}  // namespace aleph::bench

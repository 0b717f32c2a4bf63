#include "db_bench_ext/report/charts.h"

#include "db_bench_ext/base/fail.h"
#include "db_bench_ext/base/prose.h"

namespace aleph::bench {
namespace {

// More groups of bars than this cannot be read. The table has them all.
constexpr size_t kMostBarGroups = 12;

plot::Chart BlankChart(const Section& section, const std::string& title,
                       const plot::Axis& x, const plot::Axis& y) {
  plot::Chart chart{title, x, y, {}};
  // An empty series takes the place of "none", so that each filter has the same
  // colour in every chart.
  if (section.candidates[0] == "bloom") chart.series.emplace_back();
  for (const std::string& name : section.candidates) {
    chart.series.push_back({Printable(name), {}});
  }
  return chart;
}

void AddPoint(const Row& row, size_t candidate, double x, plot::Chart& chart) {
  const size_t blanks = chart.series.size() - row.samples.size();
  if (const auto summary = row.Summarize(candidate, candidate)) {
    chart.series[blanks + candidate].points.push_back(
        {x, summary->median, summary->min, summary->max});
  }
}

plot::Chart TradeOffChart(const Section& section) {
  std::string title =
      section.trade_off + ", against size (lower left is better)";
  title[0] = absl::ascii_toupper(title[0]);
  plot::Chart chart = BlankChart(section, title, {"bits per key"}, {"", 10});
  for (const Case& one : section.cases) {
    const Row* sizes = one.Find(kFilterSize.name);
    const Row* rates = one.Find(section.trade_off);
    if (sizes == nullptr || rates == nullptr) continue;
    chart.y.label = rates->metric.name + ", " + rates->metric.unit;
    for (size_t i = 0; i < section.candidates.size(); ++i) {
      if (const auto size = sizes->Summarize(i, i)) {
        AddPoint(*rates, i, size->median, chart);
      }
    }
  }
  return chart;
}

}  // namespace

std::vector<plot::Chart> ChartsOf(const Section& section) {
  const bool single = section.cases.size() == 1;
  const bool lines = !single && !section.x_axis.label.empty();
  std::vector<plot::Chart> charts;
  Strings keys;  // The unit or the metric that each chart shows.
  for (const Case& one : section.cases) {
    for (const Row& row : one.rows) {
      const Metric& metric = row.metric;
      const std::string& key = single ? metric.unit : metric.name;
      if (!Contains(keys, key)) {
        keys.push_back(key);
        const bool rates = lines && metric.name == section.trade_off;
        charts.push_back(BlankChart(section, single ? "" : metric.name,
                                    lines ? section.x_axis : plot::Axis{},
                                    {metric.unit, rates ? 10 : 0}));
      }
      plot::Chart& chart = charts[absl::c_find(keys, key) - keys.begin()];
      double x = one.x;
      if (!lines) {
        if (chart.categories.size() == kMostBarGroups) {
          chart.title = fmt::format("{}, first {} cases", key, kMostBarGroups);
          continue;
        }
        x = chart.categories.size();
        chart.categories.push_back(Printable(
            single ? metric.name : one.label.substr(0, one.label.rfind(':'))));
      }
      for (size_t i = 0; i < row.samples.size(); ++i) {
        AddPoint(row, i, x, chart);
      }
    }
  }
  if (!section.trade_off.empty()) {
    charts.insert(charts.begin(), TradeOffChart(section));
  }
  return charts;
}

}  // namespace aleph::bench

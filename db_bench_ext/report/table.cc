#include "db_bench_ext/report/table.h"

#include <algorithm>
#include <cmath>

#include "db_bench_ext/base/fail.h"

namespace aleph::bench {
namespace {

std::string ThreeDigits(double value) {
  if (value == 0) return "0";
  const int magnitude = std::floor(std::log10(value * 1.0005));
  return fmt::format("{:.{}f}", value, std::max(0, 2 - magnitude));
}

std::string Quantity(double value) {
  if (value >= 999.5e6) return ThreeDigits(value / 1e9) + 'G';
  if (value >= 999.5e3) return ThreeDigits(value / 1e6) + 'M';
  if (value >= 10e3) return ThreeDigits(value / 1e3) + 'k';
  return ThreeDigits(value);
}

std::string ValueCell(const Summary& summary, bool noisy) {
  std::string cell = Quantity(summary.median);
  if (noisy && summary.max > summary.min && summary.median > 0) {
    cell += fmt::format(" ±{:.0f}%",
                        50 * (summary.max - summary.min) / summary.median);
  }
  return cell;
}

std::string RatioCell(const Summary& summary) {
  const double value = summary.paired ? summary.paired->value : *summary.ratio;
  std::string cell =
      fmt::format("{:.{}f}x", value, value > 0 && value < 0.0995 ? 3 : 2);
  if (summary.difference == Difference::kUntested) return '?' + cell;
  if (summary.difference == Difference::kNoise) cell.insert(0, "~");
  if (!summary.paired || value == 0) return cell;
  // The interval is symmetric in logarithms, so its upper side is the longer.
  const double percent =
      std::ceil(100 * (summary.paired->high / value - 1) - 1e-9);
  return cell + (percent < 100 ? fmt::format(" ±{:.0f}%", std::abs(percent))
                               : " ±>99%");
}

void AppendRow(const Section& section, const Row& row,
               measure::TextTable& table) {
  Strings values = {row.metric.name + ", " + row.metric.unit};
  Strings ratios = {kRatioRow + section.candidates[section.baseline]};
  bool any_ratio = false;
  for (size_t i = 0; i < section.candidates.size(); ++i) {
    const auto summary = row.Summarize(i, section.baseline);
    const bool has_ratio = summary && summary->ratio;
    values.push_back(summary ? ValueCell(*summary, row.metric.noisy) : "-");
    ratios.push_back(has_ratio ? RatioCell(*summary) : "");
    any_ratio = any_ratio || has_ratio;
  }
  table.push_back(values);
  if (any_ratio && section.shows_ratios) table.push_back(ratios);
}

}  // namespace

measure::TextTable FigureTable(const Section& section) {
  if (!section.HasFigures()) return {};
  measure::TextTable table = {section.candidates};
  table[0].insert(table[0].begin(), "");
  for (const Case& one : section.cases) {
    if (!one.label.empty() && !one.rows.empty()) table.push_back({one.label});
    for (const Row& row : one.rows) AppendRow(section, row, table);
  }
  return table;
}

}  // namespace aleph::bench

#include "benchmarks/micro/ratio_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "benchmarks/micro/rows.h"
#include "benchmarks/support/text_table.h"

namespace aleph::micro {
namespace {

using Line = std::map<std::string, measure::Samples>;  // By subject.

struct Group {
  std::vector<std::string> subjects;
  std::vector<std::pair<std::string, Line>> lines;
};

std::string Figure(double value) {
  const bool whole = value >= 100 || value == std::floor(value);
  return fmt::format("{:.{}f}", value,
                     whole ? 0 : 2 + int{value < 1} + int{value < 0.1});
}

std::string RatioCell(const measure::Samples& ours,
                      const measure::Samples& peer) {
  const auto ratio = measure::PairedRatio(ours, peer);
  if (!ratio) return "";
  if (ratio->difference == measure::Difference::kUntested) {
    return fmt::format("{:.3f}", ratio->value);
  }
  return fmt::format(
      "{}{:.2f} [{:.2f}, {:.2f}]",
      ratio->difference == measure::Difference::kNoise ? "~" : "", ratio->value,
      ratio->low, ratio->high);
}

std::string TableOf(Group& group) {
  measure::TextTable table = {{"case"}};
  for (const auto& [label, line] : group.lines) table.push_back({label});
  const auto add_column = [&](const std::string& name, const auto& cell_of) {
    measure::TextRow cells = {name};
    for (auto& [label, line] : group.lines) cells.push_back(cell_of(line));
    const size_t empty = std::count(cells.begin(), cells.end(), "");
    if (empty == group.lines.size()) return;
    for (size_t i = 0; i < cells.size(); ++i) table[i].push_back(cells[i]);
  };
  for (const std::string& subject : group.subjects) {
    add_column(subject, [&](Line& line) {
      return line[subject].empty() ? ""
                                   : Figure(measure::Median(line[subject]));
    });
  }
  for (const auto& pair : Ratios()) {
    add_column(pair.first + "/" + pair.second, [&](Line& line) {
      return RatioCell(line[pair.first], line[pair.second]);
    });
  }
  return measure::MarkdownTable(table);
}

}  // namespace

std::string RatioTables() {
  std::map<std::string, Group> groups;
  for (const Row& row : Rows()) {
    Group& group = groups[row.name.substr(0, row.name.find('/'))];
    std::map<std::string, Line> by_counter;
    for (const Case& one : row.cases) {
      auto& subjects = group.subjects;
      if (std::count(subjects.begin(), subjects.end(), one.subject) == 0) {
        subjects.push_back(one.subject);
      }
      for (const auto& [counter, samples] : one.samples) {
        by_counter[counter][one.subject] = samples;
      }
    }
    for (const auto& [counter, line] : by_counter) {
      group.lines.emplace_back(row.name + ": " + counter, line);
    }
  }
  std::string text;
  for (auto& [name, group] : groups) {
    if (!group.lines.empty()) text += '\n' + TableOf(group);
  }
  return text;
}

}  // namespace aleph::micro

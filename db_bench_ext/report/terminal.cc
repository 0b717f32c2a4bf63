// The format for the terminal: wrapped prose and aligned tables.

#include "db_bench_ext/base/fail.h"
#include "db_bench_ext/base/prose.h"
#include "db_bench_ext/report/formats.h"
#include "db_bench_ext/report/table.h"

namespace aleph::bench {
namespace {

// The table, preceded by an empty line.
std::string Aligned(measure::TextTable rows) {
  for (Strings& cells : rows) {
    for (std::string& cell : cells) cell = Printable(cell);
    if (cells.size() == 1) cells[0].insert(0, "-- ");
  }
  return rows.empty() ? "" : '\n' + measure::PlainTable(rows);
}

std::string Paragraph(const std::string& text) {
  return text.empty() ? "" : Wrap(Printable(text)) + '\n';
}

}  // namespace

std::string ToTerminal(const Results& results) {
  std::string text;
  std::string details;
  for (const Section& section : results.sections) {
    for (const Passage& passage : section.lead) {
      text += Paragraph(passage.prose) + Aligned(passage.table) + '\n';
    }
    if (section.lead_only) continue;
    details += fmt::format("\n== {} ==\n", Printable(section.title));
    for (const std::string& note : section.notes) details += Paragraph(note);
    details += Paragraph(absl::StrJoin(section.flags, " ")) +
               Aligned(section.listing) + Aligned(FigureTable(section));
  }
  if (!details.empty()) {
    for (const auto& [name, value] : results.facts) {
      text += fmt::format("{:<10}{}\n", name, Printable(value));
    }
    text += details + '\n' + Paragraph(kLegend);
  }
  if (!results.unfinished.empty()) text += "These results are incomplete.\n";
  return text;
}

}  // namespace aleph::bench

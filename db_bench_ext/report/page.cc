// The formats with plots: the HTML report, and one SVG alone.

#include <kainjow/mustache.hpp>

#include "db_bench_ext/base/fail.h"
#include "db_bench_ext/base/prose.h"
#include "db_bench_ext/report/charts.h"
#include "db_bench_ext/report/formats.h"
#include "db_bench_ext/report/table.h"

namespace aleph::bench {
namespace {

namespace mustache = kainjow::mustache;

// {{name}} is escaped. Only what this file or gnuplot made goes in {{{name}}}.
constexpr const char* kPage =
#include "page.mustache.inc"
    ;

constexpr const char* kTable =
    "<div class=scroll><table>\n{{#lines}}<tr class={{kind}}>{{#cells}}"
    "<{{tag}} colspan={{span}}>{{.}}</{{tag}}>{{/cells}}</tr>\n{{/lines}}"
    "</table></div>\n";

// Leaves out empty texts. A list of one text thus shows a part of the template
// only if that text is not empty.
mustache::list ListOf(const Strings& texts) {
  mustache::list list;
  for (const std::string& text : texts) {
    if (!text.empty()) list.emplace_back(text);
  }
  return list;
}

std::string HtmlTable(const measure::TextTable& table) {
  mustache::list lines;
  for (Strings cells : table) {
    for (std::string& cell : cells) cell = Printable(cell);
    const bool is_case = cells.size() == 1;
    const char* kind =
        absl::StartsWith(cells[0], kRatioRow) ? "ratios" : "values";
    lines.emplace_back(mustache::object{
        {"kind", is_case ? "case" : kind},
        {"tag", is_case || lines.empty() ? "th" : "td"},
        {"span", std::to_string(is_case ? table[0].size() : 1)},
        {"cells", mustache::list(cells.begin(), cells.end())}});
  }
  if (lines.empty()) return "";
  return mustache::mustache(kTable).render({"lines", lines});
}

mustache::object SectionData(const Section& section) {
  Strings plots;
  for (const plot::Chart& chart : ChartsOf(section)) {
    plots.push_back(plot::RenderSvg(chart));
  }
  return {{"title", section.title},
          {"notes", ListOf(section.notes)},
          {"flags", ListOf(section.flags)},
          {"plots", ListOf(plots)},
          {"figures", HtmlTable(FigureTable(section))},
          {"listing", ListOf({HtmlTable(section.listing)})},
          {"commands", ListOf({absl::StrJoin(section.commands, "\n")})}};
}

}  // namespace

std::string ToHtml(const Results& results) {
  mustache::list lead;
  mustache::list facts;
  mustache::list sections;
  for (const auto& [name, value] : results.facts) {
    facts.emplace_back(mustache::object{{"name", name}, {"value", value}});
  }
  for (const Section& section : results.sections) {
    sections.emplace_back(SectionData(section));
    for (const Passage& passage : section.lead) {
      lead.emplace_back(mustache::object{{"prose", passage.prose},
                                         {"table", HtmlTable(passage.table)}});
    }
  }
  return ValidUtf8(mustache::mustache(kPage).render(
      mustache::object{{"signature", kSignature},
                       {"unfinished", ListOf({results.unfinished})},
                       {"lead", lead},
                       {"facts", facts},
                       {"legend", kLegend},
                       {"sections", sections}}));
}

std::string ToSvg(const Results& results) {
  const std::vector<plot::Chart> charts = ChartsOf(results.sections[0]);
  const std::string svg = charts.empty() ? "" : plot::RenderSvg(charts[0]);
  if (svg.empty()) Fail("--svg: the first plot has no point to show.");
  return fmt::format("<!-- {} -->\n{}", kSignature, svg);
}

}  // namespace aleph::bench

// A section laid out as cells of text, for the terminal and the HTML page.

#pragma once

#include "benchmarks/support/text_table.h"
#include "db_bench_ext/report/results.h"

namespace aleph::bench {

// The first row names the columns. A row of one cell is the heading of a case,
// and a row of ratios starts with kRatioRow. Empty if the section has no
// figures.
measure::TextTable FigureTable(const Section& section);
inline constexpr const char* kRatioRow = "  against ";

// Explains the marks in a FigureTable().
inline constexpr const char* kLegend =
    "Figures are medians; ± is half the range of the repeats. A ratio is taken "
    "within each repeat, and its ± is a 99% interval. One marked ~ "
    "is inside the noise, and one marked ? has too few repeats to tell. For "
    "ops/s, higher is better; for times, sizes, false positives and wasted "
    "reads, lower.";

}  // namespace aleph::bench

// The results as the text of each output format.

#pragma once

#include <string>

#include "db_bench_ext/report/results.h"

namespace aleph::bench {

// Every file format has one of these near its start, which tells a file that
// this program wrote from any other.
inline constexpr const char* kSignature = "Written by db_bench_ext";
inline constexpr const char* kCsvSignature =
    "scenario,case,candidate,metric,unit,median,min,max,repeats,baseline,"
    "ratio,difference";

std::string ToTerminal(const Results& results);
std::string ToJson(const Results& results);
std::string ToCsv(const Results& results);

// These two run gnuplot.
std::string ToHtml(const Results& results);
std::string ToSvg(const Results& results);  // The first chart.

}  // namespace aleph::bench

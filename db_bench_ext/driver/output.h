// Reads what db_bench prints.

#pragma once

#include <map>
#include <string>
#include <vector>

namespace aleph::bench {

struct Timing {
  std::string benchmark;
  double micros_per_operation = 0;
  double operations_per_second = 0;
  double operations = 0;
  std::string found;  // Such as "63 of 100", or "" if it does no lookups.
};

struct Output {
  std::vector<Timing> timings;
  // Statistics tickers, named without the leading "rocksdb.".
  std::map<std::string, double> counters;

  // 0 if it was not printed.
  double Count(const std::string& name) const;
};

Output ParseOutput(const std::string& text);

// Replaces db_bench's wall-clock timings with CPU times, one for each timing.
// Fails if one is missing.
void Retime(Output& output, const std::vector<double>& cpu_seconds);

// How the SST filters answered. A lookup counts once for each file that it
// checks.
struct FilterAnswers {
  // Point lookups of a key that the file lacks. If the filters hold only key
  // prefixes, a match for such a key may be correct, so false_positives is NaN.
  double rejected;
  double false_positives;
  // Checks of key prefixes, both present and absent.
  double prefixes_checked;
  double prefixes_rejected;
};

FilterAnswers CountAnswers(const Output& output, bool whole_keys);

}  // namespace aleph::bench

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
  std::string found;  // Such as "63 of 100", or "" for other than lookups.
};

struct Output {
  std::vector<Timing> timings;
  // Statistics tickers, less the "rocksdb." in front.
  std::map<std::string, double> counters;

  // 0 if it was not printed.
  double Count(const std::string& name) const;
};

Output ParseOutput(const std::string& text);

// Puts CPU times, one for each timing, in place of db_bench's own clock. Fails
// if one is missing.
void Retime(Output& output, const std::vector<double>& cpu_seconds);

// How the SST filters answered. A lookup asks once for each file that it tries.
struct FilterAnswers {
  // Point lookups of a key that the file lacks. Where the filters hold only
  // prefixes, a match may well be true, and false_positives is NaN.
  double rejected;
  double false_positives;
  // Prefix checks, for present and absent prefixes alike.
  double prefixes_checked;
  double prefixes_rejected;
};

FilterAnswers CountAnswers(const Output& output, bool whole_keys);

}  // namespace aleph::bench

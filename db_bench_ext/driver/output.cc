#include "db_bench_ext/driver/output.h"

#include <array>
#include <cmath>
#include <cstdio>

#include "db_bench_ext/base/fail.h"
#include "db_bench_ext/base/lists.h"

namespace aleph::bench {
namespace {

// From RocksDB 8.3, seeks count in tickers of their own.
double SeekCount(const Output& output, const std::string& name) {
  return output.Count("last.level.seek." + name) +
         output.Count("non.last.level.seek." + name);
}

}  // namespace

double Output::Count(const std::string& name) const {
  const auto found = counters.find(name);
  return found == counters.end() ? 0 : found->second;
}

Output ParseOutput(const std::string& text) {
  Output output;
  for (const std::string& line : Split(text, "\n")) {
    std::array<char, 128> name{};
    Timing timing;
    double count = 0;
    if (std::sscanf(line.c_str(),
                    "%127s : %lf micros/op %lf ops/sec %*f seconds %lf",
                    name.data(), &timing.micros_per_operation,
                    &timing.operations_per_second, &timing.operations) == 4) {
      timing.benchmark = name.data();
      for (const std::string& piece : Split(line, "()")) {
        absl::string_view found = piece;
        if (absl::ConsumeSuffix(&found, " found")) {
          timing.found = std::string(found);
        }
      }
      output.timings.push_back(timing);
    } else if (std::sscanf(line.c_str(), "rocksdb.%127s COUNT : %lf",
                           name.data(), &count) == 2) {
      output.counters[name.data()] = count;
    }
  }
  return output;
}

void Retime(Output& output, const std::vector<double>& cpu_seconds) {
  if (cpu_seconds.size() != output.timings.size() ||
      absl::c_linear_search(cpu_seconds, 0)) {
    Fail(
        "cannot take db_bench's CPU time, as when it is linked statically, or "
        "a script starts it without exec. Use --clock=wall.");
  }
  for (size_t i = 0; i < cpu_seconds.size(); ++i) {
    Timing& timing = output.timings[i];
    timing.micros_per_operation = 1e6 * cpu_seconds[i] / timing.operations;
    timing.operations_per_second = timing.operations / cpu_seconds[i];
  }
}

FilterAnswers CountAnswers(const Output& output, bool whole_keys) {
  const double matched_in_vain =
      output.Count("bloom.filter.full.positive") -
      output.Count("bloom.filter.full.true.positive");
  const double seeks_rejected = SeekCount(output, "filtered");
  return {output.Count("bloom.filter.useful"),
          whole_keys ? matched_in_vain : NAN,
          output.Count("bloom.filter.prefix.checked") + seeks_rejected +
              SeekCount(output, "filter.match"),
          output.Count("bloom.filter.prefix.useful") + seeks_rejected};
}

}  // namespace aleph::bench

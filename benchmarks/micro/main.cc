// aleph_micro: microbenchmarks that compare aleph's filters with others.
//
// Google Benchmark parses the flags, selects and repeats the cases, and writes
// --benchmark_out. It runs only one case at a time, so it does not do the
// timing. The first case of a row to reach a repetition measures that
// repetition for the whole row, with paired_timer.h.

#include <absl/strings/strip.h>
#include <benchmark/benchmark.h>
#include <malloc.h>

#include <climits>
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include "benchmarks/micro/ratio_table.h"
#include "benchmarks/micro/rows.h"
#include "benchmarks/support/platform.h"
#include "core/kernels/dispatch.h"

namespace aleph::micro {
namespace {

void PrintHelp() {
  std::cout
      << R"(Measures aleph's filters beside their peers, which take turns with them.
All cases together take a few minutes. To run some:

  aleph_micro --benchmark_list_tests
  aleph_micro --benchmark_filter='query/100K/.*/(bloom|aleph)'
  ALEPH_KERNEL=portable aleph_micro --benchmark_filter='build/1M/'

Cases are named <row>/<subject>. In a row, 100K, 1M and 20M count the keys of
one filter, 4KiB means partitions, and far means 256 filters of 1M keys. A
fenced query waits for the one before it, as those of two Get() calls do.

)";
  benchmark::PrintDefaultHelp();
}

constexpr const char* kLegend =
    R"(24-byte keys. Medians; ns is CPU time per key, query or reader.
Ratios are paired, with a 99% interval if they were repeated; ~ is a tie.
)";

// The VALUE of the last --NAME=VALUE. Google Benchmark has already checked it.
std::string FlagValue(const std::vector<std::string>& flags,
                      const std::string& name) {
  std::string value;
  for (absl::string_view flag : flags) {
    if (absl::ConsumePrefix(&flag, "--" + name + "=")) {
      value = std::string(flag);
    }
  }
  return value;
}

struct QuietReporter : benchmark::BenchmarkReporter {
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

// Reports each run under the case's name without "/iterations:1", and with its
// "ns" counter as the time.
struct JsonFileReporter : benchmark::JSONReporter {
  void ReportRuns(const std::vector<Run>& runs) override {
    std::vector<Run> timed = runs;
    for (Run& run : timed) {
      if (run.counters.count("ns") == 0) continue;
      run.run_name.iterations.clear();
      run.cpu_accumulated_time = run.real_accumulated_time =
          run.counters["ns"] * run.iterations *
          (run.aggregate_unit == benchmark::kTime ? 1e-9 : 1);
    }
    JSONReporter::ReportRuns(timed);
  }
};

// Finds the cases that --benchmark_filter selects, by a dry run in which each
// only marks itself. The dry run also answers --benchmark_list_tests. Returns
// false if no case matches.
bool SelectCases() {
  for (Row& row : Rows()) {
    for (Case& one : row.cases) {
      benchmark::RegisterBenchmark((row.name + "/" + one.subject).c_str(),
                                   [&one](benchmark::State& state) {
                                     one.selected = true;
                                     state.SkipWithError("not yet measured");
                                   });
    }
  }
  QuietReporter reporter;
  const size_t matched = benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::ClearRegisteredBenchmarks();
  return matched != 0;
}

// Returns false if no case is selected.
bool RegisterSelectedCases(double seconds) {
  bool any = false;
  for (Row& row : Rows()) {
    for (Case& one : row.cases) {
      if (!one.selected) continue;
      any = true;
      auto* registered = benchmark::RegisterBenchmark(
          (row.name + "/" + one.subject).c_str(),
          [&row, &one, seconds, next = size_t{0}](auto& state) mutable {
            while (state.KeepRunning()) {
              if (one.repetitions.empty()) std::cerr << row.name << '\n';
              if (next == one.repetitions.size()) row.Repeat(seconds);
            }
            const Counters& counters = one.repetitions[next++];
            state.counters.insert(counters.begin(), counters.end());
          });
      registered->Iterations(1);
      if (row.kind == Row::Kind::kExact) registered->Repetitions(1);
    }
  }
  return any;
}

// By default, glibc returns freed memory to the system by rules that depend on
// which cases ran before, and the next case pays for the page faults. That
// would be unfair to Bloom and Ribbon, whose builders take the most memory.
void KeepFreedMemory() {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
}

int RunCases(int argc, char** argv) {
  // The user's flags follow the defaults, and so override them.
  std::vector<std::string> flags = {
      argv[0], "--benchmark_enable_random_interleaving=true",
      "--benchmark_repetitions=7", "--benchmark_min_time=0.03"};
  flags.insert(flags.end(), argv + 1, argv + argc);
  std::vector<char*> args;
  args.reserve(flags.size());
  for (std::string& flag : flags) args.push_back(flag.data());
  int count = static_cast<int>(args.size());
  benchmark::Initialize(&count, args.data(), PrintHelp);
  if (benchmark::ReportUnrecognizedArguments(count, args.data())) return 2;

  if (!SelectCases()) return 2;
  const double seconds = std::stod(FlagValue(flags, "benchmark_min_time"));
  if (!RegisterSelectedCases(seconds)) return 0;

  KeepFreedMemory();
  const std::string format = FlagValue(flags, "benchmark_out_format");
  const bool to_json = !FlagValue(flags, "benchmark_out").empty() &&
                       (format.empty() || format == "json");
  QuietReporter quiet;
  JsonFileReporter json;
  benchmark::RunSpecifiedBenchmarks(&quiet, to_json ? &json : nullptr, "all");
  std::cout << "\nRocksDB " << measure::RocksDbBuild() << "\nCPU "
            << measure::CpuModel() << ", kernel "
            << internal::ActiveKernelName() << '\n'
            << kLegend << RatioTables() << std::flush;
  if (!std::cout) throw std::runtime_error("cannot write to standard output");
  return 0;
}

}  // namespace
}  // namespace aleph::micro

int main(int argc, char** argv) {
  try {
    return aleph::micro::RunCases(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "aleph_micro: " << error.what() << '\n';
    return 1;
  }
}

// db_bench_ext: compares aleph with RocksDB's own filters. See
// docs/comparing.md.

#include <csignal>
#include <iostream>

#include "benchmarks/support/interrupt.h"
#include "db_bench_ext/base/files.h"
#include "db_bench_ext/catalog.h"
#include "db_bench_ext/check/check.h"
#include "db_bench_ext/report/facts.h"
#include "db_bench_ext/report/formats.h"
#include "db_bench_ext/report/outputs.h"

namespace aleph::bench {
namespace {

void Complain(const std::string& message) {
  std::cerr << "db_bench_ext: " << message << '\n';
}

// Returns whether every output was written.
bool Publish(Results& results, const OutputFiles& files) {
  ClearInterrupt();
  auto& sections = results.sections;
  // Only the last section can be empty, if the run was cut short in it.
  if (!sections.empty() && sections.back().IsEmpty()) sections.pop_back();
  if (sections.empty()) return true;
  const Strings failures = files.Publish(results);
  absl::c_for_each(failures, Complain);
  return failures.empty();
}

int Main(const Strings& command_line) {
  Flags flags(OwnFlags(), {command_line.begin() + 1, command_line.end()});
  const bool version = flags.TakeSwitch("version");
  if (flags.TakeSwitch("help") || version) {
    WriteStandardOutput(version ? VersionLine() + '\n' : HelpText());
    return 0;
  }
  // Make exceeding the limit on file size a write error, like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  CatchInterrupts();
  if (flags.TakeSwitch("check")) return RunCheck(flags);
  const OutputFiles files(flags);
  Results results{GatherFacts(command_line), {}, {}};
  try {
    Plan plan(flags);
    PlanRun(plan);
    plan.Run(results);
  } catch (const std::exception& error) {
    results.unfinished = error.what();
    Publish(results, files);
    throw;
  }
  return Publish(results, files) ? 0 : 1;
}

}  // namespace
}  // namespace aleph::bench

int main(int argc, char** argv) {
  try {
    return aleph::bench::Main({argv, argv + argc});
  } catch (const aleph::bench::Interrupted& interrupted) {
    aleph::bench::Complain(interrupted.what());
    return 128 + interrupted.signal;
  } catch (const std::exception& error) {
    aleph::bench::Complain(error.what());
    return 1;
  }
}

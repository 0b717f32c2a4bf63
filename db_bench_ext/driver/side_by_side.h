// Times several db_bench processes under the same conditions. A machine's load
// changes within seconds, and runs made one after another differ by tens of
// percent. So the processes run at once on one core, where the kernel gives
// them turns of a few milliseconds, and each is timed by its own CPU time.

#pragma once

#include <vector>

#include "benchmarks/support/process.h"

namespace aleph::bench {

struct Timed {
  Completed run;
  // For each timing that db_bench printed, the CPU time of all its threads,
  // including any flush that follows. 0 if it could not be measured.
  std::vector<double> cpu_seconds = {};
};

// No process starts a benchmark until all are ready for it. Of a command's
// environment, only LD_PRELOAD is kept. Throws as Execute() does.
std::vector<Timed> ExecuteSideBySide(const std::vector<Command>& commands);

}  // namespace aleph::bench

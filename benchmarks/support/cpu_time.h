#pragma once

#include <ctime>

namespace aleph::measure {

// CPU time that the calling thread has used, its page faults included. Unlike
// the wall clock, it stands still while other programs have the core.
inline double ThreadCpuSeconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) +
         static_cast<double>(now.tv_nsec) * 1e-9;
}

}  // namespace aleph::measure

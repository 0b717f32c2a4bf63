#include "db_bench_ext/tree/together.h"

#include <rocksdb/env.h>
#include <sys/resource.h>

#include <chrono>
#include <cstdint>
#include <fstream>
#include <future>
#include <vector>

namespace aleph::bench {
namespace {

// How long this thread has waited for a core. 0 if the kernel keeps no count.
std::chrono::nanoseconds TimeQueued() {
  int64_t running = 0;
  int64_t queued = 0;
  std::ifstream("/proc/thread-self/schedstat") >> running >> queued;
  return std::chrono::nanoseconds(queued);
}

}  // namespace

void MakeRoomForTrees(size_t trees) {
  for (const auto pool : {rocksdb::Env::LOW, rocksdb::Env::HIGH}) {
    rocksdb::Env::Default()->IncBackgroundThreadsIfNeeded(trees, pool);
  }
  // The trees keep every file open, which passes the usual soft limit of 1,024.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

void InParallel(size_t trees, const std::function<void(size_t)>& work) {
  std::vector<std::future<void>> jobs;
  jobs.reserve(trees);
  for (size_t i = 0; i < trees; ++i) {
    jobs.push_back(std::async(std::launch::async, work, i));
  }
  for (std::future<void>& job : jobs) job.get();
}

double WallSecondsLessWaitsForCore() {
  for (;;) {
    const auto queued = TimeQueued();
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    if (queued == TimeQueued()) {
      return std::chrono::duration<double>(now - queued).count();
    }
  }
}

}  // namespace aleph::bench

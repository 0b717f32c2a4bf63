#include "db_bench_ext/report/facts.h"

#include <fmt/chrono.h>
#include <rocksdb/version.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "benchmarks/support/platform.h"
#include "benchmarks/support/process.h"
#include "core/kernels/dispatch.h"
#include "db_bench_ext/base/fail.h"

namespace aleph::bench {
namespace {

std::string Machine() {
  cpu_set_t usable{};
  sched_getaffinity(0, sizeof(usable), &usable);
  utsname system{};
  uname(&system);
  const double bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return fmt::format("{}, {} CPUs, {:.0f} GiB, {} {} {}", measure::CpuModel(),
                     CPU_COUNT(&usable), bytes / (1 << 30), system.sysname,
                     system.release, system.machine);
}

}  // namespace

std::string VersionLine() {
  return fmt::format("aleph {}, built for RocksDB {}", ALEPH_VERSION,
                     rocksdb::GetRocksVersionAsString());
}

Facts GatherFacts(const Strings& command_line) {
  return {
      {"command", ShellLine({command_line})},
      {"date", fmt::format("{:%F %R} UTC", fmt::gmtime(std::time(nullptr)))},
      {"machine", Machine()},
      {"aleph", fmt::format("{}, on its {} path", ALEPH_VERSION,
                            internal::ActiveKernelName())},
      {"RocksDB", measure::RocksDbBuild()},
  };
}

}  // namespace aleph::bench

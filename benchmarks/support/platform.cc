#include "benchmarks/support/platform.h"

#include <dlfcn.h>
#include <rocksdb/version.h>

#include <fstream>

namespace aleph::measure {

std::string CpuModel() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string field, value; std::getline(info >> std::ws, field, ':') &&
                                 std::getline(info, value);) {
    if (field.rfind("model name", 0) == 0) return value.erase(0, 1);
  }
  return "unnamed CPU";
}

std::string RocksDbBuild() {
  Dl_info symbol{};
  dladdr(reinterpret_cast<void*>(&rocksdb::GetRocksVersionAsString), &symbol);
  return rocksdb::GetRocksVersionAsString() + ", " +
         (symbol.dli_fname == nullptr ? "linked in" : symbol.dli_fname);
}

}  // namespace aleph::measure

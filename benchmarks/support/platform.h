// Describes the CPU and the RocksDB that figures were measured on.

#pragma once

#include <string>

namespace aleph::measure {

// Such as "AMD EPYC".
std::string CpuModel();

// RocksDB's version and the file that holds its code, which tells two builds
// of one version apart.
std::string RocksDbBuild();

}  // namespace aleph::measure

// Describes the versions and the machine that results were measured on.

#pragma once

#include <string>

#include "db_bench_ext/report/results.h"

namespace aleph::bench {

// Such as "aleph 1.1.0, built for RocksDB 7.8.3".
std::string VersionLine();

// `command_line` includes the program's name.
Facts GatherFacts(const Strings& command_line);

}  // namespace aleph::bench

// The check's figures in Prometheus's text format.

#pragma once

#include <string>

#include "db_bench_ext/check/verdict.h"

namespace aleph::bench {

// `folder` becomes the label "db", so that one collector can serve the files of
// several databases.
std::string ToPrometheus(const Verdict& verdict, const std::string& folder);

}  // namespace aleph::bench

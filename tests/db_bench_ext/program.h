// Runs the built db_bench_ext as a user would, in a folder of the test's own.

#pragma once

#include <gmock/gmock.h>
#include <json/json.h>

#include <map>
#include <string>

#include "benchmarks/support/process.h"
#include "db_bench_ext/base/fail.h"
#include "db_bench_ext/base/files.h"
#include "db_bench_ext/base/lists.h"
#include "db_bench_ext/driver/scratch.h"

namespace aleph::bench {

using ::testing::HasSubstr;
using ::testing::Not;

class ProgramTest : public ::testing::Test {
 protected:
  ProgramTest();
  // However a run ends, it must leave nothing in $TMPDIR.
  void TearDown() override;

  std::string PathOf(const std::string& name) const;

  // `flags` is split at spaces. Relative paths lie in the test's folder.
  Completed Launch(const std::string& flags, const Strings& environment = {});

  // Expects success, and returns the first section of the JSON output.
  Json::Value Succeed(const std::string& flags);
  Json::Value ReadJson() const;  // From out.json.

  // Expects a failure that prints no results, and returns its message.
  std::string Refusal(const std::string& flags);

  // Writes ./wrapper, which runs the shell code before each trial's db_bench.
  // That code runs in the scratch folder, and has the test's folder in $TEST.
  void WrapDbBench(const std::string& before_trial);

  // The contents of every file under a folder, by path.
  std::map<std::string, std::string> Snapshot(const std::string& name) const;

 private:
  ScratchFolder folder_;
};

// A figure, or its median, from the first case whose label starts with `label`.
Json::Value Figure(const Json::Value& section, const std::string& candidate,
                   const std::string& metric, const std::string& label = "");
double Median(const Json::Value& section, const std::string& candidate,
              const std::string& metric, const std::string& label = "");

}  // namespace aleph::bench

#include "tests/db_bench_ext/program.h"

#include <cmath>
#include <sstream>

namespace aleph::bench {

ProgramTest::ProgramTest() : folder_(::testing::TempDir()) {
  // This is the program's $TMPDIR. Its name would break an unquoted command, or
  // a path in LD_PRELOAD.
  std::filesystem::create_directory(PathOf("tmp: it's"));
}

void ProgramTest::TearDown() {
  EXPECT_TRUE(std::filesystem::is_empty(PathOf("tmp: it's")));
}

std::string ProgramTest::PathOf(const std::string& name) const {
  return folder_.Path() / name;
}

Completed ProgramTest::Launch(const std::string& flags,
                              const Strings& environment) {
  Command command{Split(flags, " "), environment, folder_.Path()};
  command.arguments.insert(command.arguments.begin(), DB_BENCH_EXT);
  command.environment.push_back("TMPDIR=" + PathOf("tmp: it's"));
  command.environment.push_back("TEST=" + folder_.Path().string());
  return Execute(command);
}

Json::Value ProgramTest::Succeed(const std::string& flags) {
  const Completed run = Launch("--json=out.json --repeats=1 " + flags);
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out, Not(HasSubstr("WARNING")));
  return ReadJson()["sections"][0];
}

Json::Value ProgramTest::ReadJson() const {
  Json::Value root;
  std::istringstream(ReadFile(PathOf("out.json"))) >> root;
  return root;
}

std::string ProgramTest::Refusal(const std::string& flags) {
  const Completed run = Launch(flags);
  EXPECT_EQ(run.status, 1) << flags;
  EXPECT_EQ(run.out, "") << flags;
  return run.err;
}

void ProgramTest::WrapDbBench(const std::string& before_trial) {
  WriteFile(PathOf("wrapper"), "#!/bin/sh\ncase \"$*\" in *trial.ini*)\n" +
                                   before_trial +
                                   "\nesac\nexec db_bench \"$@\"\n");
  std::filesystem::permissions(PathOf("wrapper"),
                               std::filesystem::perms::owner_all);
}

std::map<std::string, std::string> ProgramTest::Snapshot(
    const std::string& name) const {
  std::map<std::string, std::string> files;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(PathOf(name))) {
    files[entry.path()] = entry.is_directory() ? "" : ReadFile(entry.path());
  }
  return files;
}

Json::Value Figure(const Json::Value& section, const std::string& candidate,
                   const std::string& metric, const std::string& label) {
  for (const Json::Value& figure : section["figures"]) {
    if (figure["candidate"] == candidate && figure["metric"] == metric &&
        absl::StartsWith(figure["case"].asString(), label)) {
      return figure;
    }
  }
  ADD_FAILURE() << "no " << metric << " for " << candidate << " " << label;
  return {};
}

double Median(const Json::Value& section, const std::string& candidate,
              const std::string& metric, const std::string& label) {
  return Figure(section, candidate, metric, label)
      .get("median", NAN)
      .asDouble();
}

}  // namespace aleph::bench

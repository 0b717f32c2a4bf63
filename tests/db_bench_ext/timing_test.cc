// Tests that db_bench processes run side by side when they should, and by the
// wall clock otherwise. scripts/timing checks how precise the timings are.

#include <csignal>

#include "tests/db_bench_ext/program.h"

namespace aleph::bench {
namespace {

class TimingTest : public ProgramTest {
 protected:
  static constexpr const char* kWrapped =
      "--db_bench=./wrapper --clock=cpu --filters=bloom,aleph --num=500";
};

TEST_F(TimingTest, CandidatesRunAtOnceOnOneCore) {
  // Neither goes on until the other has started.
  WrapDbBench(
      R"sh(grep Cpus_allowed_list /proc/self/status >> "$TEST/cores"
           timeout 60 sh -c 'until [ $(wc -l < "$TEST/cores") = 2 ]; do sleep 0.01; done' || exit 9)sh");
  const Json::Value section = Succeed(kWrapped);
  const Strings cores = Split(ReadFile(PathOf("cores")), "\n");
  ASSERT_EQ(cores.size(), 2U);
  EXPECT_EQ(cores[0], cores[1]);
  EXPECT_THAT(cores[0], testing::MatchesRegex("Cpus_allowed_list:\t[0-9]+"));
  EXPECT_EQ(Figure(section, "aleph", "readrandom")["clock"], "cpu");
}

TEST_F(TimingTest, EachRatioHasAnInterval) {
  const Json::Value section = Succeed(
      "--filters=bloom,aleph --num=500 --repeats=3 --scenario=compare,bits "
      "--bits_per_key=9");
  for (const Json::Value& figure :
       {Figure(section, "aleph", "compact"),
        Figure(section, "aleph", "readmissing"),
        Figure(ReadJson()["sections"][1], "aleph", "build time")}) {
    EXPECT_EQ(figure["repeats"], 3);
    EXPECT_LT(figure["ratio_low"].asDouble(),
              figure["paired_ratio"].asDouble());
    EXPECT_GT(figure["ratio_high"].asDouble(),
              figure["paired_ratio"].asDouble());
  }
}

TEST_F(TimingTest, WorkloadThatWaitsKeepsTheWallClock) {
  // At this limit, the reads are nearly all sleep.
  const std::string run =
      "--filters=bloom --num=500 --benchmarks=fillseq,readrandom --reads=1024 "
      "--benchmark_read_rate_limit=3000";
  const Json::Value wall = Succeed(run);
  EXPECT_EQ(Figure(wall, "bloom", "readrandom")["clock"], "wall");
  EXPECT_THAT(wall["notes"].toStyledString(),
              HasSubstr("Because of --benchmark_read_rate_limit=3000"));
  EXPECT_GT(Median(Succeed(run + " --clock=cpu"), "bloom", "readrandom"),
            2 * Median(wall, "bloom", "readrandom"));

  for (const std::string flags :
       {"--threads=2", "--sync", "--disable_auto_compactions=0", "--clock=wall",
        "--benchmarks=fillseq,readwhilewriting"}) {
    const Json::Value section = Succeed("--filters=bloom --num=64 " + flags);
    EXPECT_EQ(section["figures"][0]["clock"], "wall") << flags;
  }
}

TEST_F(TimingTest, ScriptThatHidesTheCpuTimeIsRefused) {
  WrapDbBench(R"(db_bench "$@" | cat; exit)");
  EXPECT_THAT(Refusal(kWrapped), HasSubstr("without exec. Use --clock=wall"));
}

TEST_F(TimingTest, OneThatFailsDoesNotHoldUpTheOthers) {
  WrapDbBench("if grep -q alephfilter trial.ini; then echo no >&2; exit 7; fi");
  EXPECT_THAT(Refusal(kWrapped), HasSubstr("exit status 7\n  no"));
}

TEST_F(TimingTest, InterruptEndsEveryProcessAndKeepsFinishedRepeats) {
  WrapDbBench(R"(case "$*" in *--seed=1001*) echo $$ >> "$TEST/ids"
      grep -q alephfilter trial.ini && kill -TERM $PPID; exec sleep 900; esac)");
  const Completed run = Launch(std::string(kWrapped) + " --json=out.json");
  EXPECT_EQ(run.status, 128 + SIGTERM);
  EXPECT_EQ(Figure(ReadJson()["sections"][0], "aleph", "compact")["repeats"],
            1);
  for (const std::string& id : Split(ReadFile(PathOf("ids")), "\n")) {
    EXPECT_FALSE(std::filesystem::exists("/proc/" + id));
  }
}

}  // namespace
}  // namespace aleph::bench

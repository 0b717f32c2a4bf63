// Runs each db_bench and build scenario at a small size, and checks its
// figures.

#include "tests/db_bench_ext/program.h"

namespace aleph::bench {
namespace {

using ScenariosTest = ProgramTest;

TEST_F(ScenariosTest, WorkloadsMeasureTheirOwnBenchmarkThroughTheFilter) {
  Succeed(
      "--scenario=fill,read,read-missing,multi-get,prefix-seek --num=30000 "
      "--reads=4000 --filters=aleph");
  const Json::Value sections = ReadJson()["sections"];
  ASSERT_EQ(sections.size(), 5U);
  EXPECT_GT(Median(sections[0], "aleph", "fillrandom"), 0);
  int next = 1;
  for (const char* benchmark :
       {"readrandom", "readmissing", "multireadrandom"}) {
    EXPECT_GT(Median(sections[next], "aleph", benchmark), 0);
    EXPECT_NEAR(Median(sections[next++], "aleph", "false positives"), 1, 0.6);
  }
  EXPECT_GT(Median(sections[4], "aleph", "prefix checks passed", "present"),
            30);
  EXPECT_NEAR(Median(sections[4], "aleph", "prefix checks passed", "absent"), 1,
              0.6);
}

TEST_F(ScenariosTest, BitsSweepTradesSizeForRate) {
  const Json::Value section = Succeed(
      "--scenario=bits --bits_per_key=6,12.5 --num=20000 --reads=100000 "
      "--svg=plot.svg");
  EXPECT_NEAR(Median(section, "bloom", "filter size", "12.5"), 12.5, 0.05);
  for (const char* filter : {"bloom", "ribbon", "aleph", "aleph-compact"}) {
    EXPECT_NEAR(Median(section, filter, "false positives", "6 "), 5.7, 1);
    EXPECT_NEAR(Median(section, filter, "false positives", "12.5"), 0.33, 0.12);
    EXPECT_THAT(ReadFile(PathOf("plot.svg")),
                HasSubstr(std::string(">") + filter + "<"));
  }
  EXPECT_THAT(ReadFile(PathOf("plot.svg")), HasSubstr("against size"));
}

TEST_F(ScenariosTest, KeysPerFileShowsRibbonsBuilderInBothMeasurements) {
  constexpr double kKeys = 200'000;
  const Json::Value sweep = Succeed(
      "--scenario=keys-per-file --num=200000 --reads=1000 "
      "--filters=bloom,ribbon");
  const double bloom = Median(sweep, "bloom", "builder peak", "200000 ");
  const double ribbon = Median(sweep, "ribbon", "builder peak", "200000 ");
  EXPECT_NEAR(bloom, 9.5, 0.5);
  EXPECT_NEAR(ribbon, 29, 2);
  EXPECT_GT(Median(sweep, "bloom", "build time", "2000 "), 0);
  const Json::Value compaction = ReadJson()["sections"][1];
  EXPECT_GT(Median(compaction, "ribbon", "process peak") -
                Median(compaction, "bloom", "process peak"),
            kKeys * (ribbon - bloom) / 3);
}

TEST_F(ScenariosTest, SmallerFiltersAreReadLessOftenFromATightCache) {
  const Json::Value section = Succeed(
      "--scenario=cache --num=100000 --reads=3000 --cache_size=100000 "
      "--filters=bloom,aleph-compact");
  EXPECT_LT(Median(section, "aleph-compact", "filter blocks read"),
            0.8 * Median(section, "bloom", "filter blocks read"));
}

TEST_F(ScenariosTest, MemTablesRunWithOneWriterAndWithFour) {
  const Json::Value section = Succeed("--scenario=memtable --num=10000");
  EXPECT_EQ(Figure(section, "aleph", "fill", "1 ")["clock"], "cpu");
  EXPECT_EQ(Figure(section, "aleph", "fill", "4 ")["clock"], "wall");
  for (const char* threads : {"1 ", "4 "}) {
    for (const char* metric : {"fill", "present reads", "absent reads"}) {
      EXPECT_GT(Median(section, "aleph", metric, threads), 0);
    }
    const auto memory = [&](const char* memtable) {
      return Median(section, memtable, "filter memory", threads);
    };
    EXPECT_EQ(memory("skiplist"), 0);
    EXPECT_NEAR(memory("bloom-small"), 0.25, 0.01);
    EXPECT_NEAR(memory("bloom-tuned"), 2, 0.01);
    EXPECT_NEAR(memory("bloom-large"), (16 << 20) / 10000.0, 1);
    EXPECT_NEAR(memory("aleph"), 6, 5);
  }
}

TEST_F(ScenariosTest, FixedBloomCostsMemoryInEveryFamilyAndAtEverySize) {
  const Json::Value families = Succeed(
      "--scenario=memtable-families,memtable-sizes --num=2000 "
      "--write_buffer_size=8000000 --memtables=bloom-large,aleph");
  EXPECT_GT(Median(families, "bloom-large", "process peak", "32 ") -
                Median(families, "aleph", "process peak", "32 "),
            32 * 2e6 * 0.8);
  const Json::Value sizes = ReadJson()["sections"][1];
  EXPECT_EQ(Median(sizes, "aleph", "filter memory", "2000 × 8-"),
            Median(sizes, "aleph", "filter memory", "2000 × 1000-"));
}

}  // namespace
}  // namespace aleph::bench

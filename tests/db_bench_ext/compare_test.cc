// Tests db_bench_ext's default scenario, which drives the real db_bench.

#include <csignal>

#include "db_bench_ext/driver/options_file.h"
#include "tests/db_bench_ext/program.h"

namespace aleph::bench {
namespace {

class CompareTest : public ProgramTest {
 protected:
  // A real database of the user's, with a write-ahead log and an OPTIONS file.
  void MakeUsersDatabase(const Strings& flags) {
    Command fill{{"db_bench", "--db=" + PathOf("users/db"), "--num=100",
                  "--benchmarks=fillseq,flush,overwrite"}};
    fill.arguments.insert(fill.arguments.end(), flags.begin(), flags.end());
    std::filesystem::create_directory(PathOf("users"));
    ASSERT_EQ(Execute(fill).status, 0);
  }
};

TEST_F(CompareTest, ReportsThroughputSizeAndRateForEveryFilter) {
  const Json::Value section = Succeed("--num=40000 --reads=15000");
  for (const char* filter :
       {"none", "bloom", "ribbon", "aleph", "aleph-compact"}) {
    for (const char* metric : {"fillrandom", "compact", "readrandom",
                               "readmissing", "multireadrandom"}) {
      EXPECT_GT(Median(section, filter, metric), 0);
    }
    if (std::string(filter) == "none") continue;
    EXPECT_NEAR(Median(section, filter, "false positives"), 0.9, 0.3) << filter;
  }
  EXPECT_EQ(Median(section, "none", "filter size"), 0);
  EXPECT_NEAR(Median(section, "bloom", "filter size"), 10, 0.05);
  EXPECT_NEAR(Median(section, "ribbon", "filter size"), 7, 0.2);
  EXPECT_NEAR(Median(section, "aleph", "filter size"), 9, 0.5);
  EXPECT_NEAR(Median(section, "aleph-compact", "filter size"), 7, 0.3);
}

TEST_F(CompareTest, InterleavesFiltersThatDifferInTheirPolicyAlone) {
  WrapDbBench(
      R"(echo "$(grep filter_policy trial.ini) $(grep -v filter_policy trial.ini | cksum) $LD_PRELOAD $*" >> "$TEST/runs")");
  Succeed(
      "--db_bench=./wrapper --filters=bloom,aleph --num=500 --repeats=2 "
      "--seed=7");
  const Strings runs = Split(ReadFile(PathOf("runs")), "\n");
  ASSERT_EQ(runs.size(), 4U);
  const char* order[] = {"bloom", "aleph", "aleph", "bloom"};
  for (size_t i = 0; i < runs.size(); ++i) {
    EXPECT_THAT(runs[i], HasSubstr(std::string("filter_policy=") + order[i]));
    EXPECT_THAT(runs[i], HasSubstr(i < 2 ? "--seed=7 " : "--seed=1007 "));
    const std::string& partner = runs[i ^ 1];
    EXPECT_EQ(runs[i].substr(runs[i].find(' ')),
              partner.substr(partner.find(' ')));
  }
}

TEST_F(CompareTest, RatesByLevelRunWithTheListener) {
  WrapDbBench(R"(db_bench "$@" || exit; set -- db/OPTIONS-*; shift $(($# - 1))
      grep -o alephlistener "$1" | wc -l >> "$TEST/counts"; exit)");
  const auto counts = [&](const std::string& flags) {
    WriteFile(PathOf("counts"), "");
    Succeed("--db_bench=./wrapper --num=500 --repeats=1 " + flags);
    return ReadFile(PathOf("counts"));
  };
  EXPECT_EQ(counts("--filters=bloom,aleph,aleph-auto,aleph-budget"),
            "0\n0\n1\n1\n");

  // The user's own OPTIONS file has the listener already.
  MakeUsersDatabase({});
  OptionsFile mine = OptionsFile::LatestIn(PathOf("users/db"));
  mine.Set("listeners", "alephlistener");
  WriteFile(PathOf("mine.ini"), mine.Text());
  EXPECT_EQ(counts("--filters=aleph-auto --options_file=mine.ini"), "1\n");

  // This run uses ALEPH_OPTIONS. db_bench_ext itself checks for the listener.
  Succeed(
      "--filters=aleph-auto --num=500 --repeats=1 "
      "--db_write_buffer_size=99999999");
}

TEST_F(CompareTest, DbBenchFlagsTakeEffect) {
  WrapDbBench(R"(cp trial.ini "$TEST")");
  const Json::Value section = Succeed(
      "--db_bench=./wrapper --filters=bloom,alephfilter:6 --num=20000 "
      "--reads=1 --bloom_bits=16 --benchmarks=fillseq,readmissing,readmissing "
      "--block_size=8192 --noparanoid_checks "
      "--use_existing_db=0 --persist_stats_to_disk "
      "--partition_index_and_filters --num_column_families=2");
  EXPECT_NEAR(Median(section, "bloom", "filter size"), 16, 0.5);
  EXPECT_NEAR(Median(section, "alephfilter:6", "filter size"), 4.3, 0.3);
  EXPECT_GT(Median(section, "bloom", "readmissing #2"), 0);
  const OptionsFile options(ReadFile(PathOf("trial.ini")));
  EXPECT_EQ(options.Get("block_size"), "8192");
  EXPECT_EQ(options.Get("paranoid_checks"), "false");
  EXPECT_EQ(options.Get("partition_filters"), "true");
}

TEST_F(CompareTest, WriteBuffersStayChargedToTheBlockCache) {
  const std::string run =
      "--filters=none,bloom,aleph-compact --repeats=1 --num=2000 "
      "--benchmarks=fillseq,flush,overwrite,block_cache_entry_stats,"
      "readmissing";
  EXPECT_THAT(Launch(run).err, Not(HasSubstr("WriteBuffer(")));
  const Completed charged = Launch(run + " --db_write_buffer_size=99999999");
  EXPECT_EQ(charged.status, 0) << charged.err;
  const Strings pieces = absl::StrSplit(charged.err, "WriteBuffer(");
  EXPECT_EQ(pieces.size(), 1 + 3U);

  // db_bench_ext checks that each run used its memtable, so success proves that
  // ALEPH_OPTIONS took effect.
  const Json::Value section = Succeed(
      "--scenario=memtable --memtables=skiplist,bloom-tuned,aleph --repeats=1 "
      "--num=5000 --reads=1000 --threads=1 --db_write_buffer_size=999999999");
  EXPECT_THAT(section["commands"].toStyledString(),
              HasSubstr("ALEPH_OPTIONS is"));
  // Here it checks that the SST filters rejected absent key prefixes.
  Succeed(
      "--scenario=prefix-seek --filters=none,aleph --repeats=1 --num=5000 "
      "--reads=1000 --db_write_buffer_size=999999999");
}

TEST_F(CompareTest, FlagsThatPrintAreHeard) {
  const std::string run = "--filters=bloom --repeats=1 --num=100";
  EXPECT_THAT(Launch(run).err, Not(HasSubstr("Percentiles")));
  EXPECT_THAT(Launch(run + " --histogram").err, HasSubstr("Percentiles"));
}

TEST_F(CompareTest, LeavesADatabaseUnderDbAndWalDirAsItWas) {
  MakeUsersDatabase({});
  const auto before = Snapshot("users");
  Succeed("--db=users/db --wal_dir=users/db --filters=aleph --num=500");
  Succeed("--db=users/new/folder --filters=aleph --num=500");
  EXPECT_EQ(Snapshot("users"), before);
}

TEST_F(CompareTest, TakesAUsersOptionsFileButNotItsFolders) {
  MakeUsersDatabase({"--wal_dir=" + PathOf("users/wal"), "--block_size=1234",
                     "--bloom_bits=3", "--num_column_families=2"});
  WriteFile(PathOf("mine.ini"),
            OptionsFile::LatestIn(PathOf("users/db")).Text());
  const auto before = Snapshot("users");
  WrapDbBench(R"(cp trial.ini "$TEST")");
  const Json::Value section = Succeed(
      "--db_bench=./wrapper --options_file=mine.ini --filters=none,bloom "
      "--num=9000");
  EXPECT_NEAR(Median(section, "bloom", "filter size"), 10, 0.2);
  EXPECT_EQ(OptionsFile(ReadFile(PathOf("trial.ini"))).Get("block_size"),
            "1234");
  EXPECT_EQ(Snapshot("users"), before);
}

TEST_F(CompareTest, CacheSizeDecidesWhetherThereIsACache) {
  MakeUsersDatabase({});
  WriteFile(PathOf("mine.ini"),
            OptionsFile::LatestIn(PathOf("users/db")).Text());
  for (const std::string flags : {"", " --options_file=mine.ini"}) {
    const std::string run =
        "--filters=bloom --repeats=1 --num=500 --statistics" + flags;
    const auto no_hits = HasSubstr(
        "\nrocksdb.block.cache.hit COUNT : 0\nrocksdb.block.cache.add COUNT : "
        "0\n");
    const auto trial = [&](const char* size) {
      const std::string output = Launch(run + size).err;
      return output.substr(output.rfind("STATISTICS:"));
    };
    EXPECT_THAT(trial(" --cache_size=0"), no_hits) << flags;
    EXPECT_THAT(trial(" --cache_size=999999"), Not(no_hits)) << flags;
  }
}

TEST_F(CompareTest, InterruptedRunKeepsWhatItFinished) {
  WrapDbBench(
      "if grep -q alephfilter trial.ini; then kill -TERM $PPID; exec sleep "
      "900; fi");
  const Completed run = Launch(
      "--db_bench=./wrapper --filters=bloom,aleph --num=500 --json=out.json "
      "--report=out.html");
  EXPECT_EQ(run.status, 128 + SIGTERM);
  EXPECT_THAT(run.err, HasSubstr("[2/6, "));
  EXPECT_THAT(run.out, HasSubstr("incomplete"));
  EXPECT_EQ(ReadJson()["complete"], false);
  EXPECT_GT(Median(ReadJson()["sections"][0], "bloom", "fillrandom"), 0);
  EXPECT_THAT(ReadFile(PathOf("out.html")),
              HasSubstr("incomplete: interrupted"));
}

}  // namespace
}  // namespace aleph::bench

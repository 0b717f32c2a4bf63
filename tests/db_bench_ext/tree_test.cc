// Tests the scenarios that fill a database for each filter: tree, scans, and
// their forms on disk.

#include "benchmarks/tree/tree.h"

#include "tests/db_bench_ext/program.h"

namespace aleph::bench {
namespace {

using TreeTest = ProgramTest;

constexpr const char* kAbsent = "wasted reads, absent";
constexpr const char* kPresent = "wasted reads, present";

// A tree on disk waits at each flush, so tests that need no disk use /dev/shm.
TEST_F(TreeTest, ShowsRibbonTwiceBesideTheTwoSettings) {
  const Json::Value whole = Succeed(
      "--scenario=tree --db=/dev/shm --num=80000 --keys_per_flush=1000 "
      "--reads=24000 --svg=plot.svg");
  const auto to_bloom = [&](const char* filter, const char* metric) {
    return Median(whole, filter, metric) / Median(whole, "bloom", metric);
  };
  EXPECT_NEAR(Median(whole, "bloom", "filter size"), 10, 0.2);
  EXPECT_NEAR(Median(whole, "bloom", kAbsent), 25, 10);
  EXPECT_NEAR(to_bloom("ribbon", kAbsent), 1, 0.25);
  EXPECT_NEAR(to_bloom("ribbon-budget", "filter size"), 1, 0.03);
  EXPECT_NEAR(to_bloom("aleph-budget", "filter size"), 1, 0.05);
  EXPECT_LT(to_bloom("aleph-budget", kAbsent), 0.2);
  EXPECT_LT(to_bloom("aleph-auto", "filter size"),
            to_bloom("ribbon", "filter size"));
  EXPECT_LT(to_bloom("aleph-auto", kPresent), 0.4);
  // Bloom keeps 8 bytes a key, and a file has 3,000 to 6,000 keys.
  EXPECT_NEAR(Median(whole, "bloom", "builder peak"), 9.5 * 4500, 9.5 * 1500);
  EXPECT_NEAR(to_bloom("ribbon", "builder peak"), 3, 0.5);
  EXPECT_GT(Median(whole, "aleph-auto", "absent key"), 0);
  EXPECT_THAT(ReadFile(PathOf("plot.svg")),
              HasSubstr("Wasted reads, absent, against size"));

  const Json::Value levels = ReadJson()["sections"][1];
  for (const char* metric : {"filter total", kAbsent, kPresent}) {
    double sum = 0;
    for (const Json::Value& figure : levels["figures"]) {
      if (figure["candidate"] == "aleph-auto" && figure["metric"] == metric) {
        sum += figure["median"].asDouble();
      }
    }
    EXPECT_NEAR(sum / Median(whole, "aleph-auto", metric), 1, 1e-6) << metric;
  }
  EXPECT_GT(
      Median(levels, "aleph-auto", "filter size", "leveled, 10 bits, level 0"),
      2 + Median(levels, "aleph-auto", "filter size",
                 "leveled, 10 bits, level 6"));

  // The meter around the policy does not change what it chooses.
  tree::Recipe recipe;
  recipe.policy = tree::PolicyNamed("alephfilter:10:auto");
  recipe.keys_per_flush = 1000;
  recipe.seed = 1;
  recipe.lookups = 0;
  const ScratchFolder folder("/dev/shm");
  EXPECT_NEAR(tree::Tree(folder.Path(), recipe).Fill(80'000).BitsPerKey(),
              Median(whole, "aleph-auto", "filter size"), 0.15);
}

TEST_F(TreeTest, EachShapeIsAnotherTree) {
  const Json::Value whole = Succeed(
      "--scenario=tree --db=/dev/shm --shape=all --filters=bloom "
      "--bits_per_key=5 --num=15000 --keys_per_flush=300 --reads=4800");
  // At 5 bits, each filter that a lookup asks wastes about 9 reads in 100.
  const auto filters_asked = [&](const char* shape) {
    return Median(whole, "bloom", kAbsent, shape) / 90;
  };
  for (const char* shape :
       {"leveled", "reopened", "static-levels", "universal"}) {
    EXPECT_NEAR(filters_asked(shape), 3, 1.5) << shape;
  }
  EXPECT_NEAR(filters_asked("in-order"), 0.9, 0.4);
  EXPECT_NEAR(filters_asked("bulk-load"), 0.9, 0.4);
  EXPECT_GT(filters_asked("fifo"), 8);
  EXPECT_GT(Median(ReadJson()["sections"][1], "bloom", "filter total",
                   "static-levels, 5 bits, level 1"),
            0);
}

TEST_F(TreeTest, FromDiskWastedReadsAndEvictedFiltersAreBlocksRead) {
  const std::string run =
      "--scenario=tree-disk --num=50000 --keys_per_flush=1000 ";
  const char* blocks = "blocks read, absent";
  const Json::Value roomy = Succeed(run + "--filters=bloom,aleph-budget");
  EXPECT_NEAR(Median(roomy, "bloom", blocks), 25, 12);
  EXPECT_LT(Median(roomy, "aleph-budget", blocks), 6);
  EXPECT_EQ(Figure(roomy, "aleph-budget", "absent key")["clock"], "wall");
  const Json::Value tight = Succeed(run + "--filters=bloom --cache_size=20000");
  EXPECT_GT(Median(tight, "bloom", blocks), 200);
}

TEST_F(TreeTest, ScansReadFewerBlocksWithEachFilter) {
  const std::string flags =
      " --workload=edges --num=30000 --keys_per_flush=500 --repeats=1";
  const Json::Value cached = Succeed("--scenario=scans --db=/dev/shm" + flags);
  const double plain = Median(cached, "none", "empty");
  EXPECT_GT(plain, 2);
  EXPECT_LT(Median(cached, "prefix-bloom", "empty"), 0.1);
  EXPECT_LT(Median(cached, "aleph-scan", "empty"), plain / 3);
  EXPECT_LT(Median(cached, "aleph-scan-full", "empty"), 0.1);
  EXPECT_NEAR(Median(cached, "aleph-scan-full", "an owner"),
              Median(cached, "none", "an owner, least"), 0.1);
  EXPECT_LT(Median(cached, "aleph-scan", "filter size"), 6);

  const Json::Value disk = Succeed("--scenario=scans-disk" + flags);
  EXPECT_NEAR(Median(disk, "none", "empty"), plain, 0.5);
  EXPECT_EQ(Figure(disk, "aleph-scan", "empty, time")["clock"], "wall");
  EXPECT_THAT(Refusal("--scenario=scans --workload=path"),
              HasSubstr("Did you mean paths?"));
}

TEST_F(TreeTest, DefaultSizesAreRocksDBsOwn) {
  tree::Recipe recipe;
  recipe.default_sizes = true;
  recipe.keys_per_flush = 500'000;
  recipe.value_bytes = 100;
  const ScratchFolder folder("/dev/shm");
  tree::Tree tree(folder.Path(), recipe);
  const rocksdb::Options used = tree.db().GetOptions();
  const rocksdb::Options defaults;
  EXPECT_EQ(used.write_buffer_size, defaults.write_buffer_size);
  EXPECT_EQ(used.target_file_size_base, defaults.target_file_size_base);
  EXPECT_EQ(used.max_bytes_for_level_base, defaults.max_bytes_for_level_base);
}

TEST_F(TreeTest, MistakesAreNamed) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"--shape=univresal", "Did you mean universal?"},
      {"--num=1000 --keys_per_flush=21", "from 1 to 20"},
      {"--value_size=999999", "Lower --keys_per_flush or --value_size"},
      // 48 memtables of 64 MiB, at 36 bytes an entry plus the value.
      {"--default_sizes --value_size=100", "a --num of at least 236"},
      {"--filters=none", "leaves no filter"},
      {"--cache_size=1", "--cache_size is not a flag"}};
  for (const auto& [flags, advice] : mistakes) {
    EXPECT_THAT(Refusal(std::string("--scenario=tree ") + flags),
                HasSubstr(advice));
  }
}

TEST_F(TreeTest, SettingsAlsoReachDbBench) {
  const Json::Value section = Succeed(
      "--filters=aleph-auto,aleph-budget,ribbon-budget --num=20000 "
      "--reads=100");
  EXPECT_LT(Median(section, "aleph-auto", "filter size"), 9);
  EXPECT_NEAR(Median(section, "aleph-budget", "filter size"), 10, 1);
  EXPECT_NEAR(Median(section, "ribbon-budget", "filter size"), 10, 0.2);
}

}  // namespace
}  // namespace aleph::bench

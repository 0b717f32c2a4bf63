// layout=ribbon: RocksDB's own blocks, which stay filtered without aleph.
// tests/plugin/levels holds it to the promises of rates by level.

#include <cmath>
#include <cstdio>
#include <filesystem>
#include <string>

#include "plugin/policy/block_format.h"
#include "tests/plugin/support/blocks.h"
#include "tests/plugin/support/observers.h"
#include "tests/plugin/support/run_program.h"

namespace aleph::test {
namespace {

std::string RibbonWith(const std::string& options) {
  return "{id=alephfilter;layout=ribbon;" + options + "}";
}

TEST(RibbonLayout, WithOneRateGivesRocksDbsOwnBytes) {
  for (const std::string bits : {"1", "6.5", "10", "23.75"}) {
    for (const int keys : {0, 1, 40, 700, 20'000}) {
      const Policy ours(RibbonWith("bits_per_key=" + bits));
      EXPECT_EQ(ours.Build(keys),
                Policy("ribbonfilter:" + bits + ":-1").Build(keys))
          << bits << " bits, " << keys << " keys";
    }
  }
  FilterPolicyOptions options;
  options.layout = Layout::kRibbon;
  Policy from_cpp(kQuotient);
  from_cpp.policy = NewFilterPolicy(options);
  EXPECT_EQ(from_cpp.Build(5000), Policy("ribbonfilter:10:-1").Build(5000));
}

TEST(RibbonLayout, FlushesGetRibbonToo) {
  for (const char* goal : {"", "auto_rates=true", "budget_bits_per_key=10"}) {
    Policy policy(RibbonWith(goal));
    policy.context.reason = rocks::TableFileCreationReason::kFlush;
    policy.context.level_at_creation = 0;
    EXPECT_EQ(internal::FormatOf(policy.Build(5000)),
              internal::BlockFormat::kRibbon);
  }
}

// Each 128 rows of a block store a whole number of bits per row, so a block of
// 5,000 keys can miss its rate by 1/40. Its settings are Bloom's, whose rate
// falls in steps above 40 bits.
TEST(RibbonLayout, ReachesARateAndStaysUnderMaxRate) {
  for (int step = 0; step <= 10; ++step) {
    const double rate = 0.5 / std::pow(7, step);
    const std::string text = testing::PrintToString(rate);
    for (const int keys : {5000, 5077, 40'000}) {
      const auto rate_of = [keys](const std::string& options) {
        return internal::RateOf(Policy(RibbonWith(options)).Build(keys));
      };
      EXPECT_NEAR(rate_of("rate=" + text) / rate, 0.97, 0.07) << rate;
      EXPECT_LE(rate_of("bits_per_key=1;max_rate=" + text) / rate, 1.03);
      EXPECT_LE(rate_of("budget_bits_per_key=2;max_rate=" + text) / rate, 1.03);
    }
  }
}

// These files have no tree to correct an error. Each is sized by the one
// before.
TEST(RibbonLayout, KeepsABudgetInFilesWithNoLevel) {
  for (const int bits : {2, 10, 28}) {
    const Policy policy(
        RibbonWith("budget_bits_per_key=" + std::to_string(bits)));
    for (const int keys : {3000, 30'000, 300'000}) {
      policy.Build(keys);
      EXPECT_NEAR(8.0 * policy.Build(keys).size() / keys, bits, 0.3) << keys;
    }
  }
}

// Every second key below this is written, each in one of three sorted runs.
constexpr int kTreeKeys = 40'000;

void WriteTree(const std::string& path, const std::string& table,
               const std::string& policy) {
  Database db(OptionsFrom("listeners=alephlistener;memtable_factory=skip_list",
                          table, policy),
              path);
  db.Fill(0, kTreeKeys);
  db.Compact();
  for (const int step : {10, 100}) {
    for (int i = 0; i < kTreeKeys; i += step) Require(db->Put({}, Key(i), ""));
    db.Flush();
  }
  ASSERT_TRUE(Contains(db.Log(), "level=0 layout=ribbon"));
  ASSERT_LT(db.LastLogged(" rate="), 0.003);
}

// scripts/matrix runs this under each release, oldest first, with one folder.
TEST(RibbonLayout, WastesTheSameReadsWithoutThePluginUnderAnyRelease) {
  if (ALEPH_SANITIZED) GTEST_SKIP() << "a sanitizer must be loaded first";
  namespace fs = std::filesystem;
  const MatrixFolder folder("ribbon");
  const auto waste = [](const char* host, const std::string& db,
                        const std::string& policy) {
    return RunProgram({host, "waste", db, std::to_string(kTreeKeys), policy});
  };
  for (const bool partitioned : {false, true}) {
    const std::string db = folder.Own() + (partitioned ? "-parts" : "-full");
    const std::string policy =
        RibbonWith(partitioned ? "budget_bits_per_key=10" : "auto_rates=true");
    WriteTree(db,
              partitioned ? "partition_filters=true;"
                            "index_type=kTwoLevelIndexSearch"
                          : "",
              policy);
    const std::string with = waste(ALEPH_LINKED_HOST, db, policy);
    EXPECT_TRUE(Contains(with, "found 20000 filtered"));
    Require(
        rocks::WriteStringToFile(rocks::Env::Default(), with, db + "/waste"));
  }
  for (const fs::path& db : fs::directory_iterator(folder.All())) {
    std::printf("reading the files of %s\n", db.filename().c_str());
    EXPECT_EQ(waste(ALEPH_HOST, db, "bloomfilter:10"), ReadFile(db / "waste"));
  }
}

}  // namespace
}  // namespace aleph::test

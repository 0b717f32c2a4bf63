// Tests Summarize() against the number of keys added and the measured
// false-positive rate.

#include "core/sealed/block_summary.h"

#include "core/sealed/block_reader.h"
#include "core/sealed/layouts.h"
#include "tests/core/golden.h"

namespace aleph::internal {
namespace {

double RateOf(std::string_view block, uint64_t probes) {
  const BlockReader reader(block);
  return MeasuredRate(
      probes, [&](uint64_t hash) { return reader.MayContainHash(hash); });
}

TEST(LayoutListTest, NamesFindTheirLayouts) {
  EXPECT_EQ(LayoutNamed("quotient"), Layout::kQuotient);
  EXPECT_EQ(LayoutNamed("compact"), Layout::kCompact);
  EXPECT_EQ(LayoutNamed("ribbon"), std::nullopt);
  EXPECT_EQ(LayoutNames(), "quotient, compact");
}

TEST(TrivialSummaryTest, BlocksWithNoLayout) {
  const BlockSummary empty = Summarize(TrivialBlock(BlockKind::kEmpty));
  EXPECT_TRUE(empty.version == 1 && !empty.layout && empty.keys == 0 &&
              empty.rate == 0);
  const BlockSummary failed = Summarize(TrivialBlock(BlockKind::kMatchAll));
  EXPECT_TRUE(failed.version == 1 && !failed.layout && failed.rate == 1);
  const BlockSummary foreign =
      Summarize("some other filter's bytes, all of them");
  EXPECT_TRUE(foreign.version == 0 && !foreign.layout && foreign.rate == 1);
}

TEST(StoredSummaryTest, BlocksOfRelease1) {
  for (const auto& [name, keys] : {std::pair("v1-quotient.block", 3000),
                                   {"v1-quotient-coarse.block", 1000},
                                   {"v1-compact.block", 17'000}}) {
    const std::string block = GoldenBytes(name);
    const BlockSummary summary = Summarize(block);
    EXPECT_NEAR(summary.keys, keys, 0.03 * keys) << name;
    EXPECT_NEAR(summary.rate / RateOf(block, 400'000), 1, 0.08) << name;
  }
  const std::string wide = GoldenBytes("v1-quotient-wide.block");
  EXPECT_NEAR(Summarize(wide).rate / RateOf(wide, 100'000), 1, 0.2);
}

using BlockSummaryTest = LayoutTest;
ALEPH_FOR_BOTH_LAYOUTS(BlockSummaryTest);

TEST_P(BlockSummaryTest, KeysAndRateAreClose) {
  for (const double rate : {0.15, 0.03, kBloom10Rate, 1e-3, 1e-7}) {
    for (const uint64_t keys : {50, 200, 1000, 5000, 9000, 40'000, 300'000}) {
      SCOPED_TRACE(testing::Message() << keys << " keys at " << rate);
      const std::string block =
          BuildBlock(Hashes(keys, keys), rate, GetParam());
      const BlockSummary summary = Summarize(block);
      EXPECT_EQ(summary.layout, GetParam());
      EXPECT_LT(summary.rate, 1);
      EXPECT_NEAR(summary.keys, keys, 0.03 * keys + (keys < 1000 ? 5 : 0));
      if (rate < 1e-3) {
        EXPECT_NEAR(summary.rate, 0.7 * rate,
                    keys < 1000 ? 0.7 * rate : 0.35 * rate);
      } else {
        const auto probes = static_cast<uint64_t>(2000 / rate);
        EXPECT_NEAR(summary.rate / RateOf(block, probes), 1, 0.15);
      }
    }
  }
}

}  // namespace
}  // namespace aleph::internal

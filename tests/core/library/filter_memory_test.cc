// Tests that the memory of aleph::Filter depends only on its false-positive
// rate and its number of distinct keys.

#include <numeric>
#include <random>

#include "tests/core/library/filter_util.h"

namespace aleph::internal {
namespace {

void ExpectWithinGoal(double rate, uint64_t keys) {
  SCOPED_TRACE(rate);
  Filter filter(rate);
  double worst = 0;
  for (uint64_t count = 1; count <= keys; ++count) {
    filter.Insert(HashKey(count << 8));
    if (count >= 100'000) worst = std::max(worst, BitsPerKey(filter, count));
  }
  EXPECT_LE(worst, BitsGoal(rate));
  EXPECT_LE(filter.ExpectedRate(), rate);
  ExpectTrueEstimate(filter);
}

// Slots gain one bit each time the rate halves, so eight steps across one
// halving cover the cases of rounding.
TEST(FilterMemoryTest, FollowsTheRate) {
  for (const double rate : {0.1, 0.01, 0.001, 1e-5}) {
    ExpectWithinGoal(rate, 1'100'000);
  }
  for (int i = 0; i < 8; ++i) {
    ExpectWithinGoal(0.01 * std::exp2(-i / 8.0), 420'000);
  }
}

TEST(FilterMemoryTest, DISABLED_FollowsTheRateToTenMillionKeys) {
  for (const double rate : {0.25, 0.1, 0.01, 0.001, 1e-5}) {
    ExpectWithinGoal(rate, 10'000'000);
  }
  // Rates from 0.25 down to 1e-4, in eight steps for each halving.
  for (int i = 16; i <= 106; ++i) {
    ExpectWithinGoal(std::exp2(-i / 8.0), 700'000);
  }
}

// Repeats come in three orders: the whole key set six times over, each key six
// times in a row, and a few keys far more often than the rest.
TEST(FilterMemoryTest, RepeatsCostACounter) {
  constexpr uint64_t kKeys = 150'000;
  const Filter once = Filled(Filter(0.01), 0, kKeys);
  for (int order = 0; order < 3; ++order) {
    SCOPED_TRACE(order);
    const auto key = [order](uint64_t i) {
      if (order == 1) return Key(i / 6);
      return Key(order == 0 || i < kKeys
                     ? i % kKeys
                     : kKeys / (1 + NthHash(i) % kKeys) - 1);
    };
    Filter filter(0.01);
    for (uint64_t i = 0; i < 6 * kKeys; ++i) filter.Insert(key(i));
    EXPECT_EQ(filter.Count(), 6 * kKeys);
    EXPECT_EQ(filter.Stats().used_slots, once.Stats().used_slots);
    EXPECT_NEAR(filter.ExpectedRate(), once.ExpectedRate(), 1e-7);
    EXPECT_LE(BitsPerKey(filter, kKeys),
              BitsPerKey(once, kKeys) + (order == 2 ? 0.5 : 17.5));
    EXPECT_LE(filter.Save().size(), once.Save().size() + kKeys * 5 / 4);
    for (uint64_t i = 0; i < 6 * kKeys; ++i) ASSERT_TRUE(filter.Remove(key(i)));
    EXPECT_EQ(filter.ExpectedRate(), 0);
    EXPECT_LT(filter.MemoryUsage(), 2500U);
  }
}

TEST(FilterMemoryTest, StaysLevelWhileKeysAreReplacedAtRandom) {
  constexpr uint64_t kKeys = 20'000;
  Filter filter = Filled(Filter(0.01), 0, kKeys);
  std::vector<uint64_t> live(kKeys);
  std::iota(live.begin(), live.end(), 0);
  const size_t before = filter.MemoryUsage();
  std::mt19937_64 random(1);
  for (uint64_t next = kKeys; next < 60 * kKeys; ++next) {
    ASSERT_TRUE(
        filter.Remove(Key(std::exchange(live[random() % kKeys], next))));
    filter.Insert(Key(next));
    ASSERT_LE(filter.MemoryUsage(), before * 103 / 100) << next;
  }
}

// Removes every key, once oldest first and once newest first.
TEST(FilterMemoryTest, FollowsTheKeysDown) {
  constexpr uint64_t kKeys = 900'000;
  for (const bool oldest : {true, false}) {
    Filter filter = Filled(Filter(0.01), 0, kKeys);
    for (uint64_t left = kKeys; left-- > 0;) {
      ASSERT_TRUE(filter.Remove(Key(oldest ? kKeys - 1 - left : left)));
      if (left % 1000 != 999) continue;
      const double longer = std::max(std::log2(100'000.0 / left), 0.0);
      ASSERT_LE(BitsPerKey(filter, left),
                BitsGoal(0.01) + 1.5 + longer + 16'384.0 / left)
          << left;
      ASSERT_LE(filter.ExpectedRate(), 0.01);
    }
    EXPECT_LT(filter.MemoryUsage(), 2500U);
  }
}

TEST(FilterMemoryTest, SteadyTrafficDoesNotGrowIt) {
  for (const int bits : {2, 10}) {
    Filter filter(Options(Regime::kFixedWidth, bits, 8));
    constexpr uint64_t kWindow = 20'000;
    InsertRange(filter, 0, kWindow);
    const size_t before = filter.MemoryUsage();
    for (uint64_t i = 0; i < 20 * kWindow; ++i) {
      filter.Insert(Key(i + kWindow));
      ASSERT_TRUE(filter.Remove(Key(i)));
    }
    EXPECT_LE(filter.MemoryUsage(), before * 5 / 4);
    EXPECT_EQ(LostKeys(filter, 20 * kWindow, 21 * kWindow), 0U);
  }
}

TEST(FilterMemoryTest, ShrinksAfterDeletesAndGrowsAgain) {
  Filter filter(0.01);
  InsertRange(filter, 0, 300'000);
  const size_t before = filter.MemoryUsage();
  RemoveRange(filter, 0, 297'000);
  filter.Shrink();
  EXPECT_LT(filter.MemoryUsage(), before / 30);
  InsertRange(filter, 300'000, 400'000);
  EXPECT_EQ(LostKeys(filter, 297'000, 400'000), 0U);
  EXPECT_LE(AbsentRate(filter), 0.01);
}

}  // namespace
}  // namespace aleph::internal

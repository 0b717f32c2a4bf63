// Tests Filter::Merge() and Filter::CheckedMerge().

#include "tests/core/library/filter_util.h"

namespace aleph::internal {
namespace {

TEST(MergeTest, MergesFiltersOfAnySizes) {
  for (const uint64_t split : {0, 10, 30'000, 59'990}) {
    Filter a(0.01);
    Filter b(Options(Regime::kWidening, 12, 8));
    InsertRange(a, 0, split);
    InsertRange(b, split, 60'000);
    const double rates = a.ExpectedRate() + b.ExpectedRate();
    a.Merge(b);
    EXPECT_EQ(a.Count(), 60'000U);
    EXPECT_EQ(LostKeys(a, 0, 60'000), 0U);
    EXPECT_LE(AbsentRate(a), RateCeiling(rates + 0.0006, 200'000));
    a.Merge(a);
    RemoveRange(a, 0, 60'000);
    EXPECT_EQ(LostKeys(a, 0, 60'000), 0U);
  }
}

TEST(MergeTest, WorkersToldTheTotalHoldTheRateInMemoryOfTheirOwn) {
  for (const uint64_t workers : {64, 400}) {
    const uint64_t total = workers == 64 ? 2'000'000 : 400'000;
    const uint64_t each = total / workers;
    Filter all(0.01, workers == 64 ? total : 0);
    for (uint64_t i = 0; i < workers; ++i) {
      const Filter worker =
          Filled(Filter(0.01, total), i * each, (i + 1) * each);
      // A worker may take one more bit per key for each doubling between its
      // size and the total, and a fixed 2 KB.
      ASSERT_LE(BitsPerKey(worker, each),
                BitsGoal(0.01) + std::log2(workers) + 16'384.0 / each);
      ASSERT_TRUE(all.CheckedMerge(worker));
    }
    EXPECT_EQ(LostKeys(all, 0, total), 0U);
    EXPECT_LE(AbsentRate(all), 0.01);
    EXPECT_LE(BitsPerKey(all, total), BitsGoal(0.01));
    ExpectTrueEstimate(all);
  }
}

TEST(MergeTest, TotalMayBeFiveTimesTooLow) {
  constexpr uint64_t kTold = 120'000;  // Just under an expansion.
  Filter all(0.01, kTold);
  for (uint64_t i = 0; i < 5; ++i) {
    EXPECT_TRUE(all.CheckedMerge(
        Filled(Filter(0.01, kTold), i * kTold, (i + 1) * kTold)));
  }
}

TEST(MergeTest, SaysWhenTheTargetIsPassed) {
  Filter all(0.01);
  bool within = true;
  for (uint64_t i = 0; i < 20; ++i) {
    within =
        all.CheckedMerge(Filled(Filter(0.01), i * 60'000, (i + 1) * 60'000));
    EXPECT_EQ(within, all.ExpectedRate() <= 0.01);
    EXPECT_TRUE(within || i > 10);
  }
  EXPECT_FALSE(within);
  EXPECT_EQ(LostKeys(all, 0, 1'200'000), 0U);
  ExpectTrueEstimate(all);
  EXPECT_TRUE(
      Filter(RegimeOptions()).CheckedMerge(Filled(Filter(0.5), 0, 100'000)));
}

TEST(MergeTest, CountsUpToALimitWithoutGrowing) {
  Filter filter = Filled(Filter(0.01), 0, 2048);
  const uint64_t slots = filter.Stats().slots;
  for (int bits = 11; bits < 62; ++bits) filter.Merge(filter);
  EXPECT_EQ(filter.Stats().slots, slots);
  EXPECT_THROW(filter.Merge(filter), std::length_error);
  EXPECT_EQ(Filter::Load(filter.Save()).Count(), uint64_t{1} << 62);
}

TEST(MergeTest, NoMethodPassesTheLimitOfKeys) {
  for (const bool regime : {false, true}) {
    Filter filter = regime ? Filter(RegimeOptions()) : Filter(1e-6);
    filter.Insert("old");
    for (int bits = 0; bits < 62; ++bits) filter.Merge(filter);
    const std::string saved = filter.Save();
    Filter other(1e-6);
    other.Insert("new");
    const std::string_view key = "new";

    EXPECT_THROW(filter.Insert("old"), std::length_error);
    EXPECT_THROW(filter.Insert(&key, 1), std::length_error);
    EXPECT_THROW(filter.InsertIfAbsent(key), std::length_error);
    EXPECT_THROW(filter.Merge(other), std::length_error);
    EXPECT_THROW(filter.Union(other), std::length_error);
    EXPECT_EQ(filter.Save(), saved);

    EXPECT_TRUE(filter.Rejuvenate("old"));
    EXPECT_TRUE(filter.Remove("old"));
    filter.Insert(key);
    EXPECT_FALSE(filter.InsertIfAbsent("old"));
    const Filter loaded = Filter::Load(filter.Save());
    EXPECT_EQ(loaded.Count(), uint64_t{1} << 62);
    EXPECT_TRUE(loaded.MayContain("old") && loaded.MayContain(key));
  }
}

// Releases 1.0 and 1.1 could save such a filter.
TEST(MergeTest, AFilterSavedPastTheLimitLoadsButTakesNoMore) {
  CountingFilter past(0.01);
  past.AddPrefix(MakePrefix(Hash("key"), 20), CountingFilter::kMaxCount + 5);
  Filter loaded = Filter::Load(SaveFilter(past));
  EXPECT_EQ(loaded.Count(), CountingFilter::kMaxCount + 5);
  EXPECT_TRUE(loaded.MayContain("key"));
  EXPECT_THROW(loaded.Insert("key"), std::length_error);
  EXPECT_THROW(loaded.Merge(loaded), std::length_error);
  EXPECT_TRUE(loaded.Remove("key"));
  EXPECT_EQ(Filter::Load(loaded.Save()).Count(), CountingFilter::kMaxCount + 4);
}

}  // namespace
}  // namespace aleph::internal

// Tests Filter::InsertIfAbsent(), Filter::Union() and HashKey.

#include <stdexcept>

#include "tests/core/library/filter_util.h"

namespace aleph::internal {
namespace {

// Three kinds of filter: one with a target rate, one whose newer fingerprints
// are shorter than its older ones, and one whose old fingerprints run out of
// bits.
std::vector<Filter> EmptyFilters() {
  RegimeOptions predictive = Options(Regime::kPredictive, 6, 8);
  predictive.expected_keys = 30'000;
  std::vector<Filter> filters;
  filters.emplace_back(0.1);
  filters.emplace_back(predictive);
  filters.emplace_back(Options(Regime::kFixedWidth, 3, 8));
  return filters;
}

TEST(DedupTest, InsertsExactlyWhenNothingMatches) {
  for (Filter& filter : EmptyFilters()) {
    uint64_t inserted = 0;
    for (uint64_t i = 0; i < 300'000; ++i) {
      const std::string key = Key(i % 2 == 0 ? i : NthHash(i) % i / 2 * 2);
      const bool absent = !filter.MayContain(key);
      ASSERT_FALSE(absent && i % 2 == 1) << i;
      ASSERT_EQ(filter.InsertIfAbsent(key), absent) << i;
      inserted += absent ? 1 : 0;
    }
    EXPECT_EQ(filter.Count(), inserted);
  }
}

TEST(DedupTest, UnionCountsSharedKeysOnce) {
  constexpr uint64_t kKeys = 600'000;
  // The keys in both filters are the newest of one, and the oldest of the
  // other.
  const Filter early = Filled(Filter(0.01), 0, kKeys * 3 / 4);
  const Filter late = Filled(Filter(0.01), kKeys / 4, kKeys);
  for (const bool early_first : {true, false}) {
    Filter both = Filter::Load((early_first ? early : late).Save());
    for (int round = 0; round < 2; ++round) {
      EXPECT_TRUE(both.Union(early_first ? late : early));
      EXPECT_TRUE(both.Union(both));
      EXPECT_NEAR(both.Count(), kKeys, 0.01 * kKeys);
      EXPECT_LE(BitsPerKey(both, kKeys), BitsGoal(0.01));
    }
    EXPECT_EQ(LostKeys(both, 0, kKeys), 0U);
    ExpectTrueEstimate(both);
  }
}

TEST(DedupTest, UnionOfAnyKindsLosesNoKey) {
  for (size_t kind = 0; kind < 3; ++kind) {
    for (Filter& filter : EmptyFilters()) {
      InsertRange(filter, 0, 20'000);
      filter.Union(Filled(std::move(EmptyFilters()[kind]), 10'000, 40'000));
      EXPECT_EQ(LostKeys(filter, 0, 40'000), 0U);
    }
  }
}

TEST(DedupTest, DeletesAreRefusedWhereverItsKeysGo) {
  std::vector<Filter> filters = EmptyFilters();
  filters[0].InsertIfAbsent(Key(0));
  filters[1].Union(Filled(Filter(0.01), 0, 1));
  filters[2].Merge(filters[0]);
  filters.push_back(Filter::Load(filters[0].Save()));
  for (Filter& filter : filters) {
    filter.Shrink();
    EXPECT_THROW(filter.Remove(Key(0)), std::logic_error);
    EXPECT_THROW(filter.Rejuvenate(Key(0)), std::logic_error);
    EXPECT_TRUE(filter.MayContain(Key(0)));
  }
}

TEST(DedupTest, HashKeysHoldTheRateHoweverWeak) {
  for (const int shift : {0, 20, 46}) {
    Filter filter(0.01);
    for (uint64_t i = 0; i < 100'000; ++i) filter.Insert(HashKey(i << shift));
    const std::string bytes = filter.Seal(0.005);
    const SealedFilter sealed(bytes);
    uint64_t matched = 0;
    for (uint64_t i = 0; i < 100'000; ++i) {
      ASSERT_TRUE(sealed.MayContain(HashKey(i << shift)));
      matched += filter.MayContain(HashKey((i + 100'000) << shift)) ? 1 : 0;
    }
    EXPECT_LE(matched, 1000U);
    EXPECT_TRUE(filter.Remove(HashKey(0)));
  }
  EXPECT_EQ(std::string_view(HashKey(0x6867666564636261)), "abcdefgh");
}

}  // namespace
}  // namespace aleph::internal

// Tests Filter::Seal().

#include "tests/core/library/filter_util.h"

namespace aleph::internal {
namespace {

using SealTest = LayoutTest;
ALEPH_FOR_BOTH_LAYOUTS(SealTest);

TEST_P(SealTest, KeepsEveryKeyAtAboutTheRateAsked) {
  for (const uint64_t count : {0, 1, 1000, 400'000}) {
    Filter filter(0.01);
    InsertRange(filter, 0, count);
    for (uint64_t i = 0; i < count / 100; ++i) filter.Insert(Key(0));
    for (const double rate : {0.1, 0.01, 1e-6}) {
      const std::string bytes = filter.Seal(rate, GetParam());
      const SealedFilter sealed(bytes);
      EXPECT_TRUE(sealed.Recognised());
      EXPECT_EQ(LostKeys(sealed, 0, count), 0U);
      EXPECT_LE(AbsentRate(sealed),
                RateCeiling(1.05 * std::max(rate, filter.ExpectedRate()) +
                                filter.ExpectedRate(),
                            200'000))
          << count << " keys at " << rate;
      EXPECT_LE(bytes.size(), filter.MemoryUsage());
    }
  }
  EXPECT_FALSE(SealedFilter("not a filter").Recognised());
}

// Expects the sealed filter to keep every key, to stay under the rate that
// <aleph/filter.h> documents, and to take at most `most_bits` bits per key.
void ExpectSealsWell(const Filter& filter, uint64_t keys, double rate,
                     Layout layout, double most_bits) {
  constexpr uint64_t kProbes = 30'000;
  SCOPED_TRACE(keys);
  const std::string bytes = filter.Seal(rate, layout);
  const SealedFilter sealed(bytes);
  const double bound =
      filter.ExpectedRate() + std::max(rate, filter.ExpectedRate());
  EXPECT_EQ(LostKeys(sealed, 0, keys), 0U);
  EXPECT_LE(AbsentRate(sealed, kProbes),
            RateCeiling(bound, kProbes) + 2.0 / kProbes);
  EXPECT_LE(8.0 * bytes.size(), most_bits * keys + 2048);
}

TEST_P(SealTest, FollowsTheKeysAndNotTheTable) {
  for (const uint64_t keys : {1, 30, 1000, 30'000}) {
    const Filter small = Filled(Filter(0.01), 0, keys);
    for (const uint64_t hint : {100'000'000, 1'000'000'000}) {
      Filter large(0.01, hint);
      if (hint == 100'000'000) {
        while (large.Stats().slots < 1 << 23) large.Expand();
      }
      large.Merge(small);
      ExpectSealsWell(large, keys, 0.001, GetParam(), 13);
    }
  }
}

// The three filters have hash prefixes of one length, of a few lengths, and of
// many lengths including void ones.
TEST_P(SealTest, HoldsItsBoundAtEverySize) {
  std::vector<Filter> filters;
  filters.emplace_back(0.01);
  filters.emplace_back(Options(Regime::kFixedWidth, 10, 2048));
  filters.emplace_back(Options(Regime::kFixedWidth, 6, 8));
  for (Filter& filter : filters) {
    const uint64_t last = &filter == filters.data() ? 500'000 : 70'000;
    for (uint64_t keys = 100; keys < last;
         keys += keys < 25'000 || keys > 45'000 ? keys / 3 : 900) {
      InsertRange(filter, filter.Count(), keys);
      ExpectSealsWell(filter, keys, 0.001, GetParam(), 24);
    }
  }
}

TEST(Seal, RefusesTheLayoutThatOnlySstFilesHave) {
  EXPECT_THROW(Filled(Filter(0.01), 0, 500).Seal(0.01, Layout::kRibbon),
               std::invalid_argument);
}

TEST_P(SealTest, AnyFlippedBitFailsVerification) {
  std::string bytes = Filled(Filter(0.01), 0, 500).Seal(0.01, GetParam());
  EXPECT_EQ(SealedFilter(bytes).Verify(), Integrity::kIntact);
  for (size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    const auto flip = static_cast<char>(1 << bit % 8);
    bytes[bit / 8] ^= flip;
    ASSERT_EQ(SealedFilter(bytes).Verify(), Integrity::kDamaged) << bit;
    bytes[bit / 8] ^= flip;
  }
}

}  // namespace
}  // namespace aleph::internal

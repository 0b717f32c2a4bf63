// Tests aleph::Filter through its public header.

#include "aleph/filter.h"

#include <array>
#include <functional>
#include <limits>

#include "tests/core/library/filter_util.h"

namespace aleph::internal {
namespace {

TEST(FilterTest, HoldsItsRateAndMemoryAtEverySize) {
  Filter filter(0.01);
  EXPECT_EQ(AbsentRate(filter, 1000), 0);
  EXPECT_LT(filter.MemoryUsage(), 2500U);
  constexpr uint64_t kKeys = 1'400'000;
  for (uint64_t count = 1, check = 1; count <= kKeys; ++count) {
    filter.Insert(Key(count));
    if (count >= 100'000 && count % 64 == 0) {
      ASSERT_LE(filter.MemoryUsage(), 3 * count) << count;
    }
    if (count < check) continue;
    check = 3 * count;
    const double expected = filter.ExpectedRate();
    EXPECT_LE(expected, 0.01);
    EXPECT_NEAR(AbsentRate(filter), expected,
                RateCeiling(expected, 200'000) - expected + 1e-5);
  }
  EXPECT_EQ(filter.Count(), kKeys);
  EXPECT_EQ(LostKeys(filter, 1, kKeys + 1), 0U);
}

TEST(FilterTest, HoldsOtherRates) {
  for (const double rate : {0.5, 0.005, 1e-4, 1e-6, 1e-9}) {
    Filter filter(rate);
    InsertRange(filter, 0, 50'000);
    EXPECT_EQ(LostKeys(filter, 0, 50'000), 0U);
    EXPECT_LE(filter.ExpectedRate(), rate);
    EXPECT_LE(AbsentRate(filter), RateCeiling(rate, 200'000));
  }
}

TEST(FilterTest, ExpectedKeysIsOnlyAHint) {
  Filter hinted(0.01, 500'000);
  EXPECT_EQ(hinted.MemoryUsage(), Filter(0.01).MemoryUsage());
  Filter plain(0.01);
  InsertRange(hinted, 0, 1'000'000);
  InsertRange(plain, 0, 1'000'000);
  EXPECT_EQ(LostKeys(hinted, 0, 1'000'000), 0U);
  EXPECT_LT(hinted.ExpectedRate(), plain.ExpectedRate() / 2);
  EXPECT_LT(Filter(0.01, UINT64_MAX).MemoryUsage(), 2500U);
}

TEST(FilterTest, BatchesAgreeWithSingleCalls) {
  std::vector<std::string> keys;
  while (keys.size() < 20'001) keys.push_back(Key(keys.size()));
  const std::vector<std::string_view> views(keys.begin(), keys.end());
  ForEachKernel([&] {
    Filter batched(0.01);
    Filter single(0.01);
    batched.Insert(views.data(), 10'007);
    InsertRange(single, 0, 10'007);
    EXPECT_TRUE(batched.Save() == single.Save());
    std::array<bool, 20'001> results{};
    batched.MayContain(views.data(), views.size(), results.data());
    for (size_t i = 0; i < keys.size(); ++i) {
      ASSERT_EQ(results[i], single.MayContain(keys[i]));
    }
  });
}

TEST(FilterTest, BadOptionIsNamed) {
  const auto error_of = [](const std::function<void(RegimeOptions&)>& change) {
    try {
      RegimeOptions options;
      change(options);
      const Filter filter(options);
    } catch (const std::invalid_argument& error) {
      return std::string(error.what());
    }
    return std::string("no error");
  };
  EXPECT_EQ(error_of([](auto& o) { o.fingerprint_bits = 0; }),
            "aleph: fingerprint_bits is 0, and must be from 1 to 48");
  EXPECT_EQ(error_of([](auto& o) { o.initial_slots = 100; }),
            "aleph: initial_slots is 100, and must be a power of two");
  EXPECT_EQ(error_of([](auto& o) { o.expansion_threshold = 1.5; }),
            "aleph: expansion_threshold is 1.5, and must be from 0.05 to 1");
  EXPECT_EQ(error_of([](auto& o) { o.reserved_bits = -1; }),
            "aleph: reserved_bits is -1, and must be from 0 to 32");
  for (const double rate : {0.0, -1.0, 1.0, std::nan("")}) {
    EXPECT_THROW(Filter{rate}, std::invalid_argument);
    EXPECT_THROW(Filter(0.01).Seal(rate), std::invalid_argument);
  }
}

TEST(FilterTest, RegimesGiveTheirFingerprintLengths) {
  const auto lengths = [](Regime regime, bool corrected) {
    RegimeOptions options = Options(regime, 8, 256);
    options.reserved_bits = 2;
    options.expected_keys = 200'000;
    options.corrected = corrected;
    Filter filter(options);
    std::vector<int> bits;
    for (; bits.size() < 13; filter.Expand()) {
      bits.push_back(filter.Stats().fingerprint_bits);
    }
    return bits;
  };
  using Bits = std::vector<int>;
  EXPECT_EQ(lengths(Regime::kSacrifice, true),
            (Bits{10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, 0, 0}));
  EXPECT_EQ(lengths(Regime::kFixedWidth, true), Bits(13, 8));
  EXPECT_EQ(lengths(Regime::kWidening, false),
            (Bits{8, 10, 12, 12, 13, 14, 14, 14, 15, 15, 15, 16, 16}));
  EXPECT_EQ(lengths(Regime::kWidening, true)[0], 9);
  EXPECT_EQ(lengths(Regime::kPredictive, false),
            (Bits{16, 14, 14, 14, 14, 12, 12, 10, 8, 8, 8, 10, 12}));
  EXPECT_EQ(lengths(Regime::kPredictive, true)[10], 9);
}

TEST(FilterTest, AllVoidTableStaysLinearInItsKeys) {
  Filter filter(Options(Regime::kSacrifice, 1, 8));
  InsertRange(filter, 0, 100'000);
  EXPECT_EQ(LostKeys(filter, 0, 100'000), 0U);
  EXPECT_LE(filter.Stats().slots, 600'000U);
  EXPECT_LT(filter.MemoryUsage(), 50U * 100'000);
  RemoveRange(filter, 0, 100'000);
  EXPECT_EQ(filter.Count(), 0U);
}

TEST(FilterTest, FingerprintsStopGrowingWhenTheHashRunsOut) {
  Filter filter(Options(Regime::kWidening, 48, 256));
  InsertRange(filter, 0, 60'000);
  EXPECT_EQ(filter.Stats().slots, 1U << 17);
  EXPECT_EQ(filter.Stats().fingerprint_bits, 63 - 17);
  EXPECT_EQ(LostKeys(filter, 0, 60'000), 0U);
  RemoveRange(filter, 0, 60'000);
  EXPECT_EQ(LostKeys(filter, 0, 60'000), 60'000U);
}

TEST(FilterTest, CountsAnyNumberOfCopiesAndKeepsItsRate) {
  Filter filter(0.01);
  for (int i = 0; i < 100'000; ++i) filter.Insert("popular");
  InsertRange(filter, 0, 50'000);
  EXPECT_LE(AbsentRate(filter), 0.01);
  EXPECT_LT(filter.MemoryUsage(), 3U * 150'000);
  for (int i = 0; i < 100'000; ++i) {
    ASSERT_TRUE(filter.MayContain("popular"));
    ASSERT_TRUE(filter.Remove("popular"));
  }
  EXPECT_FALSE(filter.MayContain("popular"));
  EXPECT_FALSE(filter.Remove("popular"));
  EXPECT_EQ(LostKeys(filter, 0, 50'000), 0U);
}

TEST(FilterTest, CopiesOfADeletedVoidEntryGoBeforeTheNextExpansion) {
  Filter filter(Options(Regime::kFixedWidth, 2, 8));
  InsertRange(filter, 0, 20'000);
  EXPECT_GT(filter.Stats().void_slots, 10'000U);
  RemoveRange(filter, 0, 20'000);
  filter.Expand();
  EXPECT_EQ(filter.Stats().used_slots, 0U);
  EXPECT_EQ(AbsentRate(filter), 0);
}

// The zero slots of void entries remain for a while after the deletes, and must
// not cause matches.
TEST(FilterTest, DeletedVoidKeysMatchNothing) {
  for (const int bits : {1, 4}) {
    Filter filter =
        Filled(Filter(Options(Regime::kFixedWidth, bits, 256)), 0, 200);
    for (int i = 0; i < 14; ++i) filter.Expand();
    filter.Insert("last");
    for (uint64_t i = 0; i < 200; ++i) {
      ASSERT_TRUE(filter.Remove(Key(i)));
      if (i == 100) ExpectTrueEstimate(filter);
    }
    EXPECT_LT(filter.ExpectedRate(), 1e-6);
    EXPECT_EQ(AbsentRate(filter), 0);
    const std::string bytes = filter.Seal(0.001);
    EXPECT_LT(bytes.size(), 200U);
    EXPECT_TRUE(SealedFilter(bytes).MayContain("last"));
  }
}

TEST(FilterTest, RejuvenationLowersTheRate) {
  Filter filter(Options(Regime::kFixedWidth, 5, 8));
  InsertRange(filter, 0, 50'000);
  const double before = AbsentRate(filter);
  for (uint64_t i = 0; i < 50'000; ++i) ASSERT_TRUE(filter.Rejuvenate(Key(i)));
  EXPECT_EQ(filter.Count(), 50'000U);
  EXPECT_EQ(LostKeys(filter, 0, 50'000), 0U);
  EXPECT_LT(AbsentRate(filter), before / 3);
  EXPECT_FALSE(Filter(0.01).Rejuvenate("absent"));
}

}  // namespace
}  // namespace aleph::internal

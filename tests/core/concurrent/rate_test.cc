// Tests that the memtable's filter stays under its false-positive rate for
// every set of keys, at every size. Sampling would need far too many queries to
// show that, so the rate is computed from the stored entries.

#include <cmath>

#include "core/concurrent/concurrent_filter.h"
#include "tests/core/test_util.h"

namespace aleph::internal {
namespace {

// The fraction of all hashes that match. Entries that overlap count twice, so
// this is an upper bound.
double StoredRate(const ConcurrentFilter& filter) {
  double rate = 0;
  SharedTable::Entries prefixes;
  // A hash prefix matches 2 * Marker(prefix) of the 2^64 hashes.
  const auto fraction = [](uint64_t prefix) {
    return static_cast<double>(Marker(prefix)) * 0x1p-63;
  };
  VisitPockets(filter.table(), [&](uint64_t range, const auto& pocket) {
    if (SharedStore::Crowded(pocket)) rate += fraction(range);
    const size_t count = filter.table().ReadPrefixes(range, prefixes.data());
    for (size_t i = 0; i < count; ++i) rate += fraction(prefixes[i]);
  });
  return rate;
}

// The rate never falls as keys are added (the first test checks that), so a
// rate that holds at `keys` has held at every smaller size.
void CheckRate(double rate, uint64_t keys, uint64_t seeds) {
  for (uint64_t seed = 0; seed < Seeds(seeds); ++seed) {
    ConcurrentFilter filter(rate, &Heap());
    for (uint64_t i = 0; i < keys; ++i) filter.Insert(NthHash(i, seed));
    ASSERT_LE(StoredRate(filter), rate) << keys << " keys, seed " << seed;
  }
}

TEST(ConcurrentRateTest, TheStoredRateOnlyRisesAndIsWhatQueriesMeet) {
  ConcurrentFilter filter(0.01, &Heap());
  double rate = 0;
  for (const uint64_t hash : Hashes(4000)) {
    const bool added = filter.Insert(hash);
    const double before = std::exchange(rate, StoredRate(filter));
    ASSERT_TRUE(added ? rate > before : rate == before);
  }
  const auto measured = [&] {
    return MeasuredRate(2'000'000,
                        [&](auto h) { return filter.MayContain(h); });
  };
  EXPECT_NEAR(measured(), rate, 0.1 * rate);

  for (const uint64_t hash : CollidingHashes(20'000, 20)) filter.Insert(hash);
  for (const uint64_t hash : CollidingHashes(1000, 9)) filter.Insert(hash);
  EXPECT_GT(StoredRate(filter), 0.01) << "a pocket should be crowded";
  EXPECT_NEAR(measured(), StoredRate(filter), 0.1 * StoredRate(filter));
}

TEST(ConcurrentRateTest, HoldsForThousandsOfKeySets) {
  CheckRate(0.01, 12'000, 2000);
  CheckRate(0.001, 12'000, 1000);
}

// The rates include the lowest with 2-byte slots (0.00524), and the lowest at
// which those have the maximum load (0.00873). A filter depends on its rate
// only through its Shape, so rates with the same Shape give the same entries,
// and the lowest of them is the strictest check.
TEST(ConcurrentRateTest, HoldsForEveryShape) {
  Shape checked{};
  for (const double rate :
       {Shape::kMinRate, 1e-5, 0.00523, 0.00524, 0.00873, Shape::kMaxRate}) {
    const Shape shape = Shape::For(rate);
    if (shape.width == checked.width && shape.load == checked.load) continue;
    checked = shape;
    CheckRate(rate, 50'000, 20);
    CheckRate(rate, 1'000'000, 1);
  }
}

// A test cannot insert 8 billion keys, so extrapolate to 27 expansions from the
// rise in rate between the 9th and the 14th.
TEST(ConcurrentRateTest, RisesSlowlyEnoughForEightBillionKeys) {
  constexpr double kRate = 0.00524;
  ConcurrentFilter filter(kRate, &Heap());
  uint64_t keys = 0;
  const auto rate_after = [&](int expansions) {
    while (filter.Expansions() <= expansions) filter.Insert(NthHash(keys++));
    return StoredRate(filter);
  };
  const double at_9 = rate_after(9);
  const double at_14 = rate_after(14);
  EXPECT_GE(keys << (27 - 14), 8'000'000'000U);
  EXPECT_LE(at_14 + (at_14 - at_9) / 5 * (27 - 14), kRate);
}

TEST(ConcurrentRateTest, ChanceCannotCrowdAPocket) {
  // The probability that the fullest pockets overflow, from the Poisson
  // distribution. The mean is raised by 2% because the filter only estimates
  // its number of entries.
  const double mean = 1.02 * 2 * Shape::kMaxLoad;
  double term = std::exp(-mean);
  double tail = 0;
  for (size_t size = 1; size < 1000; ++size) {
    term *= mean / static_cast<double>(size);
    if (size > SharedStore::kMaxEntries) tail += term;
  }
  EXPECT_LT(tail, 1e-18);

  // Check that pockets are in fact split before their expected size passes that
  // mean.
  ConcurrentFilter filter(0.01, &Heap());
  for (uint64_t keys = 1; keys < 1'000'000; ++keys) {
    filter.Insert(NthHash(keys));
    const auto fullest = static_cast<double>(keys >> filter.table().Depth());
    ASSERT_LE(fullest, keys < 20'000 ? 1.13 * mean : mean) << keys;
  }
}

TEST(ConcurrentRateTest, DISABLED_HoldsForManyLargeKeySets) {
  CheckRate(0.001, 50'000, 2000);
  CheckRate(1e-5, 3'000'000, 20);
  CheckRate(0.01, 50'000'000, 1);
}

}  // namespace
}  // namespace aleph::internal

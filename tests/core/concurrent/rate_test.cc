// The memtable's filter keeps its rate for every set of keys, at every size.
// Sampling would need far too many queries to show that, so the rate is worked
// out from the stored entries.

#include <cmath>

#include "core/concurrent/concurrent_filter.h"
#include "tests/core/test_util.h"

namespace aleph::internal {
namespace {

// The share of all hashes that match. Entries that overlap count twice.
double StoredRate(const ConcurrentFilter& filter) {
  double rate = 0;
  SharedTable::Entries prefixes;
  // A prefix matches twice as many hashes as its marker's value.
  const auto share = [](uint64_t prefix) {
    return static_cast<double>(Marker(prefix)) * 0x1p-63;
  };
  VisitPockets(filter.table(), [&](uint64_t range, const auto& pocket) {
    if (SharedStore::Crowded(pocket)) rate += share(range);
    const size_t count = filter.table().ReadPrefixes(range, prefixes.data());
    for (size_t i = 0; i < count; ++i) rate += share(prefixes[i]);
  });
  return rate;
}

// Nothing lowers the rate (see the first test), so one that holds at `keys`
// has held at every smaller size.
void CheckRate(double rate, uint64_t keys, uint64_t seeds) {
  for (uint64_t seed = 0; seed < seeds; ++seed) {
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

// Among them, the lowest rate for 2-byte slots and the lowest for full pockets.
TEST(ConcurrentRateTest, HoldsForEveryShape) {
  for (const double rate :
       {Shape::kMaxRate, 0.00873, 0.00524, 0.00523, 1e-5, Shape::kMinRate}) {
    CheckRate(rate, 50'000, 20);
    CheckRate(rate, 1'000'000, 1);
  }
}

// What cannot be filled in a test follows from the rise in each expansion.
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
  // The tail of the Poisson distribution for the fullest pockets, with 2% for
  // the filter's rough count of its entries.
  const double mean = 1.02 * 2 * Shape::kMaxLoad;
  double term = std::exp(-mean);
  double tail = 0;
  for (size_t size = 1; size < 1000; ++size) {
    term *= mean / static_cast<double>(size);
    if (size > SharedStore::kMaxEntries) tail += term;
  }
  EXPECT_LT(tail, 1e-18);

  // No pocket waits longer for its split than that mean supposes.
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

// Tests the study's baseline filters, since a comparison with a broken baseline
// would be unfair.

#include <gtest/gtest.h>

#include "benchmarks/study/baselines/ageing.h"
#include "benchmarks/study/baselines/chained_filter.h"
#include "benchmarks/study/baselines/cuckoo.h"
#include "benchmarks/study/baselines/hyperloglog.h"
#include "benchmarks/study/experiments.h"

namespace aleph::study {
namespace {

TEST(ChainedFilter, KeepsEveryKeyAsItsChainGrows) {
  ChainedFilter filter(/*address_bits=*/4, /*fingerprint_bits=*/2, 0.8);
  const Keys keys = {measure::kPresent, 0, 20'000};
  keys.InsertInto(filter);
  EXPECT_EQ(keys.MissedBy(filter), 0);
  EXPECT_GT(Absent(1000).MeanProbesIn(filter), 2);
  EXPECT_GT(Absent(1000).MissedBy(filter), 100);
}

TEST(CuckooFilter, KeepsEveryKeyAtHighLoadAndReportsOverflow) {
  CuckooFilter filter(256);
  const Keys keys = {measure::kPresent, 0, 900};
  keys.InsertInto(filter);
  EXPECT_EQ(keys.MissedBy(filter), 0);
  EXPECT_THROW(Absent(200).InsertInto(filter), std::length_error);
}

template <typename F>
void ExpectForgetsOnTime(F filter, int window) {
  // Enough rounds for ForwardDecayFilter to rescale its counters.
  for (uint64_t round = 0; round < 30; ++round) {
    const Keys keys = {round, 0, 1};
    keys.InsertInto(filter);
    for (int age = 0; age <= window; ++age) {
      ASSERT_EQ(keys.MissedBy(filter), 0) << round << " at age " << age;
      filter.Tick();
    }
    ASSERT_EQ(keys.MissedBy(filter), 1) << round;
  }
}

TEST(AgeingFilters, ForgetAKeyJustAfterItsWindow) {
  constexpr BloomShape kShape = {4096, 4};
  constexpr int kWindow = 7;
  ExpectForgetsOnTime(LazyDecayFilter(kShape, 0.5, kWindow), kWindow);
  ExpectForgetsOnTime(ForwardDecayFilter(kShape, 0.5, kWindow), kWindow);
  ExpectForgetsOnTime(BucketedBloom(kShape, kWindow), kWindow);
}

TEST(HyperLogLog, CountsTheUnionOfOverlappingSets) {
  for (const uint64_t count : {300, 90'000}) {
    HyperLogLog first;
    HyperLogLog second;
    Keys{measure::kPresent, 0, 2 * count / 3}.InsertInto(first);
    Keys{measure::kPresent, count / 3, count}.InsertInto(second);
    first.Merge(second);
    EXPECT_NEAR(first.Estimate() / count, 1, 4 * HyperLogLog::StandardError());
  }
}

}  // namespace
}  // namespace aleph::study

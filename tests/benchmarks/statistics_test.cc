// Tests the confidence intervals, against a worked example and by simulation.

#include "benchmarks/support/statistics.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace aleph::measure {
namespace {

TEST(Median, OfOddAndEvenCounts) {
  EXPECT_EQ(Median({9, 1, 2}), 2);
  EXPECT_EQ(Median({4, 1, 100, 2}), 3);
}

// The logarithms are 0.1, 0.2 and 0.3, with a standard error of 0.1 / sqrt(3).
// Student's t for 2 degrees of freedom and 99% is 9.925.
TEST(PairedRatio, MatchesAnIntervalWorkedByHand) {
  const auto ratio = PairedRatio(
      {std::exp(0.1), 5 * std::exp(0.2), 9 * std::exp(0.3)}, {1, 5, 9});
  EXPECT_NEAR(std::log(ratio->value), 0.2, 1e-9);
  EXPECT_NEAR(std::log(ratio->high), 0.2 + 0.573, 1e-3);
  EXPECT_NEAR(std::log(ratio->low), 0.2 - 0.573, 1e-3);
  EXPECT_EQ(ratio->difference, Difference::kNoise);
}

TEST(PairedRatio, SaysWhenItCannotTell) {
  EXPECT_FALSE(PairedRatio({}, {}));
  EXPECT_FALSE(PairedRatio({1, 0}, {0, 1}));
  EXPECT_EQ(PairedRatio({3}, {1, 2})->difference, Difference::kUntested);
  EXPECT_EQ(PairedRatio({1.01, 1.01}, {1, 1})->difference, Difference::kNoise);
  EXPECT_EQ(PairedRatio({1.03, 1.03}, {1, 1})->difference, Difference::kClear);
}

struct Verdicts {
  int called_different = 0;
  int contained_truth = 0;
};

// Simulates 1,000 comparisons on a machine whose load varies by 40%. Each
// timing also has its own `jitter`, and one in 25 takes three times as long.
Verdicts Simulate(size_t pairs, double jitter, double slowdown) {
  std::mt19937_64 random(pairs);
  std::lognormal_distribution<double> load(0, 0.4);
  std::lognormal_distribution<double> own(0, jitter);
  const auto noise = [&] { return own(random) * (random() % 25 == 0 ? 3 : 1); };
  Verdicts verdicts;
  for (int trial = 0; trial < 1000; ++trial) {
    Samples ours;
    Samples peer;
    while (ours.size() < pairs) {
      const double now = load(random);
      ours.push_back(now * noise() * slowdown);
      peer.push_back(now * noise());
    }
    const Ratio ratio = *PairedRatio(ours, peer);
    verdicts.called_different += ratio.difference == Difference::kClear ? 1 : 0;
    verdicts.contained_truth +=
        ratio.low <= slowdown && slowdown <= ratio.high ? 1 : 0;
  }
  return verdicts;
}

TEST(PairedRatio, HoldsTheTruthAndSeldomCallsEqualsDifferent) {
  for (const size_t pairs : {2, 3, 5, 6, 7, 12, 30, 200}) {
    const Verdicts equal = Simulate(pairs, 0.1, 1);
    EXPECT_LE(equal.called_different, 20) << pairs;
    EXPECT_GE(equal.contained_truth, 980) << pairs;
  }
}

TEST(PairedRatio, CallsASlowdownOfFivePercent) {
  EXPECT_GE(Simulate(200, 0.05, 1.05).called_different, 990);
  EXPECT_GE(Simulate(20, 0.01, 1.05).called_different, 950);
}

TEST(FractionRatio, HoldsTheTruth) {
  constexpr int kTrials = 100'000;
  std::mt19937_64 random(1);
  std::binomial_distribution<int> ours(kTrials, 0.0005);
  std::binomial_distribution<int> peer(kTrials, 0.001);
  int covered = 0;
  for (int i = 0; i < 1000; ++i) {
    const Ratio ratio = *FractionRatio(1.0 * ours(random) / kTrials,
                                       1.0 * peer(random) / kTrials, kTrials);
    covered += ratio.low <= 0.5 && 0.5 <= ratio.high ? 1 : 0;
  }
  EXPECT_NEAR(covered, 990, 9);
  EXPECT_EQ(FractionRatio(0, 0.01, kTrials)->difference, Difference::kClear);
  EXPECT_EQ(FractionRatio(0.0099, 0.01, kTrials)->difference,
            Difference::kNoise);
  EXPECT_FALSE(FractionRatio(0.01, 0, kTrials));
}

}  // namespace
}  // namespace aleph::measure

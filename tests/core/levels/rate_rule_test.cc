// The two promises of rates by level, on simulated trees of up to ten billion
// keys: `auto` wastes at most 1.05 times Bloom's reads, and a budget is kept to
// within 0.3 bits per key.

#include "core/levels/rate_rule.h"

#include <gtest/gtest.h>

#include <cstdio>
#include <numeric>

#include "tests/core/levels/simulated_tree.h"
#include "tests/core/test_util.h"

namespace aleph::internal {
namespace {

constexpr RateGoal kAuto = {RateGoal::Kind::kWaste, kBloom10Rate};
constexpr RateGoal kBudget = {RateGoal::Kind::kBudget, 10};

struct Window {
  double waste_to_bloom;
  double bits_per_key;
};

// The means over the next 48 flushes, against Bloom in the same files. If
// `reopen_every` is not 0, `*flushes` counts the flushes across calls, and the
// tree is reopened at each multiple.
Window NextWindow(SimulatedTree& tree, int reopen_every = 0,
                  int* flushes = nullptr) {
  SimulatedTree::Moment sum;
  for (int i = 0; i < 48; ++i) {
    if (reopen_every != 0 && ++*flushes % reopen_every == 0) tree.Reopen();
    tree.Flush();
    const SimulatedTree::Moment moment = tree.Measure();
    sum.filters += moment.filters;
    sum.waste += moment.waste;
    sum.bits_per_key += moment.bits_per_key / 48;
  }
  return {sum.waste / (sum.filters * kBloom10Rate), sum.bits_per_key};
}

void ExpectPromise(const RateGoal& goal, const Window& window, double keys) {
  if (goal.kind == RateGoal::Kind::kBudget) {
    EXPECT_NEAR(window.bits_per_key, goal.value, 0.3) << keys << " keys";
  } else {
    EXPECT_LE(window.waste_to_bloom * kBloom10Rate / goal.value, 1.05)
        << keys << " keys";
  }
}

// Checks the promise in every window, and returns the last window.
Window GrowToTenBillion(const RateGoal& goal) {
  SimulatedTree tree(goal, 280'000, 1);
  Window window{};
  while (tree.Keys() < 1e10) {
    window = NextWindow(tree);
    ExpectPromise(goal, window, tree.Keys());
  }
  EXPECT_EQ(tree.Levels(), 6);
  std::printf("%.2f bits per key, %.3f of Bloom's wasted reads\n",
              window.bits_per_key, window.waste_to_bloom);
  return window;
}

TEST(SimulatedTreeTest, AutoTakesFiveBitsAtTenBillionKeys) {
  EXPECT_LE(GrowToTenBillion(kAuto).bits_per_key, 5.0);
}

TEST(SimulatedTreeTest, BudgetWastesAThirtiethAtTenBillionKeys) {
  EXPECT_LE(GrowToTenBillion(kBudget).waste_to_bloom, 0.031);
}

TEST(SimulatedTreeTest, PromisesHoldAtEverySettingAndAcrossReopens) {
  const std::vector<RateGoal> goals = {kAuto,
                                       kBudget,
                                       {RateGoal::Kind::kWaste, 0.2},
                                       {RateGoal::Kind::kWaste, 1e-5},
                                       {RateGoal::Kind::kBudget, 4},
                                       {RateGoal::Kind::kBudget, 20}};
  uint64_t seed = 0;
  for (const RateGoal& goal : goals) {
    for (const int reopen_every : {0, 25, 101}) {
      SCOPED_TRACE(testing::Message()
                   << goal.value << ", reopened every " << reopen_every);
      SimulatedTree tree(goal, 100'000, ++seed);
      for (int flushes = 0; tree.Keys() < 1e8;) {
        const Window window = NextWindow(tree, reopen_every, &flushes);
        ExpectPromise(goal, window, tree.Keys());
      }
    }
  }
}

TEST(SettledRatesTest, FollowTheKeysAndKeepTheGoal) {
  const std::vector<double> keys = {9e6, 9e5, 1e5};
  const std::vector<double> rates = SettledRates(kAuto, keys);
  EXPECT_DOUBLE_EQ(std::accumulate(rates.begin(), rates.end(), 0.0),
                   3 * kBloom10Rate);
  EXPECT_DOUBLE_EQ(rates[0] / rates[1], 10);

  const std::vector<double> budgeted = SettledRates(kBudget, keys);
  double bits = 0;
  for (size_t i = 0; i < keys.size(); ++i) {
    bits += 8.0 * BlockBuilder({budgeted[i], Layout::kCompact})
                      .EstimateBytes(static_cast<uint64_t>(keys[i]));
  }
  EXPECT_NEAR(bits / 1e7, 10, 0.1);
  EXPECT_EQ(SettledRates(kAuto, {1e6}), std::vector<double>{kBloom10Rate});
}

}  // namespace
}  // namespace aleph::internal

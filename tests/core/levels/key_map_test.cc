#include "core/levels/key_map.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

#include "tests/core/levels/places.h"

namespace aleph::internal {
namespace {

constexpr double kRate = 0.01;
constexpr FilterCost kCost = {0.002, 9, 1e6};

struct Stretch {
  double first;
  double last;
  double keys;
};

// Compares the map with sums over every span, for trees with holes.
TEST(KeyMapTest, CountsKeysAndWasteAsASumOverAllSpansDoes) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    std::mt19937_64 random(seed);
    std::uniform_real_distribution<> uniform;
    std::vector<Stretch> stretches;
    std::vector<Span> spans;
    for (int run = 0; run < 6; ++run) {
      const int count = 1 << run;
      for (int i = 0; i < count; ++i) {
        const Stretch each{(i + uniform(random) / 2) / count,
                           (i + 1 - uniform(random) / 3) / count,
                           1000 * (1 + uniform(random))};
        stretches.push_back(each);
        spans.push_back({RangeOf(each.first, each.last), each.keys, kCost,
                         std::max(run - 2, 0), static_cast<uint64_t>(run)});
      }
    }
    const auto keys_in = [&](double first, double last) {
      double keys = 0;
      for (const Stretch& each : stretches) {
        const double both =
            std::min(last, each.last) - std::max(first, each.first);
        keys += each.keys * std::max(both, 0.0) / (each.last - each.first);
      }
      return keys;
    };
    std::shuffle(spans.begin(), spans.end(), random);
    const KeyMap map(spans, RateGoal::OfRate(kRate));

    const double all = keys_in(0, 1);
    double runs = 0;
    for (const Stretch& each : stretches) {
      const double keys = keys_in(each.first, each.last);
      EXPECT_NEAR(map.KeysIn(RangeOf(each.first, each.last)), keys, 1e-3);
      runs += keys / all;
    }
    EXPECT_NEAR(map.All().keys, all, 1e-3);
    EXPECT_NEAR(map.All().bits, 9 * all, 1e-3);
    EXPECT_NEAR(map.All().waste, runs * kCost.rate, 1e-9);
    EXPECT_NEAR(map.All().peer_waste, runs * kRate, 1e-9);
    EXPECT_LT(map.BelowLevel0().peer_waste, 3 * kRate);
    EXPECT_NEAR(map.Overlapping(RangeOf(0, 1)).waste, map.All().waste, 1e-9);
  }
}

TEST(KeyMapTest, ReadsKeysInTheirOwnAlphabet) {
  const auto fraction = [](const char* first, const char* key,
                           const char* last) {
    const KeyMap map({{{first, last}, 100, kCost, 1, 0}},
                     RateGoal::OfRate(kRate));
    return map.Lookups({first, key});
  };
  EXPECT_NEAR(fraction("user1800", "user1950", "user2100"), 0.5, 1e-9);
  EXPECT_NEAR(fraction("aa", "ca", "ia"), 0.25, 1e-9);
  EXPECT_EQ(fraction("k", "k", "k"), 1);
}

TEST(KeyMapTest, ASampleOfALargeLevel0StandsForAllOfIt) {
  std::vector<Span> spans;
  spans.reserve(10'001);
  for (uint64_t file = 0; file < 10'001; ++file) {
    spans.push_back({RangeOf(0, 1), 100, kCost, 0, file});
  }
  const KeyMap map(spans, RateGoal::OfRate(kRate));
  EXPECT_DOUBLE_EQ(map.All().keys, 1'000'100);
  EXPECT_NEAR(map.All().peer_waste, 10'001 * kRate, 1e-6);
}

}  // namespace
}  // namespace aleph::internal

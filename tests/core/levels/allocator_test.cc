// The allocator alone, on snapshots that are made by hand.

#include "core/levels/allocator.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

#include "core/builder/block_builder.h"
#include "tests/core/levels/places.h"

namespace aleph::internal {
namespace {

// Ten billion keys in levels 1 to 6, which grow tenfold, and in one flush.
// Every level spans all keys, and is rewritten in turn, a tenth at a time.
class DeepTree {
 public:
  static constexpr int kLevels = 7;
  static constexpr int kFilesPerLevel = 10;

  explicit DeepTree(const RateGoal& goal) : goal_(goal) {
    for (int level = 0; level < kLevels; ++level) {
      for (int i = 0; i < kFilesPerLevel; ++i) {
        const double keys = 9e8 / std::pow(10, kLevels - 1 - level);
        files_.push_back({RangeOf(0.1 * i, 0.1 * (i + 1) - 1e-9),
                          keys,
                          {goal.one_rate, BitsOfRate(goal.one_rate), 1e6},
                          level,
                          0});
      }
    }
    for (int round = 0; round < 4; ++round) {
      for (Span& file : files_) Rewrite(file);
    }
  }

  Snapshot Now() const {
    Snapshot snapshot{KeyMap(files_, goal_)};
    snapshot.usual_peer_waste = snapshot.map.All().peer_waste;
    snapshot.latest_flush = RangeOf(0, 1);
    return snapshot;
  }
  const Span& File(int level) const { return files_[level * kFilesPerLevel]; }

  NewFile Rewriting(const Span& file, const Snapshot& snapshot) const {
    return {file.range, file.keys, 1e6, file.level == kLevels - 1,
            Compaction{file.range, snapshot.map.TotalsOf(file, goal_)}};
  }

 private:
  // The real builder gives the size for a rate, or the rate for a size.
  void Rewrite(Span& file) {
    constexpr uint64_t kKeys = 1'000'000;
    const Snapshot snapshot = Now();
    const double rate =
        Allocate(goal_, snapshot, Rewriting(file, snapshot)).rate;
    const BlockBuilder builder({rate, Layout::kCompact});
    const double bytes = goal_.is_budget ? BitsOfRate(rate) * kKeys / 8
                                         : 1.0 * builder.EstimateBytes(kKeys);
    file.cost.bits_per_key = 8 * bytes / kKeys;
    file.cost.rate = builder.EstimateRate(kKeys, static_cast<size_t>(bytes));
  }

  const RateGoal goal_;
  std::vector<Span> files_;
};

TEST(AllocatorTest, KeepsEachGoalInADeepTree) {
  for (const RateGoal& goal : {RateGoal::OfBloom(10), RateGoal::OfRate(0.05),
                               RateGoal::OfRate(1e-5), RateGoal::OfBudget(10),
                               RateGoal::OfBudget(4), RateGoal::OfBudget(20)}) {
    const Totals all = DeepTree(goal).Now().map.All();
    const double bits = all.bits / all.keys;
    const double waste = all.waste / all.peer_waste;
    std::printf("%.2f bits per key, %.3f of the peer's waste\n", bits, waste);
    if (goal.is_budget) {
      EXPECT_NEAR(bits, *goal.bits, 0.1);
      EXPECT_LT(waste, 0.15);
    } else {
      EXPECT_LT(waste, 1.0);
      // Seven sorted runs allow 2.8 fewer bits, of which the upper levels take
      // back half a bit.
      EXPECT_LT(bits, BitsOfRate(goal.one_rate) - 2);
    }
  }
}

TEST(AllocatorTest, AnEstimateOfAFileGetsTheFilesRate) {
  for (const RateGoal& goal : {RateGoal::OfBloom(10), RateGoal::OfBudget(10)}) {
    const DeepTree tree(goal);
    const Snapshot snapshot = tree.Now();
    for (int level = 1; level < DeepTree::kLevels; ++level) {
      const NewFile file = tree.Rewriting(tree.File(level), snapshot);
      NewFile first_part = file;
      first_part.range = RangeOf(0, 0.001);
      first_part.keys /= 100;
      const double rate = Allocate(goal, snapshot, file).rate;
      EXPECT_NEAR(Allocate(goal, snapshot, first_part).rate / rate, 1, 0.01);
      EXPECT_EQ(Allocate(goal, snapshot, file).rate, rate);
    }
  }
}

// With per-key placement, RocksDB says that files of the level above the last
// are bottommost too.
TEST(AllocatorTest, ABottommostFileWithASmallShareGetsThePeersRateOrLess) {
  const RateGoal goal = RateGoal::OfRate(0.01);
  const DeepTree tree(goal);
  const Snapshot snapshot = tree.Now();
  NewFile file = tree.Rewriting(tree.File(5), snapshot);
  file.bottommost = true;
  EXPECT_LE(Allocate(goal, snapshot, file).rate, 0.0101);
  file = tree.Rewriting(tree.File(6), snapshot);
  EXPECT_GT(Allocate(goal, snapshot, file).rate, 0.05);
}

// Nothing in these snapshots and files need agree with anything else.
TEST(AllocatorTest, BoundsHoldHoweverWrongTheSnapshotIs) {
  std::mt19937_64 random(1);
  const auto uniform = [&] {
    return std::uniform_real_distribution<>()(random);
  };
  const auto between = [&](double low, double high) {
    return low * std::pow(high / low, uniform());
  };
  const auto chance = [&](double odds) { return uniform() < odds; };
  const auto range = [&] {
    const double first = uniform();
    return RangeOf(first,
                   chance(0.1) ? first : first + (1 - first) * uniform());
  };
  for (int trial = 0; trial < 20'000; ++trial) {
    RateGoal goal = chance(0.5)   ? RateGoal::OfBudget(between(2, 28))
                    : chance(0.5) ? RateGoal::OfBloom(between(1, 40))
                                  : RateGoal::OfRate(between(1e-9, 0.9));
    if (chance(0.3)) goal.max_rate = between(1e-9, 0.9);
    std::vector<Span> spans(random() % 12);
    for (Span& span : spans) {
      span = {range(),
              between(1, 1e9),
              {between(1e-9, 1), between(0.1, 500), between(1, 1e7)},
              static_cast<int>(random() % 4),
              random() % 3};
    }
    const double runs = chance(0.1) ? 0 : between(0.01, 1e9);
    Snapshot snapshot{KeyMap(spans, goal), runs * goal.one_rate, chance(0.3),
                      chance(0.7)};
    if (chance(0.8)) snapshot.latest_flush = range();
    snapshot.backlog = chance(0.5) ? 0 : between(1e-9, 100);
    NewFile file{range(), between(1, 1e9), between(1, 1e7), chance(0.5), {}};
    if (chance(0.7)) {
      file.compaction = {range(), snapshot.map.Overlapping(range()),
                         chance(0.2)};
    }

    const Allocation given = Allocate(goal, snapshot, file);
    SCOPED_TRACE(trial);
    ASSERT_GT(given.rate, 0);
    ASSERT_LE(given.rate, given.highest_rate);
    ASSERT_LE(given.highest_rate, goal.max_rate);
    ASSERT_LE(given.highest_rate,
              1.000001 * (goal.is_budget
                              ? BloomRate(*goal.bits)
                              : goal.one_rate * std::clamp(runs, 1.0, 8.0)));
  }
}

}  // namespace
}  // namespace aleph::internal

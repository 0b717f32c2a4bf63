// Rates by level against Bloom on the same writes, in real trees of each shape.

#include <rocksdb/comparator.h>
#include <rocksdb/slice_transform.h>

#include <array>

#include "plugin/compat/bloom_model.h"
#include "tests/plugin/levels/small_tree.h"

namespace aleph::test {
namespace {

using tree::Shape;

struct Row {
  const char* name;
  Shape shape;
  double auto_bits;
  double budget_waste;
};

class Shapes : public testing::TestWithParam<Row> {};
INSTANTIATE_TEST_SUITE_P(
    , Shapes,
    testing::Values(Row{"Leveled", Shape::kLeveled, 5.8, 0.054},
                    Row{"Reopened", Shape::kReopened, 5.9, 0.06},
                    Row{"StaticLevels", Shape::kStaticLevels, 6.4, 0.08},
                    Row{"Universal", Shape::kUniversal, 6.8, 0.08},
                    Row{"InOrder", Shape::kInOrder, 7.3, 0.2},
                    Row{"Fifo", Shape::kFifo, 7.3, 0.2},
                    Row{"BulkLoad", Shape::kBulkLoad, 7.3, 0.2}),
    [](const auto& row) { return row.param.name; });

// A quarter of the size that docs/figures.md measures, in the same shape.
TEST_P(Shapes, KeepBothPromisesAndSaveWhatTheManualSays) {
  tree::Recipe recipe;
  recipe.shape = GetParam().shape;
  recipe.keys_per_flush = 2000;
  // A budget then wastes some 700 reads or more, a count that is good to 4%.
  recipe.lookups = recipe.shape == Shape::kFifo ? 1000 : 10'000;
  recipe.present_weight = 10;
  const auto fill = [&](const char* policy) {
    return SmallTree(recipe, policy)->Fill(300'000);
  };
  const tree::Counts bloom = fill(kBloom);
  const tree::Counts automatic = fill(kAuto);
  const tree::Counts budget = fill(kBudget);
  ExpectPromises(bloom, automatic, budget);

  // Files this small spend this much more on their trailers and last tiles.
  constexpr double kSmallFileBits = 0.1;
  EXPECT_LE(automatic.BitsPerKey(), GetParam().auto_bits + kSmallFileBits);
  EXPECT_LE(LeastWasteRatio(budget, bloom), GetParam().budget_waste);
  if (recipe.shape == Shape::kLeveled) {
    EXPECT_LE(automatic.PresentWaste(), 0.2 * bloom.PresentWaste());
  }
}

// By default a hundredfold, from the first compaction on.
void ExpectPromisesWhileGrowing(tree::Recipe recipe, int most_flushes = 400) {
  recipe.keys_per_flush = 500;
  recipe.lookups = 200;
  SmallTree budget(recipe, kBudget);
  // Some 4,000 wasted reads in a window, so a ratio deviates by 2%.
  recipe.lookups = 3000;
  recipe.present_weight = 20;
  SmallTree bloom(recipe, kBloom);
  SmallTree automatic(recipe, kAuto);
  const uint64_t window = tree::kCountedFlushes * recipe.keys_per_flush;
  // A window is allowed its sampling error, but their sum is not.
  tree::Counts bloom_sum;
  tree::Counts auto_sum;
  for (int flushes = 0; flushes < most_flushes;
       flushes += tree::kCountedFlushes) {
    SCOPED_TRACE(flushes);
    const tree::Counts theirs = bloom->Fill(window);
    const tree::Counts ours = automatic->Fill(window);
    ExpectPromises(theirs, ours, budget->Fill(window));
    bloom_sum += theirs;
    auto_sum += ours;
  }
  EXPECT_LE(auto_sum.AbsentWaste(), 1.05 * bloom_sum.AbsentWaste());
}

TEST(Growth, WithOverwritesAndDeletes) {
  tree::Recipe recipe;
  recipe.overwrites = 0.3;
  recipe.deletes = 0.15;
  ExpectPromisesWhileGrowing(recipe);
}

TEST(Growth, WithPartitionedFiltersInTheBlockCache) {
  tree::Recipe recipe;
  recipe.adjust = [](rocks::Options&, rocks::BlockBasedTableOptions& table) {
    table.partition_filters = true;
    table.index_type = rocks::BlockBasedTableOptions::kTwoLevelIndexSearch;
    table.metadata_block_size = 1024;  // Or these files would have one each.
    table.cache_index_and_filter_blocks = true;
  };
  ExpectPromisesWhileGrowing(recipe);
}

TEST(Growth, UnderUniversalCompaction) {
  tree::Recipe recipe;
  recipe.shape = Shape::kUniversal;
  ExpectPromisesWhileGrowing(recipe);
}

TEST(Growth, WithTheReverseComparatorAndPrefixes) {
  tree::Recipe recipe;
  recipe.adjust = [](rocks::Options& options, rocks::BlockBasedTableOptions&) {
    options.comparator = rocks::ReverseBytewiseComparator();
    options.prefix_extractor.reset(rocks::NewFixedPrefixTransform(4));
  };
  ExpectPromisesWhileGrowing(recipe, 140);
}

// For trees that fall far out of step with Bloom's, or that Bloom's would only
// add noise to.
double WasteToBloomsInTheSameFiles(const tree::Counts& counts) {
  const tree::LevelCounts total = counts.Total();
  return total.absent_wasted / (total.absent_asked * internal::BloomRate(10));
}

// Where writes move on, lookups behind them come to ask fewer filters than when
// those files got their rates.
void ExpectBloomsWasteAsWritesMoveOn(tree::Recipe recipe) {
  recipe.keys_per_flush = 1000;
  recipe.present_weight = 100;
  SmallTree tree(recipe, kAuto);
  tree::Counts counts;
  for (int flush = 0; flush < 240; ++flush) {
    tree->Flush();
    if (flush >= 120) counts += tree->Count(8000);
  }
  EXPECT_LE(WasteToBloomsInTheSameFiles(counts), 1.05);
  EXPECT_LT(counts.BitsPerKey(), 7.1);
}

TEST(MovingWrites, InBucketsOfTime) {
  tree::Recipe recipe;
  recipe.place = [](uint64_t number, uint64_t random) {
    return (number / 60'000) << 56 | random >> 8;
  };
  ExpectBloomsWasteAsWritesMoveOn(recipe);
}

TEST(MovingWrites, NearlyInOrder) {
  tree::Recipe recipe;
  recipe.place = [](uint64_t number, uint64_t random) {
    return number + random % 20'000;
  };
  ExpectBloomsWasteAsWritesMoveOn(recipe);
}

// After an open the last level's size is unknown, and here it is often far less
// than ten times that of the level above.
void ExpectPromisesAcrossReopens(tree::Recipe recipe) {
  recipe.keys_per_flush = 500;
  recipe.present_weight = 100;
  SmallTree automatic(recipe, kAuto);
  SmallTree budget(recipe, kBudget);
  for (int flush = 1; flush < 500;) {
    tree::Counts ours;
    tree::Counts budgeted;
    for (; ours.moments < tree::kCountedFlushes; ++flush) {
      for (SmallTree* each : {&automatic, &budget}) {
        if (flush % 25 == 10) (*each)->Open();
        (*each)->Flush();
      }
      ours += automatic->Count(1000);
      budgeted += budget->Count(0);
    }
    EXPECT_LE(WasteToBloomsInTheSameFiles(ours), 1.05) << flush;
    EXPECT_NEAR(budgeted.BitsPerKey(), 10, 0.3) << flush;
  }
}

TEST(Reopens, WithoutDynamicLevelBytes) {
  tree::Recipe recipe;
  recipe.shape = Shape::kStaticLevels;
  ExpectPromisesAcrossReopens(recipe);
}

TEST(Reopens, UnderUniversalCompaction) {
  tree::Recipe recipe;
  recipe.shape = Shape::kUniversal;
  ExpectPromisesAcrossReopens(recipe);
}

TEST(Reopens, WithLevelsThatGrowFourfold) {
  tree::Recipe recipe;
  recipe.adjust = [](rocks::Options& options, rocks::BlockBasedTableOptions&) {
    options.max_bytes_for_level_multiplier = 4;
  };
  ExpectPromisesAcrossReopens(recipe);
}

TEST(Universal, GainsAsMuchWithinLevel0) {
  tree::Recipe recipe;
  recipe.shape = Shape::kUniversal;
  recipe.keys_per_flush = 1000;
  recipe.adjust = [](rocks::Options& options, rocks::BlockBasedTableOptions&) {
    options.num_levels = 1;
  };
  const auto fill = [&](const char* policy) {
    return SmallTree(recipe, policy)->Fill(150'000);
  };
  const tree::Counts automatic = fill(kAuto);
  ExpectPromises(fill(kBloom), automatic, fill(kBudget));
  EXPECT_LT(automatic.BitsPerKey(), 6.6);
}

// A file keeps its rate for life, while Bloom's waste follows the sorted runs.
TEST(WorstCases, AreWithinWhatTheManualSays) {
  tree::Recipe recipe;
  recipe.keys_per_flush = 2000;
  const auto moments = [&](const char* policy) {
    SmallTree tree(recipe, policy);
    tree->Fill(240'000);
    std::array<tree::Counts, 2> counts;
    while (counts[0].moments < 6) {
      tree->Flush();
      if (tree->Count(0).levels.count(0) == 0) counts[0] += tree->Count(10'000);
    }
    rocks::CompactRangeOptions everything;
    everything.bottommost_level_compaction =
        rocks::BottommostLevelCompaction::kForce;
    Require(tree->db().CompactRange(everything, nullptr, nullptr));
    counts[1] = tree->Count(100'000);
    return counts;
  };
  const auto bloom = moments(kBloom);
  const auto automatic = moments(kAuto);
  const auto ratio = [&](size_t i) {
    return automatic[i].AbsentWaste() / bloom[i].AbsentWaste();
  };
  std::printf("level 0 empty: %.2fx; fully compacted: %.2fx\n", ratio(0),
              ratio(1));
  EXPECT_LT(ratio(0), 2.1);
  EXPECT_LT(ratio(1), 3.3);
  EXPECT_NEAR(moments(kBudget)[1].BitsPerKey(), 10, 0.3);
}

TEST(Shrinking, RatesFollowTheTreeDown) {
  tree::Recipe recipe;
  recipe.keys_per_flush = 1000;
  recipe.deletes = 0.001;  // Allows written keys to be missing.
  const auto shrink = [&](const char* policy) {
    SmallTree tree(recipe, policy);
    tree->Fill(200'000);
    const std::string last(13, '\xff');
    Require(
        tree->db().DeleteRange({}, tree->db().DefaultColumnFamily(), "", last));
    Require(tree->db().CompactRange({}, nullptr, nullptr));
    tree->Fill(12'000);
    return tree->Fill(48'000);
  };
  const tree::Counts bloom = shrink(kBloom);
  EXPECT_LT(bloom.Total().keys / bloom.moments, 60'000);
  ExpectPromises(bloom, shrink(kAuto), shrink(kBudget));
}

}  // namespace
}  // namespace aleph::test

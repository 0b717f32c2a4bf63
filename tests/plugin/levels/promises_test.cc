// The two promises of rates by level, on real LSM trees with many histories of
// writes. Each ratio is to what Bloom would waste in the same files.

#include <rocksdb/comparator.h>
#include <rocksdb/slice_transform.h>

#include <cmath>
#include <cstdio>

#include "tests/plugin/levels/small_tree.h"

namespace aleph::test {
namespace {

using tree::Shape;

// Nearly all of a test's time goes to RocksDB's compactions. The sizes of files
// and levels follow that of a flush, so small flushes give the same history of
// files for less. With fewer keys than this, the fixed overhead of each filter
// block would hide what the policy chooses.
tree::Recipe WithSmallFlushes() {
  tree::Recipe recipe;
  recipe.keys_per_flush = 250;
  return recipe;
}

struct ShapeAndGains {
  const char* name;
  Shape shape;
  double most_auto_bits;
  double most_budget_waste;  // As a ratio to Bloom's.
};

class Shapes : public testing::TestWithParam<ShapeAndGains> {};
INSTANTIATE_TEST_SUITE_P(
    , Shapes,
    testing::Values(ShapeAndGains{"Leveled", Shape::kLeveled, 5.9, 0.056},
                    ShapeAndGains{"Reopened", Shape::kReopened, 5.9, 0.056},
                    ShapeAndGains{"StaticLevels", Shape::kStaticLevels, 6.4,
                                  0.08},
                    ShapeAndGains{"Universal", Shape::kUniversal, 6.8, 0.08},
                    ShapeAndGains{"InOrder", Shape::kInOrder, 7.1, 0.14},
                    ShapeAndGains{"Fifo", Shape::kFifo, 7.1, 0.14},
                    ShapeAndGains{"BulkLoad", Shape::kBulkLoad, 7.0, 0.14}),
    [](const auto& row) { return row.param.name; });

// The trees of docs/figures.md, with a quarter of the keys in each flush.
TEST_P(Shapes, KeepBothPromisesAndSaveWhatTheManualSays) {
  constexpr int kFlushes = 125;
  // Smaller files spend more bits per key on their trailers and last tiles.
  // Under a budget those bits are taken from the filter, and each bit that is
  // taken doubles the rate.
  constexpr double kSmallFileBits = 0.1;
  tree::Recipe recipe;
  recipe.shape = GetParam().shape;
  recipe.keys_per_flush = 2000;
  const auto fill = [&](const char* policy) {
    SmallTree tree(recipe, policy, recipe.listener);
    if (recipe.shape != Shape::kBulkLoad) return tree.Fill(kFlushes);
    tree.Grow(kFlushes);
    Require(tree->db().CompactRange({}, nullptr, nullptr));
    return tree.Measure();
  };
  for (const bool listener : {true, false}) {
    SCOPED_TRACE(listener ? "with the listener" : "without the listener");
    recipe.listener = listener;
    const Figures automatic = fill(kAuto);
    const Figures budget = fill(kBudget);
    ExpectPromiseOfAuto(automatic);
    ExpectPromiseOfBudget(budget);
    const bool unsure = !listener && recipe.shape == Shape::kReopened;
    EXPECT_LE(automatic.BitsPerKey(),
              (unsure ? 6.6 : GetParam().most_auto_bits) + kSmallFileBits);
    EXPECT_LE(budget.WasteToBloom(),
              (unsure ? 0.08 : GetParam().most_budget_waste) *
                  std::exp2(kSmallFileBits));
  }
}

// The README's tree.
TEST(RibbonLayout, SavesWhatTheManualSays) {
  const Figures automatic = SmallTree(tree::Recipe(), kRibbonAuto).Fill(125);
  ExpectPromiseOfAuto(automatic);
  EXPECT_LE(automatic.BitsPerKey(), 6.1);
  const Figures budget = SmallTree(tree::Recipe(), kRibbonBudget).Fill(125);
  ExpectPromiseOfBudget(budget);
  EXPECT_LE(budget.WasteToBloom(), 0.07);
}

TEST_P(Shapes, KeepBothPromisesInTheRibbonLayout) {
  tree::Recipe recipe;
  recipe.shape = GetParam().shape;
  recipe.keys_per_flush = 2000;
  for (const auto& [policy, listener] : kSettings) {
    if (!IsRibbon(policy)) continue;
    SmallTree tree(recipe, policy, listener);
    if (recipe.shape == Shape::kBulkLoad) {
      tree.Grow(80);
      Require(tree->db().CompactRange({}, nullptr, nullptr));
    }
    ExpectPromise(policy, recipe.shape == Shape::kBulkLoad ? tree.Measure()
                                                           : tree.Fill(80));
  }
}

// The peer's rate for one key would cost over 30 bits for each of many.
TEST(RibbonLayout, ALargeFileAfterTinyOnesStaysSmall) {
  for (const auto& [policy, listener] : kSettings) {
    if (!IsRibbon(policy)) continue;
    SmallTree tree(tree::Recipe(), policy, listener);
    tree->recipe().keys_per_flush = 2;
    tree.Grow(2);
    tree->recipe().keys_per_flush = 8000;
    tree.Grow(1);
    EXPECT_LE(tree.Measure().BitsPerKey(), 10.5) << policy << listener;
  }
}

// The flush before is then a poor estimate of a flush.
TEST(RibbonLayout, KeepsBothPromisesWhenFlushesTakeTurns) {
  for (const bool in_size : {true, false}) {
    for (const auto& [policy, listener] : kSettings) {
      if (!IsRibbon(policy)) continue;
      tree::Recipe recipe;
      recipe.keys_per_flush = 2000;
      if (!in_size) {
        // Two flushes of rising keys follow each flush of random ones.
        recipe.place = [](uint64_t number, uint64_t random) {
          return number / 2000 % 3 == 0 ? random % (number + 2000) : number;
        };
      }
      SmallTree tree(recipe, policy, listener);
      Figures figures;
      for (int flush = 0; flush < 100; ++flush) {
        if (in_size) tree->recipe().keys_per_flush = flush % 2 ? 4000 : 40;
        tree->Flush();
        figures += tree.Measure();
      }
      SCOPED_TRACE(policy);
      EXPECT_LE(figures.WasteToBloom(), IsAuto(policy) ? 1.05 : 0.3);
      EXPECT_LE(figures.BitsPerKey(), IsAuto(policy) ? 10 : 10.3);
    }
  }
}

// A lookup of a present key stops at the file that holds the key, so it seldom
// wastes a read in the last level, where `auto` has its highest rate. These
// wasted reads are counted, about 800 of them for Bloom.
TEST(PresentKeys, WasteAFifthOfBloomsReadsOrLess) {
  tree::Recipe recipe;
  recipe.keys_per_flush = 500;
  recipe.lookups = 1000;
  const auto waste = [&](const char* policy) {
    return SmallTree(recipe, policy)
        ->Fill(150 * recipe.keys_per_flush)
        .PresentWaste();
  };
  EXPECT_LE(waste(kAuto) / waste(kBloom), 0.2);
}

// Checks both promises in every window, from the first flush on. With the
// default of 4 windows the tree grows fiftyfold after its first compaction.
void ExpectPromisesInEachWindow(const tree::Recipe& recipe, int windows = 4) {
  for (const auto& [policy, listener] : kSettings) {
    SmallTree tree(recipe, policy, listener);
    for (int window = 1; window <= windows; ++window) {
      SCOPED_TRACE(testing::Message() << "window " << window);
      ExpectPromise(policy, tree.NextWindow());
    }
  }
}

TEST(Growth, WithOverwritesAndDeletes) {
  tree::Recipe recipe = WithSmallFlushes();
  recipe.overwrites = 0.3;
  recipe.deletes = 0.15;
  ExpectPromisesInEachWindow(recipe);
}

TEST(Growth, WithPartitionedFiltersInTheBlockCache) {
  tree::Recipe recipe = WithSmallFlushes();
  recipe.keys_per_flush = 500;  // So that a file has several partitions.
  recipe.adjust = [](rocks::Options& options,
                     rocks::BlockBasedTableOptions& table) {
    PartitionFilters(options, table);
#if ALEPH_ROCKSDB_AT_LEAST(9, 6)
    // Otherwise partitions are cut early, and are too small for Ribbon to keep
    // a budget: see "layout=ribbon" in docs/options.md.
    table.decouple_partitioned_filters = true;
#endif
  };
  ExpectPromisesInEachWindow(recipe);
}

TEST(Growth, UnderUniversalCompaction) {
  tree::Recipe recipe = WithSmallFlushes();
  recipe.shape = Shape::kUniversal;
  ExpectPromisesInEachWindow(recipe);
}

TEST(Growth, WithTheReverseComparatorAndPrefixes) {
  tree::Recipe recipe = WithSmallFlushes();
  recipe.adjust = [](rocks::Options& options, rocks::BlockBasedTableOptions&) {
    options.comparator = rocks::ReverseBytewiseComparator();
    options.prefix_extractor.reset(rocks::NewFixedPrefixTransform(4));
  };
  ExpectPromisesInEachWindow(recipe, 3);
}

// When writes move to another key range, the range that they leave is compacted
// into fewer sorted runs. Bloom then wastes fewer reads there, while aleph's
// files keep the rates that they got when there were more sorted runs.
void ExpectPromiseAsWritesMove(tree::Recipe recipe) {
  recipe.keys_per_flush = 1000;
  for (const bool listener : {true, false}) {
    SmallTree tree(recipe, kAuto, listener);
    tree.Grow(120);
    Figures figures;
    while (figures.moments < 120) {
      tree->Flush();
      figures += tree.Measure();
    }
    ExpectPromiseOfAuto(figures);
    EXPECT_LT(figures.BitsPerKey(), 7.1);
  }
}

TEST(MovingWrites, InBucketsOfTime) {
  tree::Recipe recipe;
  recipe.place = [](uint64_t number, uint64_t random) {
    return (number / 60'000) << 56 | random >> 8;
  };
  ExpectPromiseAsWritesMove(recipe);
}

TEST(MovingWrites, NearlyInOrder) {
  tree::Recipe recipe;
  recipe.place = [](uint64_t number, uint64_t random) {
    return number + random % 20'000;
  };
  ExpectPromiseAsWritesMove(recipe);
}

// In these trees the last level is often far less than the usual ten times the
// size of the level above.
void ExpectPromisesAcrossReopens(const tree::Recipe& recipe) {
  for (const auto& [policy, listener] : kSettings) {
    SmallTree tree(recipe, policy, listener);
    for (int flush = 1; flush < 240;) {
      Figures window;
      for (; window.moments < tree::kCountedFlushes; ++flush) {
        if (flush % 25 == 10) tree->Open();
        tree->Flush();
        window += tree.Measure();
      }
      SCOPED_TRACE(testing::Message() << "before flush " << flush);
      ExpectPromise(policy, window);
    }
  }
}

TEST(Reopens, WithoutDynamicLevelBytes) {
  tree::Recipe recipe = WithSmallFlushes();
  recipe.shape = Shape::kStaticLevels;
  ExpectPromisesAcrossReopens(recipe);
}

TEST(Reopens, UnderUniversalCompaction) {
  tree::Recipe recipe = WithSmallFlushes();
  recipe.shape = Shape::kUniversal;
  ExpectPromisesAcrossReopens(recipe);
}

TEST(Reopens, WithLevelsThatGrowFourfold) {
  tree::Recipe recipe = WithSmallFlushes();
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
  const Figures automatic = SmallTree(recipe, kAuto).Fill(150);
  ExpectPromiseOfAuto(automatic);
  EXPECT_LT(automatic.BitsPerKey(), 6.6);
  ExpectPromiseOfBudget(SmallTree(recipe, kBudget).Fill(150));
}

// A file keeps its rate for life, but Bloom's wasted reads fall whenever there
// are fewer sorted runs.
TEST(WithLevel0Empty, AutoWastesWhatTheManualSays) {
  tree::Recipe recipe;
  recipe.keys_per_flush = 2000;
  SmallTree tree(recipe, kAuto);
  tree.Grow(120);
  Figures figures;
  while (figures.moments < 6) {
    tree->Flush();
    if (tree->Count(0).levels.count(0) == 0) figures += tree.Measure();
  }
  std::printf("%.2f of Bloom's wasted reads\n", figures.WasteToBloom());
  EXPECT_LT(figures.WasteToBloom(), 2.1);
}

TEST(Backlog, OfHundredsOfFilesKeepsBothPromises) {
  for (const char* policy : {kAuto, kBudget}) {
    SmallTree tree(WithSmallFlushes(), policy);
    tree.Grow(20);
    tree->recipe().shape = Shape::kBulkLoad;
    tree->Open();
    for (int round = 0; round < 4; ++round) {
      tree.Grow(100);
      const Figures figures = tree.Measure();
      EXPECT_LE(figures.WasteToBloom(), 1.05);
      EXPECT_LE(figures.BitsPerKey(), 10.3);
    }
  }
}

TEST(Shrinking, RatesFollowTheTreeDown) {
  tree::Recipe recipe = WithSmallFlushes();
  // With any deletes, Tree does not require written keys to be found.
  recipe.deletes = 0.001;
  for (const auto& [policy, listener] : kSettings) {
    SmallTree tree(recipe, policy, listener);
    tree.Grow(200);
    const std::string last(tree::kKeyBytes + 1, '\xff');
    Require(
        tree->db().DeleteRange({}, tree->db().DefaultColumnFamily(), "", last));
    Require(tree->db().CompactRange({}, nullptr, nullptr));
    const Figures figures = tree.Fill(60);
    EXPECT_LT(figures.keys / figures.moments, 60 * recipe.keys_per_flush);
    ExpectPromise(policy, figures);
  }
}

}  // namespace
}  // namespace aleph::test

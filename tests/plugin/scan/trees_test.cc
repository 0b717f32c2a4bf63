// The figures of docs/figures.md, on small trees.

#include <cstdlib>
#include <map>
#include <random>

#include "benchmarks/tree/scans.h"
#include "tests/plugin/scan/scanning.h"

namespace aleph::test {
namespace {

constexpr uint64_t kScanFlushes = 400;
constexpr int kMoments = 24;

struct ScanFigures {
  double bits_per_key = 0;
  // Blocks for one scan, by its kind.
  std::map<std::string, double> plain, least, filtered;
};

ScanFigures MeasureScans(const tree::ScanWorkload& workload,
                         tree::Recipe recipe, double cap) {
  constexpr size_t kScans = 100;
  recipe.key = workload.key;
  const std::unique_ptr<rocks::Env> memory(
      rocks::NewMemEnv(rocks::Env::Default()));
  recipe.adjust = [&](rocks::Options& options, auto&) {
    options.env = memory.get();
    options.table_properties_collector_factories = {NewScanFilterFactory(cap)};
  };
  tree::Tree tree("/db", recipe);
  tree.Flush();
  // Three levels that grow tenfold are then nearly full at the end, whether
  // they are static or dynamic.
  uint64_t flush_bytes = 0;
  tree.db().GetIntProperty("rocksdb.live-sst-files-size", &flush_bytes);
  Require(tree.db().SetOptions(
      {{"max_bytes_for_level_base",
        std::to_string(kScanFlushes * flush_bytes / 105)}}));
  std::mt19937_64 random(recipe.seed);
  ScanFigures figures;
  for (uint64_t left = kScanFlushes - 1; left > 0; --left) {
    tree.Flush();
    if (left > kMoments) continue;
    figures.bits_per_key += tree::FilterBitsPerKey(tree) / kMoments;
    for (const tree::ScanKind& kind : workload.scans) {
      if (kind.backward || kind.name == "long") continue;
      std::vector<tree::Range> ranges(kScans);
      for (auto& range : ranges) range = kind.range(random(), tree.Written());
      const auto plain = Scan(tree, tree::Scanner::kPlain, ranges, false);
      const auto filtered = Scan(tree, tree::Scanner::kAleph, ranges, false);
      EXPECT_EQ(filtered.digest, plain.digest);
      constexpr double kAll = kScans * kMoments;
      figures.plain[kind.name] += plain.blocks / kAll;
      figures.filtered[kind.name] += filtered.blocks / kAll;
      figures.least[kind.name] += LeastBlocks(tree, ranges, false) / kAll;
    }
  }
  return figures;
}

// The parameter is the workload's index.
using ScanTrees = testing::TestWithParam<size_t>;

// The variants are dynamic and static levels, with the listener and without.
// Each workload takes two of them, or under scripts/histories all, on 3 seeds.
TEST_P(ScanTrees, ReadFewBlocksForFewBits) {
  const bool all = std::getenv("ALEPH_ALL_HISTORIES") != nullptr;
  for (uint64_t run = 0; run < (all ? 24 : 2); ++run) {
    const bool capped = run % 2 == 0;
    const uint64_t variant = GetParam() + (run + 1) / 2;
    tree::Recipe recipe = tree::ScanRecipe();
    recipe.keys_per_flush = 700;
    recipe.seed = variant;
    recipe.listener = variant % 2 == 0;
    if (variant / 2 % 2 == 1) recipe.shape = tree::Shape::kStaticLevels;
    const auto workload = tree::ScanWorkloads(
        kScanFlushes * recipe.keys_per_flush, recipe.seed)[GetParam()];
    SCOPED_TRACE(workload.name + ", run " + std::to_string(run));
    const ScanFigures figures = MeasureScans(workload, recipe, capped ? 2 : 32);

    // These files are a quarter of the size of the measured ones, and a figure
    // is the mean of only 2,400 scans.
    constexpr double kSlack = 1.15;
    const bool paths = workload.name == "paths";
    const double full_bits = paths ? 22 : workload.name == "edges" ? 17 : 12;
    EXPECT_LE(figures.bits_per_key, kSlack * (capped ? 3 : full_bits));
    for (const auto& [kind, blocks] : figures.filtered) {
      double most = kind == "a recent window" ? 0.6 : 1.45;
      if (!capped) {
        most = (kind == "a folder" ? 1.5 : 1.1) * figures.least.at(kind);
      }
      if (kind == "empty") most = capped ? 1 : paths ? 0.13 : 0.05;
      EXPECT_LE(blocks, kSlack * most) << kind;
      EXPECT_GE(figures.plain.at(kind), 3) << kind;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, ScanTrees, testing::Range<size_t>(0, 7));

// Files of keys that are written in order sink to the last level unchanged.
TEST(ScanTree, KeysWrittenInOrderStayCheap) {
  for (const bool listener : {true, false}) {
    tree::Recipe recipe = tree::ScanRecipe();
    recipe.keys_per_flush = 2000;
    recipe.shape = tree::Shape::kInOrder;
    recipe.listener = listener;
    recipe.adjust = [](rocks::Options& options, auto&) {
      options.table_properties_collector_factories = {NewScanFilterFactory()};
    };
    const ScratchFolder folder;
    tree::Tree tree(folder.Path("db"), recipe);
    for (int flush = 0; flush < 30; ++flush) {
      tree.Flush();
      // Only the listener can tell that later flushes will reach this level.
      if (flush != 3 || !listener) continue;
      rocks::CompactRangeOptions rewrite;
      rewrite.bottommost_level_compaction =
          rocks::BottommostLevelCompaction::kForce;
      Require(tree.db().CompactRange(rewrite, nullptr, nullptr));
      tree.Open();
    }
    EXPECT_NEAR(tree::FilterBitsPerKey(tree), 1.6, 0.55) << listener;
  }
}

}  // namespace
}  // namespace aleph::test

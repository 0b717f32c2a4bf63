// Real LSM trees that are small enough for a test, and the checks of the two
// promises of rates by level (docs/options.md).

#pragma once

#include <rocksdb/env.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <utility>

#include "benchmarks/tree/tree.h"
#include "tests/plugin/levels/filter_meter.h"
#include "tests/plugin/support/database.h"
#include "tests/plugin/support/observers.h"

namespace aleph::test {

inline constexpr char kBloom[] = "bloomfilter:10";
inline constexpr char kAuto[] = "alephfilter:10:auto";
inline constexpr char kBudget[] = "{id=alephfilter;budget_bits_per_key=10}";
inline constexpr char kRibbonAuto[] =
    "{id=alephfilter;auto_rates=true;layout=ribbon}";
inline constexpr char kRibbonBudget[] =
    "{id=alephfilter;budget_bits_per_key=10;layout=ribbon}";

struct Setting {
  const char* policy;
  bool listener;
};
inline constexpr Setting kSettings[] = {
    {kAuto, true},         {kAuto, false},        {kBudget, true},
    {kBudget, false},      {kRibbonAuto, true},   {kRibbonAuto, false},
    {kRibbonBudget, true}, {kRibbonBudget, false}};

inline bool IsAuto(const std::string& policy) {
  return policy == kAuto || policy == kRibbonAuto;
}

inline bool IsRibbon(const std::string& policy) {
  return policy == kRibbonAuto || policy == kRibbonBudget;
}

// A Recipe::adjust that partitions the filters, and keeps them in the block
// cache.
inline void PartitionFilters(rocks::Options&,
                             rocks::BlockBasedTableOptions& table) {
  table.partition_filters = true;
  table.index_type = rocks::BlockBasedTableOptions::kTwoLevelIndexSearch;
  // At the default of 4,096 bytes, a small file would have only one partition.
  table.metadata_block_size = 1024;
  table.cache_index_and_filter_blocks = true;
}

// Makes every tree of the recipe write its LOG to the result.
inline std::shared_ptr<RecordingLogger> RecordLog(tree::Recipe& recipe) {
  auto logger = std::make_shared<RecordingLogger>();
  recipe.adjust = [logger, before = recipe.adjust](rocks::Options& options,
                                                   auto& table) {
    if (before) before(options, table);
    options.info_log = logger;
  };
  return logger;
}

// The highest rate that a LOG gives for any file, or NaN if it gives none.
inline double HighestLoggedRate(const std::string& log) {
  double highest = NAN;
  for (size_t at = 0; (at = log.find(" rate=", at)) != std::string::npos;) {
    at += std::strlen(" rate=");
    highest = std::fmax(highest, std::strtod(&log[at], nullptr));
  }
  return highest;
}

// A tree::Tree with a FilterMeter for its column family. The files are
// kept in memory, since a flush would otherwise mostly wait for the disk.
//
//   SmallTree tree(recipe, kAuto);
//   tree.Grow(100);
//   tree->Open();  // Or anything else that the history needs.
//   ExpectPromiseOfAuto(tree.NextWindow());
class SmallTree {
 public:
  explicit SmallTree(tree::Recipe recipe)
      : tree_("/db", InMemory(std::move(recipe))) {}
  SmallTree(tree::Recipe recipe, const std::string& policy,
            bool listener = true)
      : SmallTree(With(std::move(recipe), policy, listener)) {}

  tree::Tree* operator->() { return &tree_; }
  tree::Tree& operator*() { return tree_; }

  // Flushes without measuring.
  void Grow(int flushes) {
    while (flushes-- > 0) tree_.Flush();
  }

  // The figures of this moment. It also looks up a few present and absent keys,
  // and throws if the database gives a wrong answer.
  Figures Measure() {
    constexpr int kLookups = 16;
    const double asked = tree_.LookUp(kLookups).Total().absent_asked;
    const Figures figures =
        meter_.Measure(tree_, tree_.family(), tree_.Written());
    // RocksDB must be using the filters. It skips those of the last level under
    // optimize_filters_for_hits.
    EXPECT_TRUE(asked > 0 || tree_.options().optimize_filters_for_hits);
    return figures;
  }

  // The promises are for means over some dozens of flushes. This makes the next
  // tree::kCountedFlushes of them, and sums the figures after each.
  Figures NextWindow() {
    Figures window;
    while (window.moments < tree::kCountedFlushes) {
      tree_.Flush();
      window += Measure();
    }
    return window;
  }

  // Makes `flushes` flushes, and returns the figures of the last window.
  Figures Fill(int flushes) {
    Grow(flushes - tree::kCountedFlushes);
    return NextWindow();
  }

 private:
  static tree::Recipe With(tree::Recipe recipe, const std::string& policy,
                           bool listener) {
    recipe.listener = listener;
    recipe.policy = tree::PolicyNamed(policy);
    return recipe;
  }
  tree::Recipe InMemory(tree::Recipe recipe) {
    recipe.adjust = [this, adjust = recipe.adjust](
                        rocks::Options& options,
                        rocks::BlockBasedTableOptions& table) {
      options.env = env_.get();
      options.info_log_level = rocks::WARN_LEVEL;
      if (adjust) adjust(options, table);
    };
    return recipe;
  }

  const std::unique_ptr<rocks::Env> env_{
      rocks::NewMemEnv(rocks::Env::Default())};
  tree::Tree tree_;
  FilterMeter meter_;
};

// In each of these two functions, the first expectation is the promise. The
// second is a gain that only aleph's filters can show.
// Ribbon's rows come in steps of 128, which costs much in these small files, so
// `ribbon` lowers the gain that is asked for.

inline void ExpectPromiseOfAuto(const Figures& figures, bool ribbon = false) {
  std::printf("auto: %.2f bits per key, %.3f of Bloom's wasted reads\n",
              figures.BitsPerKey(), figures.WasteToBloom());
  EXPECT_LE(figures.WasteToBloom(), 1.05);
  EXPECT_LT(figures.BitsPerKey(),
            (ribbon ? 0.92 : 0.85) * figures.BloomBitsPerKey());
}

inline void ExpectPromiseOfBudget(const Figures& figures, bool ribbon = false) {
  std::printf("budget: %.2f bits per key, %.3f of Bloom's wasted reads\n",
              figures.BitsPerKey(), figures.WasteToBloom());
  // Ribbon's promise is for files of 1,000 keys or more, and most of these have
  // fewer. histories_test.cc holds it to 0.3 bits.
  EXPECT_LE(figures.BitsPerKey(), ribbon ? 10.4 : 10.3);
  EXPECT_GE(figures.BitsPerKey(), ribbon ? 9.3 : 9.7);
  // The gain is least in files of 50 keys, where the ratio is about a half.
  EXPECT_LT(figures.WasteToBloom(), ribbon ? 0.8 : 0.7);
}

// For the figures of `auto` or of a budget, as `policy` says.
inline void ExpectPromise(const std::string& policy, const Figures& figures) {
  SCOPED_TRACE(policy);
  (IsAuto(policy) ? ExpectPromiseOfAuto : ExpectPromiseOfBudget)(
      figures, IsRibbon(policy));
}

}  // namespace aleph::test

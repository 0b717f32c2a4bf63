#include "tests/plugin/levels/histories.h"

#include <rocksdb/slice_transform.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>

namespace aleph::test {
namespace {

using Moments = std::vector<Figures>;
using Adjust = std::function<void(rocks::Options&)>;

// Adds to the recipe's own changes of options.
void Also(tree::Recipe& recipe, const Adjust& more) {
  recipe.adjust = [before = recipe.adjust, more](
                      rocks::Options& options,
                      rocks::BlockBasedTableOptions& table) {
    if (before) before(options, table);
    more(options);
  };
}

void KeepOnePolicy(tree::Recipe& recipe) {
  recipe.policy = [shared = recipe.policy()] { return shared; };
}

// Calls `before` with the number of each flush, and measures after the flush.
Moments Measured(SmallTree& tree, int flushes,
                 const std::function<void(int)>& before = nullptr) {
  Moments moments;
  for (int flush = 0; flush < flushes; ++flush) {
    if (before) before(flush);
    tree->Flush();
    moments.push_back(tree.Measure());
  }
  return moments;
}

auto Reopening(SmallTree& tree, const Setup& setup, int usual_period) {
  const int period =
      setup.reopen_every != 0 ? setup.reopen_every : usual_period;
  return [&tree, period](int flush) {
    if (flush != 0 && flush % period == 0) tree->Open();
  };
}

void CompactRange(SmallTree& tree,
                  const rocks::CompactRangeOptions& options = {}) {
  Require(tree->db().CompactRange(options, tree->family(), nullptr, nullptr));
  tree->WaitForCompactions();
}

// Keys are drawn from a window that is 20 flushes wide and moves with them.
uint64_t InWindow(const tree::Recipe& recipe, uint64_t number,
                  uint64_t random) {
  return (number << 16) + random % (20 * recipe.keys_per_flush << 16);
}

Moments BulkOptions(Setup& setup) {
  const auto bulk = std::make_shared<bool>(false);
  Also(setup.recipe, [bulk](rocks::Options& options) {
    if (!*bulk) return;
    options.level0_file_num_compaction_trigger = 1 << 30;
    options.level0_slowdown_writes_trigger = 1 << 30;
    options.level0_stop_writes_trigger = 1 << 30;
  });
  SmallTree tree(setup.recipe);
  tree.Grow(100);
  *bulk = true;
  tree->Open();
  tree.Grow(6);
  CompactRange(tree);
  *bulk = false;
  tree->Open();
  return Measured(tree, 16);
}

Moments Window(Setup& setup) {
  if (!setup.recipe.place) {
    setup.recipe.place = [recipe = setup.recipe](uint64_t number,
                                                 uint64_t random) {
      return InWindow(recipe, number, random);
    };
  }
  SmallTree tree(setup.recipe);
  return Measured(tree, 160, Reopening(tree, setup, 20));
}

Moments Small(Setup& setup) {
  SmallTree tree(setup.recipe);
  const auto reopen = Reopening(tree, setup, 2);
  return Measured(tree, 120, [&](int flush) {
    if (flush == 30) tree->recipe().overwrites = 1;
    reopen(flush);
  });
}

Moments Neighbour(Setup& setup) {
  KeepOnePolicy(setup.recipe);
  SmallTree tree(setup.recipe);
  // The policy hears of an open only for a family that exists by then.
  setup.recipe.family = rocks::kDefaultColumnFamilyName;
  SmallTree neighbour(setup.recipe);
  return Measured(tree, 100, [&](int) {
    neighbour->Open();
    neighbour->Close();
  });
}

void ForceCompaction(SmallTree& tree) {
  rocks::CompactRangeOptions options;
  options.bottommost_level_compaction =
      rocks::BottommostLevelCompaction::kForce;
  CompactRange(tree, options);
}

// By default RocksDB skips the last level's files at either end of the key
// space, if nothing lies above them. Those that it rewrites then take more
// bits, to make up for them. Where that cannot be enough, this follows the
// manual.
Moments FullCompaction(Setup& setup) {
  SmallTree tree(setup.recipe);
  tree.Grow(100);
  std::vector<rocks::LiveFileMetaData> files;
  tree->WaitForCompactions();
  tree->db().GetLiveFilesMetaData(&files);
  uint64_t newest = 0;
  for (const auto& file : files) newest = std::max(newest, file.file_number);
  CompactRange(tree);

  files.clear();
  tree->db().GetLiveFilesMetaData(&files);
  uint64_t skipped = 0;
  for (const auto& file : files) {
    if (file.file_number <= newest) skipped += file.num_entries;
  }
  if (10 * skipped > 3 * tree->Written()) ForceCompaction(tree);
  return {tree.Measure()};
}

Moments ForcedCompaction(Setup& setup) {
  SmallTree tree(setup.recipe);
  tree.Grow(100);
  ForceCompaction(tree);
  return {tree.Measure()};
}

// Each flush has about 20 of the same 30 keys.
Moments TinyFiles(Setup& setup) {
  setup.recipe.keys_per_flush = 30;
  SmallTree tree(setup.recipe);
  return Measured(tree, 40, [&](int flush) {
    if (flush == 1) tree->recipe().overwrites = 1;
  });
}

// Filters hold only the 32 values of the keys' first byte.
Moments FewPrefixes(Setup& setup) {
  setup.recipe.place = [](uint64_t, uint64_t random) { return random >> 3; };
  setup.recipe.adjust = [before = setup.recipe.adjust](
                            rocks::Options& options,
                            rocks::BlockBasedTableOptions& table) {
    if (before) before(options, table);
    options.prefix_extractor.reset(rocks::NewFixedPrefixTransform(1));
    table.whole_key_filtering = false;
  };
  SmallTree tree(setup.recipe);
  return Measured(tree, 40);
}

Moments FamilyAgain(Setup& setup) {
  setup.recipe.family = "again";
  SmallTree tree(setup.recipe);
  tree.Grow(80);
  tree->CreateFamilyAgain();
  return Measured(tree, 40);
}

Moments PileUp(Setup& setup) {
  SmallTree tree(setup.recipe);
  return Measured(tree, 120, [&](int flush) {
    if (flush % 30 != 0 && flush % 30 != 29) return;
    Require(tree->db().SetOptions(
        tree->family(),
        {{"disable_auto_compactions", flush % 30 == 0 ? "true" : "false"}}));
  });
}

Moments LateFamily(Setup& setup) {
  setup.recipe.family = "late";
  Also(setup.recipe, [](rocks::Options& options) {
    options.optimize_filters_for_hits = true;
  });
  SmallTree tree(setup.recipe);
  return Measured(tree, 100);
}

void SetTrigger(Setup& setup, int trigger) {
  Also(setup.recipe, [trigger](rocks::Options& options) {
    options.level0_file_num_compaction_trigger = trigger;
    // Or the size of level 0 would start its compactions first.
    options.max_bytes_for_level_base *= (trigger + 3) / 4;
  });
}

}  // namespace

Setup PlainSetup(const char* policy, bool listener, uint64_t seed) {
  Setup setup;
  setup.recipe.policy = tree::PolicyNamed(policy);
  setup.recipe.listener = listener;
  setup.recipe.seed = seed;
  setup.recipe.keys_per_flush = 2000;
  // About four flushes.
  Also(setup.recipe, [](rocks::Options& options) {
    options.target_file_size_base = options.max_bytes_for_level_base = 200'000;
  });
  return setup;
}

const std::vector<History>& Histories() {
  static const std::vector<History> kHistories = {
      {"BulkOptions", BulkOptions, 7.2, 2},
      {"Window", Window, 6.8},
      {"Small", Small, 6.2},
      {"Neighbour", Neighbour, 6.2},
      {"FullCompaction", FullCompaction, 10, 3.3},
      {"ForcedCompaction", ForcedCompaction, 7.2, 3.3},
      {"TinyFiles", TinyFiles, 0, 1.05, true},
      {"FewPrefixes", FewPrefixes, 0, 1.05, true},
      {"FamilyAgain", FamilyAgain},
      {"PileUp", PileUp},
      {"LateFamily", LateFamily}};
  return kHistories;
}

const std::vector<Variation>& Variations() {
  static const std::vector<Variation> kVariations = {
      {"Plain", nullptr, [](Setup&) {}},
      {"AnotherFamily", Small,
       [](Setup& setup) { setup.recipe.family = "other"; }},
      {"FallingKeys", Neighbour,
       [](Setup& setup) {
         setup.recipe.place = [recipe = setup.recipe](uint64_t number,
                                                      uint64_t random) {
           return ~InWindow(recipe, number, random);
         };
       }},
      {"TwoFronts", Window,
       [](Setup& setup) {
         setup.recipe.place = [recipe = setup.recipe](uint64_t number,
                                                      uint64_t random) {
           return (random & uint64_t{1} << 63) +
                  InWindow(recipe, number, random);
         };
       }},
      {"ReopenedEvery1", Small, [](Setup& setup) { setup.reopen_every = 1; }},
      {"ReopenedEvery7", Small, [](Setup& setup) { setup.reopen_every = 7; }},
      {"ReopenedEvery45", Window,
       [](Setup& setup) { setup.reopen_every = 45; }},
      {"Trigger2", Small, [](Setup& setup) { SetTrigger(setup, 2); }},
      {"Trigger8", ForcedCompaction,
       [](Setup& setup) { SetTrigger(setup, 8); }},
      {"NotWaiting", Neighbour,
       [](Setup& setup) { setup.recipe.wait_for_compactions = false; }},
  };
  return kVariations;
}

}  // namespace aleph::test

// `alephlistener` with the ways of changing a tree that have no event of their
// own, what the LOG says of it, and the bounds on each file's rate.

#include "plugin/listener/listener.h"

#include <rocksdb/convenience.h>
#include <rocksdb/sst_file_writer.h>

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "core/bloom_model.h"
#include "tests/plugin/levels/small_tree.h"
#include "tests/plugin/support/blocks.h"

namespace aleph::test {
namespace {

tree::Recipe Modest() {
  tree::Recipe recipe;
  recipe.keys_per_flush = 1000;
  return recipe;
}

int Occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) {
    ++count;
  }
  return count;
}

// The promise, and a saving that takes a true picture of the tree.
void ExpectFullSaving(const Figures& figures) {
  ExpectPromiseOfAuto(figures);
  EXPECT_LT(figures.BitsPerKey(), 6.2);
}

TEST(Log, SaysOnceForEachFamilyWhereItsShapeComesFrom) {
  for (const bool listener : {true, false}) {
    tree::Recipe recipe = Modest();
    const auto logger = RecordLog(recipe);
    SmallTree tree(recipe, kAuto, listener);
    rocks::ColumnFamilyHandle* created = nullptr;
    Require(tree->db().CreateColumnFamily(tree->options(), "b", &created));
    const std::unique_ptr<rocks::ColumnFamilyHandle> second(created);
    for (int i = 0; i < 10; ++i) {
      tree->Flush();
      Require(tree->db().Put({}, created, "key", "v"));
      Require(tree->db().Flush({}, created));
    }
    const std::string source = listener ? "from alephlistener" : "inferred";
    EXPECT_EQ(Occurrences(logger->Text(), "rates by level"), 2);
    for (const char* family : {"default", "b"}) {
      EXPECT_TRUE(
          Contains(logger->Text(), std::string("column_family=") + family +
                                       " rates by level: the tree's shape is " +
                                       source));
    }
  }
}

TEST(Listener, ServesReopensAndADestroyedDatabaseAsOneObject) {
  tree::Recipe recipe = Modest();
  recipe.adjust = [shared = std::shared_ptr(internal::MakeListener())](
                      rocks::Options& options, auto&) {
    options.listeners = {shared, shared};
  };
  // Each of these databases has the same path.
  for (const tree::Shape shape :
       {tree::Shape::kInOrder, tree::Shape::kReopened}) {
    recipe.shape = shape;
    const Figures figures = SmallTree(recipe, kAuto).Fill(100);
    if (shape == tree::Shape::kInOrder) {
      ExpectPromiseOfAuto(figures);
    } else {
      ExpectFullSaving(figures);
    }
  }
}

TEST(Listener, KeepsThePromiseWhenRecoveryFlushes) {
  tree::Recipe recipe = Modest();
  const auto logger = RecordLog(recipe);
  SmallTree tree(recipe, kAuto);
  tree.Grow(60);
  Figures figures;
  while (figures.moments < tree::kCountedFlushes) {
    // Unlike the tree's own writes, these are in the WAL.
    for (int i = 0; i < 200; ++i) {
      Require(tree->db().Put({}, tree->Present(7 * i + figures.moments), "v"));
    }
    tree->Open();
    tree->WaitForCompactions();
    figures += tree.Measure();
    tree.Grow(2);
    figures += tree.Measure();
  }
  ExpectPromiseOfAuto(figures);
  EXPECT_FALSE(Contains(logger->Text(), "inferred"));
}

TEST(Listener, FollowsSubcompactions) {
  tree::Recipe recipe = Modest();
  recipe.adjust = [](rocks::Options& options, auto&) {
    options.max_subcompactions = 4;
    options.max_background_jobs = 6;
  };
  ExpectFullSaving(SmallTree(recipe, kAuto).Fill(100));
}

TEST(Listener, FollowsFilesThatAreIngestedAndDeleted) {
  for (const char* policy : {kAuto, kBudget}) {
    SmallTree tree(Modest(), policy);
    tree.Grow(100);
    std::vector<std::string> keys;
    keys.reserve(20'000);
    for (uint64_t i = 0; i < 20'000; ++i) keys.push_back(tree->Present(i));
    std::sort(keys.begin(), keys.end());
    rocks::SstFileWriter writer({}, tree->options());
    Require(writer.Open("/external.sst"));
    for (const std::string& key : keys) Require(writer.Put(key, "v"));
    Require(writer.Finish());
    Require(tree->db().IngestExternalFile({"/external.sst"}, {}));
    ExpectPromise(policy, tree.NextWindow());

    // With any deletes, Tree does not require written keys to be found.
    tree->recipe().deletes = 0.001;
    const double before = tree.Measure().keys;
    Require(rocks::DeleteFilesInRange(&tree->db(), tree->family(), nullptr,
                                      nullptr));
    EXPECT_LT(tree->Count(0).Total().keys, before / 10);
    ExpectPromise(policy, tree.NextWindow());
  }
}

TEST(Listener, GivesBloomsRateToAFullCompactionByCompactFiles) {
  SmallTree tree(Modest(), kAuto);
  tree.Grow(100);
  std::vector<rocks::LiveFileMetaData> files;
  tree->db().GetLiveFilesMetaData(&files);
  std::vector<std::string> names;
  names.reserve(files.size());
  for (const auto& file : files) names.push_back(file.name);
  Require(tree->db().CompactFiles({}, names, /*output_level=*/6));
  ExpectPromiseOfAuto(tree.Measure());
  ExpectFullSaving(tree.Fill(120));
}

TEST(Listener, TakesOverFromBloom) {
  SmallTree tree(Modest(), kBloom);
  tree.Grow(60);
  tree->recipe().policy = tree::PolicyNamed(kAuto);
  tree->Open();
  ExpectFullSaving(tree.Fill(100));
}

TEST(Listener, BoundsRatesByTheNewGoalAtOnce) {
  tree::Recipe recipe = Modest();
  auto policy = tree::PolicyNamed(kAuto)();
  recipe.policy = [&] { return policy; };
  const auto logger = RecordLog(recipe);
  SmallTree tree(recipe);
  tree.Grow(62);
  // As SetOptions() changes "table_factory.filter_policy.bits_per_key".
  Require(const_cast<rocks::FilterPolicy&>(*policy).ConfigureFromString(
      {}, "bits_per_key=16"));
  logger->Clear();
  tree.Grow(20);
  // This tree has under four sorted runs.
  EXPECT_LT(HighestLoggedRate(logger->Text()), 4 * internal::BloomRate(16));
}

// RocksDB says that the files of both of the last two levels are bottommost.
TEST(Listener, KeepsThePromiseWithPerKeyPlacement) {
  for (const bool listener : {true, false}) {
    tree::Recipe recipe = Modest();
    recipe.shape = tree::Shape::kUniversal;
    uint64_t hot_seconds = 0;
    recipe.adjust = [&](rocks::Options& options, auto&) {
      options.preclude_last_level_data_seconds = hot_seconds;
      // RocksDB 7.8 would compact for ever while no key grows old.
      options.disable_auto_compactions = hot_seconds != 0;
    };
    SmallTree tree(recipe, kAuto, listener);
    tree.Grow(30);
    Require(tree->db().CompactRange({}, nullptr, nullptr));
    // From now on, new keys stay out of the last level.
    hot_seconds = 1'000'000;
    tree->Open();
    tree.Grow(20);
    Require(tree->db().CompactRange({}, nullptr, nullptr));
    EXPECT_EQ(tree->Count(0).levels.size(), 2U);
    EXPECT_LE(tree.Measure().WasteToBloom(), 1.05);
  }
}

TEST(MaxRate, CapsEveryFile) {
  for (const char* policy :
       {"{id=alephfilter;auto_rates=true;max_rate=0.012}",
        "{id=alephfilter;budget_bits_per_key=5;max_rate=0.012}",
        "{id=alephfilter;rate=0.1;max_rate=0.012}"}) {
    for (const bool listener : {true, false}) {
      tree::Recipe recipe = Modest();
      const auto logger = RecordLog(recipe);
      SmallTree tree(recipe, policy, listener);
      tree.Grow(30);
      EXPECT_LE(HighestLoggedRate(logger->Text()), 0.012) << policy;
      EXPECT_GT(HighestLoggedRate(logger->Text()), 0.011) << policy;
      const Figures figures = tree.Measure();
      EXPECT_LE(figures.wasted / figures.asked, 0.012) << policy;
    }
  }
}

TEST(MaxRate, IsAFieldOfTheStruct) {
  FilterPolicyOptions options;
  options.max_rate = 0.001;
  EXPECT_TRUE(
      Contains(NewFilterPolicy(options)->ToString({}), "max_rate=0.001"));
  options.max_rate = 2;
  EXPECT_TRUE(Contains(
      OpenError(OptionsWith(NewFilterPolicy(options), NewMemTableFactory())),
      "max_rate=2"));
}

// Counts false positives, for blocks whose trailer takes much of the budget.
TEST(Budget, GivesNoBlockAWorseRateThanBloom) {
  for (const int bits : {2, 10, 20}) {
    Policy budget(
        "{id=alephfilter;budget_bits_per_key=" + std::to_string(bits) + "}");
    for (int keys = 1; keys < 700; keys += 1 + keys / 2) {
      constexpr int kQueries = 40'000;
      const std::string block = budget.Build(keys);
      const double expected = kQueries * internal::RoundedBloomRate(bits, keys);
      EXPECT_LE(kQueries * budget.Rate(block, kQueries),
                expected + 4 * std::sqrt(expected) + 1)
          << bits << " bits, " << keys << " keys";
      // Bloom's block has whole cache lines and 5 more bytes.
      EXPECT_LE(block.size(), (keys * bits + 511) / 512 * 64 + 5 + 16)
          << bits << " bits, " << keys << " keys";
    }
  }
}

}  // namespace
}  // namespace aleph::test

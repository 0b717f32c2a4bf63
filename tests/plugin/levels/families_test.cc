// One policy for many families and databases, and where it gives one rate.

#include <rocksdb/perf_context.h>
#include <rocksdb/perf_level.h>

#include <array>

#include "tests/plugin/levels/small_tree.h"
#include "tests/plugin/support/backwards_comparator.h"
#include "tests/plugin/support/blocks.h"
#include "tests/plugin/support/observers.h"

namespace aleph::test {
namespace {

tree::Recipe SharingOnePolicy(const char* policy) {
  tree::Recipe recipe;
  recipe.policy = [shared = tree::PolicyNamed(policy)()] { return shared; };
  recipe.keys_per_flush = 1000;
  recipe.lookups = 1000;
  return recipe;
}

// A second family in `large`'s database, with a twentieth of its writes and the
// same options.
class TinyFamily {
 public:
  explicit TinyFamily(SmallTree& large) : large_(large) {
    rocks::ColumnFamilyHandle* created = nullptr;
    Require(large->db().CreateColumnFamily(large->options(), "tiny", &created));
    family_.reset(created);
  }

  void Flush() {
    for (int i = 0; i < 50; ++i) {
      Require(
          large_->db().Put({}, family_.get(), large_->Present(keys_++), "v"));
    }
    Require(large_->db().Flush({}, family_.get()));
  }

  rocks::ColumnFamilyHandle* handle() { return family_.get(); }

 private:
  SmallTree& large_;
  std::unique_ptr<rocks::ColumnFamilyHandle> family_;
  uint64_t keys_ = 0;
};

tree::Counts CountFamily(SmallTree& tree, rocks::ColumnFamilyHandle* family) {
  constexpr int kLookups = 1000;
  tree::Counts counts{1, kLookups, {}};
  tree::LevelCounts& all = counts.levels[0];
  rocks::TablePropertiesCollection tables;
  Require(tree->db().GetPropertiesOfAllTables(family, &tables));
  for (const auto& [name, table] : tables) {
    all.keys += static_cast<double>(table->num_filter_entries);
    all.filter_bytes += static_cast<double>(table->filter_size);
  }
  rocks::SetPerfLevel(rocks::kEnableCount);
  rocks::get_perf_context()->Reset();
  for (int i = 0; i < kLookups; ++i) {
    EXPECT_FALSE(
        Get(tree->db(), tree->Absent(tree->Written() + i), {}, family));
  }
  all.absent_wasted =
      static_cast<double>(rocks::get_perf_context()->bloom_sst_hit_count);
  return counts;
}

// The counts of a large and a small tree, over three windows of flushes.
using TwoTrees = std::array<std::array<tree::Counts, 2>, 3>;

void ExpectPromisesOfBoth(TwoTrees (*grow)(const char* policy)) {
  const TwoTrees bloom = grow(kBloom);
  const TwoTrees automatic = grow(kAuto);
  const TwoTrees budget = grow(kBudget);
  for (size_t window = 0; window < bloom.size(); ++window) {
    for (size_t i = 0; i < 2; ++i) {
      SCOPED_TRACE(testing::Message() << "window " << window << ", tree " << i);
      ExpectPromises(bloom[window][i], automatic[window][i], budget[window][i]);
    }
  }
  EXPECT_LT(automatic.back()[0].BitsPerKey(), 6.2);
}

TEST(OnePolicy, ServesALargeAndATinyFamily) {
  ExpectPromisesOfBoth([](const char* policy) {
    SmallTree large(SharingOnePolicy(policy));
    TinyFamily tiny(large);
    TwoTrees counts;
    for (int i = 0; i < 3 * tree::kCountedFlushes; ++i) {
      tiny.Flush();
      large->Flush();
      counts[i / tree::kCountedFlushes][0] +=
          CountFamily(large, large->db().DefaultColumnFamily());
      counts[i / tree::kCountedFlushes][1] += CountFamily(large, tiny.handle());
    }
    return counts;
  });
}

TEST(OnePolicy, ServesTwoDatabasesWhoseFamiliesShareAName) {
  ExpectPromisesOfBoth([](const char* policy) {
    tree::Recipe recipe = SharingOnePolicy(policy);
    SmallTree random(recipe);
    recipe.shape = tree::Shape::kInOrder;
    SmallTree in_order(recipe);
    TwoTrees counts;
    for (int i = 0; i < 3 * tree::kCountedFlushes; ++i) {
      random->Flush();
      in_order->Flush();
      counts[i / tree::kCountedFlushes][0] += random->Count(1000);
      counts[i / tree::kCountedFlushes][1] += in_order->Count(1000);
    }
    return counts;
  });
}

// The rates in aleph's lines of a LOG.
std::vector<double> LoggedRates(const std::string& log) {
  std::vector<double> rates;
  for (size_t at = 0; (at = log.find("[alephfilter]", at)) != std::string::npos;
       ++at) {
    rates.push_back(std::stod(log.substr(log.find("rate=", at) + 5, 20)));
  }
  return rates;
}

TEST(OnePolicy, ForgetsADatabaseWhenItsLoggerServesAnother) {
  const auto logger = std::make_shared<RecordingLogger>();
  tree::Recipe recipe = SharingOnePolicy(kAuto);
  recipe.adjust = [&](rocks::Options& options, auto&) {
    options.info_log = logger;
  };
  SmallTree(recipe)->Fill(60'000);
  EXPECT_GT(LoggedRates(logger->text).size(), 60U);
  EXPECT_TRUE(Contains(logger->text, "share=0.0"));

  recipe.shape = tree::Shape::kBulkLoad;
  logger->text.clear();
  SmallTree(recipe)->Fill(20'000);
  EXPECT_TRUE(Contains(logger->text, "share=1"));
  for (const double rate : LoggedRates(logger->text)) EXPECT_LT(rate, 0.0096);
}

TEST(OneRate, WhereTwoDatabasesShareALogger) {
  const auto logger = std::make_shared<RecordingLogger>();
  tree::Recipe recipe = SharingOnePolicy(kAuto);
  recipe.adjust = [&](rocks::Options& options, auto&) {
    options.info_log = logger;
  };
  SmallTree first(recipe);
  SmallTree second(recipe);
  first->Fill(20'000);
  EXPECT_TRUE(
      Contains(logger->text, "(one rate: several databases share one LOG)"));
  EXPECT_FALSE(Contains(logger->text, "share="));
}

TEST(OneRate, WhereBytesDoNotShowTheOrder) {
  const BackwardsComparator comparator;
  const auto logger = std::make_shared<RecordingLogger>();
  tree::Recipe recipe = SharingOnePolicy(kAuto);
  recipe.adjust = [&](rocks::Options& options, auto&) {
    options.info_log = logger;
    options.comparator = &comparator;
  };
  SmallTree(recipe)->Fill(20'000);
  EXPECT_TRUE(
      Contains(logger->text, "(one rate: bytes do not show the key order)"));
  for (const double rate : LoggedRates(logger->text)) EXPECT_LT(rate, 0.0096);
}

// Rates by level would give the upper levels 9 bits per key and more.
TEST(OneRate, WhereTheLastLevelHasNoFilter) {
  tree::Recipe recipe = SharingOnePolicy(kAuto);
  SmallTree ordinary(recipe);
  recipe.adjust = [](rocks::Options& options, auto&) {
    options.optimize_filters_for_hits = true;
  };
  EXPECT_NEAR(SmallTree(recipe)->Fill(100'000).BitsPerKey(), 7.1, 0.2);
  EXPECT_NEAR(SmallTree(recipe, kBudget)->Fill(100'000).BitsPerKey(), 10, 0.3);
  // The policy cannot tell which family has the option, but sees it in time.
  EXPECT_LT(ordinary->Fill(100'000).BitsPerKey(), 6.3);
}

TEST(OneRate, ForExternalFilesAndWithNoLogger) {
  // Bloom would fill whole cache lines with this many keys.
  Policy automatic(kAuto);
  EXPECT_EQ(automatic.Build(5120), Policy(kCompact).Build(5120));
  automatic.context.reason = rocks::TableFileCreationReason::kCompaction;
  automatic.context.level_at_creation = 3;
  EXPECT_EQ(automatic.Build(5120), Policy(kCompact).Build(5120));
  EXPECT_NEAR(Policy(kBudget).Build(80'000).size(), 100'000, 1000);
}

TEST(ByLevel, KeepsANamedLayout) {
  const auto logger = std::make_shared<RecordingLogger>();
  tree::Recipe recipe =
      SharingOnePolicy("{id=alephfilter:10:auto;layout=quotient}");
  recipe.adjust = [&](rocks::Options& options, auto&) {
    options.info_log = logger;
  };
  SmallTree(recipe)->Fill(20'000);
  EXPECT_TRUE(Contains(logger->text, "level=6 layout=quotient rate=0.01"));
  EXPECT_FALSE(Contains(logger->text, "layout=compact"));
}

TEST(ByLevel, SurvivesTheFailureOfEachAllocation) {
  for (int call = 0;; ++call) {
    RecordingLogger logger;
    Policy policy(kAuto);
    policy.context.info_log = &logger;
    policy.context.reason = rocks::TableFileCreationReason::kCompaction;
    policy.context.level_at_creation = 3;
    std::unique_ptr<const char[]> buffer;
    rocks::Slice block;
    bool failed = false;
    {
      const HeapWatch watch(call);
      auto builder = policy.NewBuilder();
      if (builder == nullptr) continue;
      std::array<char, 24> key{};
      for (int i = 0; i < 500; ++i) {
        std::snprintf(key.data(), key.size(), "%020d", i);
        builder->AddKey(key.data());
      }
      block = builder->Finish(&buffer);
      builder.reset();
      failed = watch.Failed();
    }
    ASSERT_TRUE(policy.NewReader(block)->MayMatch("00000000000000000499"))
        << call;
    ASSERT_LT(policy.Rate(policy.Build(500), 1000), 0.03) << "the next file";
    if (failed) continue;
    EXPECT_GT(call, 50);
    break;
  }
}

}  // namespace
}  // namespace aleph::test

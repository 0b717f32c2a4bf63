// Rates by level where one policy object serves several column families or
// databases, and the cases in which every file gets the same rate.

#include <array>
#include <functional>

#include "tests/plugin/levels/small_tree.h"
#include "tests/plugin/support/backwards_comparator.h"
#include "tests/plugin/support/blocks.h"
#include "tests/plugin/support/observers.h"

namespace aleph::test {
namespace {

// Every tree that is made from the result has the same policy object.
tree::Recipe SharingOnePolicy(const char* policy, bool listener = true) {
  tree::Recipe recipe;
  recipe.listener = listener;
  recipe.policy = [shared = tree::PolicyNamed(policy)()] { return shared; };
  recipe.keys_per_flush = 1000;
  recipe.lookups = 16;  // For Tree::Fill(), where it only checks answers.
  return recipe;
}

// A second column family in the database of `large`, with the same options and
// a twentieth of the writes.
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

  Figures Measure() { return meter_.Measure(*large_, family_.get(), keys_); }

  void ExpectFilteredLookups() {
    const uint64_t rejections = SstRejections([this] {
      for (uint64_t i = 0; i < keys_; i += 10) {
        EXPECT_TRUE(Get(large_->db(), large_->Present(i), {}, family_.get()));
        EXPECT_FALSE(Get(large_->db(), large_->Absent(i), {}, family_.get()));
      }
    });
    EXPECT_GT(rejections, keys_ / 10);
  }

 private:
  SmallTree& large_;
  std::unique_ptr<rocks::ColumnFamilyHandle> family_;
  uint64_t keys_ = 0;
  FilterMeter meter_;
};

// Checks two trees over two windows of flushes. `flush` flushes both and
// returns their figures. The first tree must have levels to gain from.
void ExpectPromiseInBoth(const std::string& policy,
                         const std::function<std::array<Figures, 2>()>& flush) {
  for (int window = 1; window <= 2; ++window) {
    std::array<Figures, 2> sums;
    while (sums[0].moments < tree::kCountedFlushes) {
      const std::array<Figures, 2> moment = flush();
      sums[0] += moment[0];
      sums[1] += moment[1];
    }
    for (size_t i = 0; i < 2; ++i) {
      SCOPED_TRACE(testing::Message() << "window " << window << ", tree " << i);
      ExpectPromise(policy, sums[i]);
    }
    if (policy == kAuto && window == 2) {
      EXPECT_LT(sums[0].BitsPerKey(), 6.2);
    }
  }
}

TEST(OnePolicy, ServesALargeAndATinyFamily) {
  for (const auto& [policy, listener] : kSettings) {
    SmallTree large(SharingOnePolicy(policy, listener));
    TinyFamily tiny(large);
    ExpectPromiseInBoth(policy, [&] {
      tiny.Flush();
      large->Flush();
      return std::array{large.Measure(), tiny.Measure()};
    });
    tiny.ExpectFilteredLookups();
  }
}

TEST(OnePolicy, ServesTwoDatabasesWhoseFamiliesShareAName) {
  for (const auto& [policy, listener] : kSettings) {
    tree::Recipe recipe = SharingOnePolicy(policy, listener);
    SmallTree random(recipe);
    recipe.shape = tree::Shape::kInOrder;
    SmallTree in_order(recipe);
    ExpectPromiseInBoth(policy, [&] {
      random->Flush();
      in_order->Flush();
      return std::array{random.Measure(), in_order.Measure()};
    });
  }
}

TEST(OnePolicy, ForgetsADatabaseWhenItsLoggerServesAnother) {
  tree::Recipe recipe = SharingOnePolicy(kAuto, /*listener=*/false);
  const auto logger = RecordLog(recipe);
  SmallTree(recipe).Grow(60);
  EXPECT_GT(HighestLoggedRate(logger->Text()), 0.02);

  recipe.shape = tree::Shape::kBulkLoad;
  logger->Clear();
  SmallTree(recipe)->Fill(20'000);
  EXPECT_LT(HighestLoggedRate(logger->Text()), 0.0096);
}

TEST(OneLogger, ServesTwoDatabases) {
  for (const auto& [policy, listener] : kSettings) {
    tree::Recipe recipe = SharingOnePolicy(policy, listener);
    recipe.keys_per_flush = 500;
    RecordLog(recipe);
    SmallTree first(recipe);
    recipe.seed = 1;
    SmallTree second(recipe);
    std::array<Figures, 2> sums;
    for (int flush = 0; flush < 100; ++flush) {
      first->Flush();
      sums[0] += first.Measure();
      if (flush % 3 != 0) continue;
      second->Flush();
      sums[1] += second.Measure();
    }
    for (const Figures& figures : sums) {
      EXPECT_LE(figures.WasteToBloom(), 1.05);
      EXPECT_LE(figures.BitsPerKey(), !IsAuto(policy) ? 10.3
                                      : listener      ? 6.9
                                                      : 10);
    }
  }
}

TEST(OneLogger, WithManyOwnersStillGetsRatesByLevel) {
  tree::Recipe recipe = SharingOnePolicy(kAuto, /*listener=*/false);
  const auto logger = RecordLog(recipe);
  SmallTree(recipe).Grow(1);
  const std::vector<std::shared_ptr<RecordingLogger>> owners(10, logger);
  EXPECT_LT(SmallTree(recipe).Fill(100).BitsPerKey(), 6.2);
}

TEST(OneRate, WhereBytesDoNotShowTheOrder) {
  const BackwardsComparator comparator;
  for (const bool listener : {true, false}) {
    tree::Recipe recipe = SharingOnePolicy(kAuto, listener);
    recipe.adjust = [&](rocks::Options& options, auto&) {
      options.comparator = &comparator;
    };
    const auto logger = RecordLog(recipe);
    SmallTree tree(recipe);
    tree.Grow(20);
    tree->Open();
    tree.Grow(20);
    EXPECT_TRUE(Contains(logger->Text(),
                         "(one rate: bytes do not show the key order)"));
    EXPECT_FALSE(Contains(logger->Text(), "share="));
    EXPECT_LT(HighestLoggedRate(logger->Text()), 0.0096);
  }
}

TEST(ByLevel, GoesOnAfterKeysWithALongCommonStart) {
  for (const bool listener : {true, false}) {
    SmallTree tree(SharingOnePolicy(kAuto, listener));
    tree.Grow(10);
    for (const char* end : {"a", "b"}) {
      Require(tree->db().Put({}, std::string(200, 'k') + end, "v"));
    }
    Require(tree->db().Flush({}));
    EXPECT_LT(tree.Fill(90).BitsPerKey(), 6.2);
  }
}

// With optimize_filters_for_hits only the upper levels have filters, and rates
// by level would give those 9 bits per key and more.
TEST(OneRate, WhereTheLastLevelHasNoFilter) {
  for (const auto& [policy, listener] : kSettings) {
    tree::Recipe recipe = SharingOnePolicy(policy, listener);
    recipe.adjust = [](rocks::Options& options, auto&) {
      options.optimize_filters_for_hits = true;
    };
    SmallTree for_hits(recipe);
    EXPECT_NEAR(for_hits.Fill(60).BitsPerKey(), IsAuto(policy) ? 7.1 : 10, 0.2);
    if (policy != kAuto) continue;
    // Another database with the same policy object is not affected.
    recipe.adjust = nullptr;
    EXPECT_LT(SmallTree(recipe).Fill(100).BitsPerKey(), 6.3);
  }
}

TEST(OneRate, ForExternalFilesAndWithNoLogger) {
  // 5,120 keys fill whole cache lines of a Bloom filter, so `auto` makes no
  // correction for Bloom's rounding.
  Policy automatic(kAuto);
  EXPECT_EQ(automatic.Build(5120), Policy(kCompact).Build(5120));
  automatic.context.reason = rocks::TableFileCreationReason::kCompaction;
  automatic.context.level_at_creation = 3;
  EXPECT_EQ(automatic.Build(5120), Policy(kCompact).Build(5120));
  EXPECT_NEAR(Policy(kBudget).Build(80'000).size(), 100'000, 1000);
}

TEST(ByLevel, KeepsANamedLayout) {
  tree::Recipe recipe =
      SharingOnePolicy("{id=alephfilter:10:auto;layout=quotient}");
  const auto logger = RecordLog(recipe);
  SmallTree(recipe).Grow(20);
  EXPECT_TRUE(Contains(logger->Text(), "level=6 layout=quotient rate=0.01"));
  EXPECT_FALSE(Contains(logger->Text(), "layout=compact"));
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
    EXPECT_GT(call, 20);
    break;
  }
}

}  // namespace
}  // namespace aleph::test

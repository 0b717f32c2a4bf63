// The three table options that do nothing unless the policy implements them.

#include <rocksdb/cache.h>

#include <map>

#include "plugin/compat/cache.h"
#include "plugin/policy/bits_builder.h"
#include "tests/plugin/support/blocks.h"

namespace aleph::test {
namespace {

ALEPH_FOR_BOTH_LAYOUTS(TableOptions);

internal::BlockBuilder::Options BlockOptionsFor(const char* policy) {
  return {0.01, policy == kCompact ? Layout::kCompact : Layout::kQuotient};
}

TEST_P(TableOptions, DetectsACorruptedBlockWhenAsked) {
  for (const bool detect : {false, true}) {
    Policy policy(GetParam());
    policy.table.detect_filter_construct_corruption = detect;
    const auto builder = policy.NewBuilder();
    AddKeys(*builder, 0, 5000);
    std::unique_ptr<const char[]> buffer;
    std::string block = builder->Finish(&buffer).ToString();
    for (size_t i = 0; i < 16; ++i) block[block.size() / 2 + i] ^= 0x55;
    ASSERT_LT(policy.Matches(block, 0, 5000), 5000);
    EXPECT_EQ(builder->MaybePostVerify(block).IsCorruption(), detect);

    AddKeys(*builder, 0, 5000);
    EXPECT_EQ(policy.Matches(Finish(*builder), 0, 5000), 5000);
  }
}

// Hands out zeroed memory, and can damage what has been written to it.
class FlakyMemory : public internal::MemorySource {
 public:
  void* Allocate(size_t bytes) noexcept override {
    void* memory = std::calloc(1, bytes);
    live_[static_cast<char*>(memory)] = bytes;
    return memory;
  }
  void Free(void* memory, size_t) noexcept override {
    live_.erase(static_cast<char*>(memory));
    std::free(memory);
  }

  std::map<char*, std::string> Snapshot() const {
    std::map<char*, std::string> copies;
    for (const auto& [memory, bytes] : live_) copies[memory] = {memory, bytes};
    return copies;
  }

  // Flips a bit in the middle of the longest stretch of bytes that differ from
  // `before`. That stretch holds fingerprints, and not a count or a pointer.
  void DamageWritesSince(const std::map<char*, std::string>& before) const {
    char* victim = nullptr;
    size_t longest = 0;
    for (const auto& [memory, now] : Snapshot()) {
      const auto old = before.find(memory);
      size_t run = 0;
      for (size_t i = 0; i < now.size(); ++i) {
        const bool known = old != before.end() && i < old->second.size();
        run = now[i] != (known ? old->second[i] : '\0') ? run + 1 : 0;
        if (run > longest) victim = memory + i - (longest = run) / 2;
      }
    }
    ASSERT_NE(victim, nullptr);
    *victim ^= 0x10;
  }

 private:
  std::map<char*, size_t> live_;
};

TEST_P(TableOptions, DetectsACorruptedTable) {
  Policy policy(GetParam());
  policy.table.detect_filter_construct_corruption = true;
  FlakyMemory memory;
  auto options = BlockOptionsFor(GetParam());
  options.memory = &memory;
  internal::SizeClassFitter fitter;
  internal::BitsBuilder builder(options, policy.context, fitter);
  const auto before = memory.Snapshot();
  AddKeys(builder, 0, 100);
  memory.DamageWritesSince(before);

  std::unique_ptr<const char[]> buffer;
  rocks::Status status;
  const rocks::Slice block = builder.Finish(&buffer, &status);
  EXPECT_TRUE(status.IsCorruption()) << status.ToString();
  EXPECT_EQ(policy.Matches(block, 0, 100), 100);
}

void ChargeConstructionTo(std::shared_ptr<rocks::Cache> cache,
                          rocks::BlockBasedTableOptions* table) {
  table->block_cache = std::move(cache);
  table->cache_usage_options
      .options_overrides[rocks::CacheEntryRole::kFilterConstruction]
      .charged = rocks::CacheEntryRoleOptions::Decision::kEnabled;
}

TEST_P(TableOptions, ChargesTheBlockCacheWhenAsked) {
  constexpr size_t kKeys = 1'000'000;
  constexpr size_t kCapacity = size_t{64} << 20;
  for (const auto& cache :
       {rocks::NewLRUCache(kCapacity),
        rocks::HyperClockCacheOptions(kCapacity, 4096).MakeSharedCache()}) {
    const size_t idle = cache->GetUsage();
    Policy policy(GetParam());
    policy.table.block_cache = cache;
    auto builder = policy.NewBuilder();
    AddKeys(*builder, 0, kKeys);
    EXPECT_EQ(cache->GetUsage(), idle);

    ChargeConstructionTo(cache, &policy.table);
    builder = policy.NewBuilder();
    AddKeys(*builder, 0, kKeys);
    EXPECT_GT(cache->GetUsage() - idle, 2 * kKeys);
    EXPECT_LT(cache->GetUsage() - idle, 7 * kKeys);
    const size_t bytes = Finish(*builder).size();
    EXPECT_GE(cache->GetUsage() - idle, bytes);
    EXPECT_LT(cache->GetUsage() - idle, bytes + (1 << 20));
    builder.reset();
    EXPECT_EQ(cache->GetUsage(), idle);
  }
}

TEST(CacheCharge, ShowsInTheStatisticsAsFilterConstruction) {
  Policy policy(kQuotient);
  ChargeConstructionTo(rocks::NewLRUCache(64 << 20), &policy.table);
  const auto builder = policy.NewBuilder();
  AddKeys(*builder, 0, 200'000);

  rocks::Options options = OptionsFrom("stats_dump_period_sec=0");
  options.table_factory.reset(rocks::NewBlockBasedTableFactory(policy.table));
  Database db(options);
  std::map<std::string, std::string> stats;
  ASSERT_TRUE(
      db->GetMapProperty(rocks::DB::Properties::kBlockCacheEntryStats, &stats));
  EXPECT_GT(std::stoll(stats.at("bytes.filter-construction")), 400'000);
}

TEST_P(TableOptions, ARefusedChargeStillBuildsTheFilter) {
  Policy policy(GetParam());
  const std::string uncharged = policy.Build(200'000);
  ChargeConstructionTo(rocks::NewLRUCache(300'000, 0, /*strict=*/true),
                       &policy.table);
  EXPECT_EQ(policy.Build(200'000), uncharged);
  EXPECT_EQ(policy.table.block_cache->GetUsage(), 0U);
}

// Four classes to each doubling, like jemalloc.
size_t CoarseSizeClass(size_t bytes) {
  size_t step = 16;
  while (8 * step < bytes) step *= 2;
  return (bytes + step - 1) / step * step;
}

TEST_P(TableOptions, FitsBlocksToSizeClassesAtTheTargetRate) {
  Policy policy(GetParam());
  struct Totals {
    size_t allocated = 0;
    size_t wasted = 0;
    double rate = 0;
  };
  const auto build_many = [&](bool optimize) {
    constexpr int kBlocks = 120;
    policy.table.optimize_filters_for_memory = optimize;
    internal::SizeClassFitter fitter(CoarseSizeClass);
    internal::BitsBuilder builder(BlockOptionsFor(GetParam()), policy.context,
                                  fitter);
    Totals totals;
    for (int i = 0; i < kBlocks; ++i) {
      const int keys = 3000 + 37 * i;
      AddKeys(builder, 0, keys);
      const std::string block = Finish(builder);
      EXPECT_EQ(policy.Matches(block, 0, keys), keys);
      const size_t loaded = block.size() + 5;
      totals.allocated += CoarseSizeClass(loaded);
      totals.wasted += CoarseSizeClass(loaded) - loaded;
      totals.rate +=
          policy.Matches(block, -5000 * (i + 1), -5000 * i) / 5000.0 / kBlocks;
    }
    return totals;
  };
  const Totals plain = build_many(false);
  const Totals fitted = build_many(true);
  EXPECT_LT(fitted.allocated, 0.98 * plain.allocated);
  EXPECT_LT(fitted.wasted, plain.wasted / 2);
  EXPECT_LT(fitted.rate, 0.0106);
}

TEST_P(TableOptions, FitsNoBlockToASizeClassAboveTheHighestRate) {
  const auto highest = [](double limit) {
    using Fitter = internal::SizeClassFitter;
    Fitter fitter(CoarseSizeClass);
    internal::BlockBuilder builder(BlockOptionsFor(GetParam()));
    double rate = 0;
    for (uint64_t i = 1; i <= 8000; ++i) {
      builder.Add(i * 0x9e3779b97f4a7c15);
      if (i < 3000 || i % 37 != 0) continue;
      rate = std::max(
          rate, fitter.Fit(builder, builder.Plan(), Fitter::Keep::kRate, limit)
                    .block.rate);
    }
    return rate;
  };
  EXPECT_GT(highest(1), 0.012);
  EXPECT_LE(highest(0.011), 0.011);
}

TEST_P(TableOptions, FitsBlocksToTheRealAllocator) {
  Policy policy(GetParam());
  policy.table.optimize_filters_for_memory = true;
  for (int keys = 1; keys < 300'000; keys *= 3) {
    const std::string block = policy.Build(keys);
    EXPECT_EQ(policy.Matches(block, 0, keys), keys);
    EXPECT_LT(policy.Rate(block, 50'000), 0.015);
  }
}

}  // namespace
}  // namespace aleph::test

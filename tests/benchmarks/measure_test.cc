// Tests the parts of benchmarks/support that need RocksDB, and the description
// of filter blocks that they use.

#include "benchmarks/support/measure.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rocksdb/utilities/object_registry.h>

#include <cmath>
#include <stdexcept>
#include <tuple>
#include <vector>

#include "benchmarks/support/heap_meter.h"
#include "benchmarks/support/policy_text.h"
#include "core/sealed/trailer.h"
#include "plugin/inspect/file_filter.h"

namespace aleph::measure {
namespace {

constexpr size_t kMeasuredKeys = 30'000;

KeyList MeasuredKeys() {
  KeyList keys;
  keys.GenerateUpTo(kPresent, kMeasuredKeys);
  return keys;
}

TEST(HeapMeter, KeepsThePeakAfterMemoryIsFreed) {
  constexpr std::align_val_t kAlignment{256};
  const HeapMeter meter;
  void* plain = operator new(100'000);
  void* aligned = operator new(50'000, kAlignment);
  operator delete(plain);
  operator delete(aligned, kAlignment);
  const size_t live = meter.LiveBytes();
  const size_t peak = meter.PeakBytes();
  EXPECT_EQ(live, 0);
  EXPECT_GE(peak, 150'000);
  EXPECT_LT(peak, 160'000);
}

// Bloom's builder keeps 8 bytes for each key, inside RocksDB's own library.
TEST(Measure, FindsBloomsKnownCosts) {
  const Measurement m = MeasureSpace(Policy("bloomfilter:10"), MeasuredKeys(),
                                     kMeasuredKeys, 200'000);
  EXPECT_NEAR(8.0 * m.bytes / m.keys, 10, 0.05);
  EXPECT_NEAR(1.0 * m.peak_bytes / m.keys, 9.5, 0.3);
  EXPECT_NEAR(1.0 * m.false_positives / m.absent_queries, 0.0097, 0.0015);
}

TEST(Measure, BuildsEachFormatWholeAndInPartitions) {
  const KeyList keys = MeasuredKeys();
  const std::vector<std::pair<std::string, std::string>> formats = {
      {"bloomfilter:10", "bloom"},
      {"ribbonfilter:10:-1", "ribbon"},
      {"alephfilter:10", "aleph"},
      {"alephfilter:10:auto", "aleph-compact"},
      {"{id=alephfilter;bits_per_key=10;layout=compact}", "aleph-compact"}};
  for (const auto& [spec, name] : formats) {
    SCOPED_TRACE(spec);
    const Policy policy(spec);
    const std::vector<Block> whole = BuildFile(policy, keys, keys.size());
    ASSERT_EQ(whole.size(), 1);
    EXPECT_EQ(NameOf(internal::FormatOf(whole[0].bytes.ToStringView())), name);

    const Measurement m =
        MeasureSpace(policy, keys, keys.size(), 50'000, {4096});
    EXPECT_EQ(m.keys, kMeasuredKeys);
    EXPECT_EQ(m.false_negatives, 0);
    EXPECT_EQ(m.absent_queries, 50'000);
    EXPECT_NEAR(m.false_positives, 480, 150);
    EXPECT_NEAR(m.blocks, m.bytes / 4096.0, 1.5);
    EXPECT_GT(m.peak_bytes, m.bytes);
    EXPECT_EQ(MeasureSpace(policy, KeyList(), 0, 200'000).false_positives, 0);
  }
}

TEST(Measure, CountsKeysThatAFilterLacks) {
  const KeyList keys = MeasuredKeys();
  const Policy policy("bloomfilter:30");
  const std::vector<Block> blocks = BuildFile(policy, keys, 1000);
  const auto reader = policy.NewReader(blocks[0].bytes);
  EXPECT_EQ(CountFalseNegatives(*reader, keys, 0, 1010), 10);
}

TEST(BlockRate, AgreesWithRocksDbsReader) {
  constexpr size_t kQueries = 300'000;
  const KeyList keys = MeasuredKeys();
  for (const Policy& policy :
       {Policy("bloomfilter:4"), Policy("bloomfilter:10"),
        Policy("ribbonfilter:5.5:-1"), Policy("ribbonfilter:10:-1")}) {
    for (const size_t count : {size_t{1500}, kMeasuredKeys}) {
      const Block block = policy.Build(*policy.NewBuilder(), keys, 0, count);
      const double matched =
          CountFalsePositives(*policy.NewReader(block.bytes), 0, kQueries);
      const double rate = internal::RateOf(block.bytes.ToStringView());
      EXPECT_NEAR(rate * kQueries / matched, 1, 0.08) << count << ", " << rate;
    }
  }
}

// A model of independent probes fails this test: it gives five sixths of the
// real rate at 10 bits per key, and a quarter of it at 16.
TEST(BlockRate, OfLegacyBloomAgreesWithRocksDbsReader) {
  constexpr size_t kQueries = 1'000'000;
  const KeyList keys = MeasuredKeys();
  rocksdb::BlockBasedTableOptions legacy;
  legacy.format_version = 4;
  for (const char* spec :
       {"bloomfilter:6", "bloomfilter:10", "bloomfilter:16"}) {
    for (const size_t partition_bytes : {0, 4096}) {
      const Policy policy(spec, legacy);
      const std::vector<Block> blocks =
          BuildFile(policy, keys, keys.size(), {partition_bytes});
      internal::FileFilter filter;
      double matches = 0;
      for (const Block& block : blocks) {
        filter.AddBlock(block.bytes.ToStringView());
        matches += CountFalsePositives(*policy.NewReader(block.bytes), 0,
                                       kQueries * block.keys / keys.size());
      }
      EXPECT_EQ(filter.blocks, blocks.size());
      EXPECT_THAT(filter.bytes_by_format,
                  testing::ElementsAre(testing::Key(BlockFormat::kBloom)));
      // Four standard errors of the filter's own 100,000 queries.
      EXPECT_NEAR(filter.rate * kQueries / matches, 1,
                  4 / std::sqrt(100'000 * matches / kQueries))
          << spec << ", " << partition_bytes;
    }
  }
}

TEST(BlockFormat, OfBlocksThatHoldNoFilter) {
  using internal::BlockKind;
  const std::string aleph_empty(internal::TrivialBlock(BlockKind::kEmpty));
  const std::tuple<std::string, const char*, double> cases[] = {
      {"", "empty", 0},
      {aleph_empty, "empty", 0},
      {std::string(6, '\0'), "match-all", 1},
      {std::string(internal::TrivialBlock(BlockKind::kMatchAll)), "match-all",
       1},
      {aleph_empty.substr(1), "unknown", 1},
      {std::string(21, '\xfd'), "unknown", NAN}};
  for (const auto& [block, name, rate] : cases) {
    EXPECT_STREQ(NameOf(internal::FormatOf(block)), name);
    EXPECT_THAT(internal::RateOf(block), testing::NanSensitiveDoubleEq(rate));
  }
}

// A Bloom policy that records optimize_filters_for_memory as its last builder
// saw it.
struct SpyPolicy : rocksdb::FilterPolicy {
  const char* Name() const override { return "spy"; }
  const char* CompatibilityName() const override { return Name(); }
  rocksdb::FilterBitsBuilder* GetBuilderWithContext(
      const rocksdb::FilterBuildingContext& context) const override {
    rounds = context.table_options.optimize_filters_for_memory;
    return bloom->GetBuilderWithContext(context);
  }
  rocksdb::FilterBitsReader* GetFilterBitsReader(
      const rocksdb::Slice& /*contents*/) const override {
    return nullptr;
  }

  static inline bool rounds = false;
  std::unique_ptr<const FilterPolicy> bloom{rocksdb::NewBloomFilterPolicy(10)};
};

TEST(Policy, RoundsBlocksIfThisReleaseDoesByDefault) {
  rocksdb::ObjectLibrary::Default()->AddFactory<const rocksdb::FilterPolicy>(
      "spy", [](const std::string&, auto* guard, std::string*) {
        *guard = std::make_unique<SpyPolicy>();
        return guard->get();
      });
  rocksdb::BlockBasedTableOptions options;
  Policy("spy").NewBuilder();
  EXPECT_EQ(SpyPolicy::rounds, options.optimize_filters_for_memory);
  options.optimize_filters_for_memory = !options.optimize_filters_for_memory;
  Policy("spy", options).NewBuilder();
  EXPECT_EQ(SpyPolicy::rounds, options.optimize_filters_for_memory);
}

TEST(ParsePolicy, ReadsTheTextAsADatabaseDoes) {
  struct Case {
    const char* text;
    const char* name;
    std::optional<double> bloom_bits;
    bool rates_by_level;
  };
  const Case cases[] = {
      {"bloomfilter:9.5:false", "bloomfilter", 9.5, false},
      {"bloomfilter:200", "bloomfilter", 100, false},
      {"bloomfilter:0", "bloomfilter", {}, false},
      {"{id=ribbonfilter:16:0;bloom_before_level=0;}", "ribbonfilter", 16,
       false},
      {"ALEPHFILTER:12:AUTO", "alephfilter", 12, true},
      {"{id=alephfilter}", "alephfilter", 10, false},
      {"{id=alephfilter;bits_per_key=8;auto_rates=1}", "alephfilter", 8, true},
      {"{id=alephfilter;budget_bits_per_key=7}", "alephfilter", {}, true},
      {"{id=alephfilter;budget_bits_per_key=;}", "alephfilter", 10, false},
      {"{id=alephfilter;rate=0.001;later_option=1}", "alephfilter", {}, false},
      {"{id=alephfilter;bits_per_key=8;auto_rates=true;write_as=bloomfilter:"
       "16}",
       "alephfilter", 16, false},
      {"{id=app.Cuckoo;bits_per_key=12;auto_rates=true}", "", {}, false},
      {"cuckoofilter:12", "", {}, false},
      {"{id=alephfilter;bits_per_key=12;layout=none}", "", {}, false},
      {"ribbonfilter:10:99999999999", "", {}, false},
      {"nullptr", "", {}, false}};
  for (const Case& one : cases) {
    SCOPED_TRACE(one.text);
    const ParsedPolicy parsed = ParsePolicy(one.text);
    EXPECT_EQ(parsed.name, one.name);
    EXPECT_EQ(parsed.is_aleph, parsed.name == "alephfilter");
    EXPECT_EQ(parsed.bloom_bits, one.bloom_bits);
    EXPECT_EQ(parsed.rates_by_level, one.rates_by_level);
  }
}

auto ThrowsWith(const std::string& text) {
  return testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(text));
}

TEST(Policy, RefusesAStringThatGivesNoFilter) {
  for (const std::string spec :
       {"alefilter:10", "alephfilter:ten", "bloomfilter:0", ""}) {
    EXPECT_THAT([&] { return Policy(spec); },
                ThrowsWith("filter_policy=" + spec + ":"));
  }
}

TEST(Policy, TakesEitherLayoutUnlessOneIsNamed) {
  const KeyList keys = MeasuredKeys();
  const auto builder = Policy("{id=alephfilter;layout=compact}").NewBuilder();
  EXPECT_NO_THROW(Policy("alephfilter:4").Build(*builder, keys, 0, 5000));
  EXPECT_THAT(
      [&] {
        Policy("{id=alephfilter;layout=quotient}")
            .Build(*builder, keys, 0, 5000);
      },
      ThrowsWith("but it built aleph-compact"));
  EXPECT_THROW(
      Policy("{id=alephfilter;layout=QUOTIENT}").Build(*builder, keys, 0, 5000),
      std::runtime_error);
  const Policy never_compact("{id=alephfilter;compact_from_level=2147483647}");
  EXPECT_NO_THROW(BuildFile(never_compact, keys, 5000));
}

TEST(Policy, RefusesABlockOfAnotherFormat) {
  const KeyList keys = MeasuredKeys();
  const auto builder = Policy("bloomfilter:10").NewBuilder();
  EXPECT_THAT(
      [&] { Policy("alephfilter:10").Build(*builder, keys, 0, keys.size()); },
      ThrowsWith("but it built bloom"));
}

}  // namespace
}  // namespace aleph::measure

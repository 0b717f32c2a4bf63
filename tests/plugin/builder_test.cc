// What RocksDB expects of a FilterBitsBuilder, and what its filters achieve.

#include <algorithm>
#include <climits>
#include <cmath>
#include <thread>

#include "core/bloom_model.h"
#include "core/sealed/block_reader.h"
#include "tests/plugin/support/blocks.h"
#include "tests/plugin/support/observers.h"

namespace aleph::test {
namespace {

ALEPH_FOR_BOTH_LAYOUTS(Builder);

std::string WithBits(const char* layout, double bits) {
  return "{id=alephfilter;bits_per_key=" + std::to_string(bits) +
         (layout == kCompact ? ";layout=compact}" : "}");
}

// The target plus four standard deviations of a sample of `probes`.
double Ceiling(double rate, int probes) {
  return rate + 4 * std::sqrt(rate / probes);
}

TEST_P(Builder, FindsEveryKeyAtEveryCount) {
  const Policy policy(GetParam());
  for (int count = 0; count < 200'000; count += 1 + count / 4) {
    const std::string block = policy.Build(count);
    ASSERT_EQ(policy.Matches(block, 0, count), count);
    EXPECT_LE(policy.Rate(block, 20'000), Ceiling(0.0100, 20'000)) << count;
  }
}

TEST_P(Builder, IsSmallerThanBloomAtBloomsRate) {
  constexpr int kKeys = 200'000;
  constexpr int kProbes = 400'000;
  for (const double bits : {6.0, 9.5, 10.0, 16.0}) {
    const Policy bloom("bloomfilter:" + std::to_string(bits));
    const Policy policy(WithBits(GetParam(), bits));
    const std::string theirs = bloom.Build(kKeys);
    const std::string ours = policy.Build(kKeys);
    const double bloom_rate = bloom.Rate(theirs, kProbes);
    EXPECT_LE(policy.Rate(ours, kProbes), Ceiling(1.1 * bloom_rate, kProbes));
    EXPECT_NEAR(internal::BloomRate(bits), bloom_rate, 0.2 * bloom_rate);
    if (bits > 6 || GetParam() == kCompact) {
      EXPECT_LT(ours.size(), theirs.size()) << bits;
    }
  }
}

TEST_P(Builder, MoreBitsKeepLoweringTheRateUntilAVisibleCap) {
  for (const int keys : {3'000, 300'000}) {
    int previous_matches = INT_MAX;
    size_t previous_size = 0;
    for (const double bits : {4.0, 8.0, 12.0, 20.0, 32.0, 250.0}) {
      RecordingLogger logger;
      Policy policy(WithBits(GetParam(), bits));
      policy.context.info_log = &logger;
      const std::string block = policy.Build(keys);
      ASSERT_EQ(policy.Matches(block, 0, keys), keys);
      const int matches = policy.Matches(block, -100'000, 0);
      EXPECT_LE(matches, bits < 100 ? previous_matches / 2 + 1 : 0) << bits;
      EXPECT_GT(block.size(), previous_size);
      EXPECT_EQ(!!Contains(logger.Text(), "is capped"), bits > 100);
      previous_matches = matches;
      previous_size = block.size();
    }
  }
}

TEST(BuilderOptions, ExtremesMeanWhatTheyDoForBloom) {
  EXPECT_EQ(Policy("alephfilter:0").NewBuilder(), nullptr);
  EXPECT_EQ(Policy("alephfilter:0.49").NewBuilder(), nullptr);
  EXPECT_EQ(Policy("alephfilter:0.5").Build(999),
            Policy("alephfilter:1").Build(999));
  EXPECT_EQ(Policy("alephfilter:1e9").Build(999),
            Policy("alephfilter:100").Build(999));
  EXPECT_EQ(Policy("alephfilter").Build(999), Policy(kQuotient).Build(999));
  EXPECT_NEAR(internal::BloomRate(10), 0.00953, 0.00001);
}

TEST(BuilderOptions, SaysWhenANamedLayoutCannotGoThatLow) {
  for (const bool named : {false, true}) {
    RecordingLogger logger;
    Policy policy(named ? "{id=alephfilter:2;layout=quotient}"
                        : "alephfilter:2");
    policy.context.info_log = &logger;
    EXPECT_EQ(policy.Build(80'000).size() > 20'000, named);
    EXPECT_EQ(
        !!Contains(logger.Text(), "quotient layout gives no rate above 0.2"),
        named);
  }
}

TEST(BuilderOptions, WriteAsGivesRocksDbsOwnBytes) {
  for (const std::string builtin : {"bloomfilter:10", "ribbonfilter:12.5:-1"}) {
    const Policy policy("{id=alephfilter:10:auto;write_as=" + builtin + "}");
    EXPECT_EQ(policy.Build(5000), Policy(builtin).Build(5000));
    EXPECT_LT(policy.Rate(Policy(kCompact).Build(5000), 5000), 0.02);
  }
}

TEST(BuilderOptions, TakesTheRateDirectly) {
  const Policy policy("{id=alephfilter;rate=0.05}");
  EXPECT_NEAR(policy.Rate(policy.Build(50'000), 100'000), 0.05, 0.005);
}

TEST(BuilderOptions, CompactFromLevelReadsLevelsAsRibbonDoes) {
  using Reason = rocks::TableFileCreationReason;
  const std::pair<Reason, int> files[] = {
      {Reason::kFlush, 0},      {Reason::kRecovery, 0},
      {Reason::kCompaction, 0}, {Reason::kCompaction, 1},
      {Reason::kCompaction, 6}, {Reason::kMisc, -1}};
  std::set<bool> seen;
  for (const int from : {-1, 0, 1, 2, 100}) {
    Policy ribbon("ribbonfilter:10:" + std::to_string(from));
    Policy policy("{id=alephfilter;compact_from_level=" + std::to_string(from) +
                  "}");
    for (const auto style :
         {rocks::kCompactionStyleLevel, rocks::kCompactionStyleUniversal,
          rocks::kCompactionStyleFIFO, rocks::kCompactionStyleNone}) {
      for (const auto& [reason, level] : files) {
        for (Policy* each : {&ribbon, &policy}) {
          each->context.compaction_style = style;
          each->context.reason = reason;
          each->context.level_at_creation = level;
        }
        const std::string theirs = ribbon.Build(1000);
        const bool chose_ribbon = theirs[theirs.size() - 5] == '\xfe';
        const std::string ours = policy.Build(1000);
        EXPECT_EQ(internal::BlockReader(ours).Kind(),
                  chose_ribbon ? internal::BlockKind::kCompact
                               : internal::BlockKind::kQuotient);
        seen.insert(chose_ribbon);
      }
    }
  }
  EXPECT_EQ(seen.size(), 2U);
}

TEST_P(Builder, TakesEmptyRepeatedBinaryAndLongKeys) {
  const std::string keys[] = {"",  "",  std::string(3, '\0'),      "\xff\xfe",
                              "a", "a", std::string(1 << 20, 'x'), "a"};
  const Policy policy(GetParam());
  const auto builder = policy.NewBuilder();
  for (const std::string& key : keys) builder->AddKey(key);
  EXPECT_EQ(builder->EstimateEntriesAdded(), 6U);
  const std::string block = Finish(*builder);
  for (const std::string& key : keys) {
    EXPECT_TRUE(policy.NewReader(block)->MayMatch(key));
  }
}

TEST_P(Builder, RemembersNothingAfterFinish) {
  const Policy policy(GetParam());
  const auto builder = policy.NewBuilder();
  // Each partition starts with the key that ended the last.
  for (int first = 0; first < 3000; first += 999) {
    EXPECT_EQ(builder->EstimateEntriesAdded(), 0U);
    AddKeys(*builder, first, first + 1000);
    EXPECT_EQ(builder->EstimateEntriesAdded(), 1000U);
    const std::string block = Finish(*builder);
    EXPECT_EQ(policy.Matches(block, first, first + 1000), 1000);
    EXPECT_LT(policy.Matches(block, first - 1000, first), 40);
  }
  const std::string empty = Finish(*builder);
  EXPECT_GE(empty.size(), 6U);
  EXPECT_EQ(policy.Matches(empty, 0, 3000), 0);
}

#if ALEPH_HAS_ADD_KEY_AND_ALT
TEST_P(Builder, DropsRepeatsOfKeysAndOfPrefixes) {
  const Policy policy(GetParam());
  const auto builder = policy.NewBuilder();
  for (int partition = 0; partition < 2; ++partition) {
    builder->AddKeyAndAlt("b", "b");
    builder->AddKeyAndAlt("b1", "b");
    builder->AddKeyAndAlt("b1", "b");
    builder->AddKeyAndAlt("b2", "b");
    builder->AddKey("a");
    builder->AddKeyAndAlt("a1", "a");
    builder->AddKeyAndAlt("b3", "b");
    EXPECT_EQ(builder->EstimateEntriesAdded(), 7U);
    const std::string block = Finish(*builder);
    for (const char* key : {"a", "a1", "b", "b1", "b2", "b3"}) {
      EXPECT_TRUE(policy.NewReader(block)->MayMatch(key)) << key;
    }
  }
}
#endif

TEST_P(Builder, EstimatesMatchWhatItBuilds) {
  const Policy policy(GetParam());
  const auto builder = policy.NewBuilder();
  for (const size_t bytes : {512, 4096, 100'000}) {
    const size_t keys = builder->ApproximateNumEntries(bytes);
    const std::string block = policy.Build(static_cast<int>(keys));
    EXPECT_NEAR(block.size(), bytes, 0.05 * bytes + 64);
#if ALEPH_HAS_CALCULATE_SPACE
    EXPECT_NEAR(builder->CalculateSpace(keys), bytes, 0.02 * bytes);
    EXPECT_NEAR(builder->EstimatedFpRate(keys, bytes), 0.0095, 0.001);
#endif
  }
}

TEST_P(Builder, MovesBetweenThreads) {
  const Policy policy(GetParam());
  const auto builder = policy.NewBuilder();
  std::thread([&] { AddKeys(*builder, 0, 5001); }).join();
  EXPECT_EQ(Finish(*builder), policy.Build(5001));
}

TEST_P(Builder, SumsUpEachFileInTheLog) {
  RecordingLogger logger;
  Policy policy(GetParam());
  policy.context.info_log = &logger;
  policy.context.column_family_name = "100%s";
  policy.context.level_at_creation = 3;
  const size_t bytes = policy.Build(1000).size();
  EXPECT_TRUE(Contains(
      logger.Text(),
      std::string("[alephfilter] column_family=100%s level=3 layout=") +
          (GetParam() == kCompact ? "compact" : "quotient") +
          " rate=0.00953 keys=1000 blocks=1 bytes=" + std::to_string(bytes)));
}

// Expects the keys from 0 up to `count`, a multiple of 32, to match. In a large
// block, batches are several times as fast as single queries.
void ExpectEveryKey(rocks::FilterBitsReader& reader, int count) {
  constexpr int kBatch = 32;
  int numbers[kBatch] = {};
  rocks::Slice keys[kBatch];
  rocks::Slice* pointers[kBatch];
  for (int i = 0; i < kBatch; ++i) {
    keys[i] = BytesOf(numbers[i]);
    pointers[i] = &keys[i];
  }
  for (int first = 0; first < count; first += kBatch) {
    for (int i = 0; i < kBatch; ++i) numbers[i] = first + i;
    bool results[kBatch] = {};
    reader.MayMatch(kBatch, pointers, results);
    ASSERT_EQ(std::count(results, results + kBatch, true), kBatch) << first;
  }
}

TEST(BuilderMemory, TenMillionKeysTakeLessThanBloomDoes) {
  static constexpr int kKeys = 10'000'000;
  const auto peak_per_key = [](const char* name, int keys_to_check) {
    const Policy policy(name);
    const HeapWatch watch;
    const auto builder = policy.NewBuilder();
    AddKeys(*builder, 0, kKeys);
    std::unique_ptr<const char[]> buffer;
    ExpectEveryKey(*policy.NewReader(builder->Finish(&buffer)), keys_to_check);
    const double peak = static_cast<double>(watch.peak_bytes) / kKeys;
    std::printf("%s peaks at %.2f bytes per key\n", name, peak);
    return peak;
  };
  const double bloom = peak_per_key("bloomfilter:10", 32);
  EXPECT_LE(peak_per_key(kQuotient, kKeys), 0.5 * bloom);
  EXPECT_LE(peak_per_key(kCompact, kKeys), 0.5 * bloom);
}

}  // namespace
}  // namespace aleph::test

// Failed allocations, too many keys, and keys chosen to collide.

#include <vector>

#include "core/hash.h"
#include "plugin/policy/bits_builder.h"
#include "tests/plugin/support/blocks.h"
#include "tests/plugin/support/observers.h"

namespace aleph::test {
namespace {

ALEPH_FOR_BOTH_LAYOUTS(BuilderFaults);

// Builds a block of `keys` keys once for each allocation, and fails that one.
// `check_next` then gets the policy and the builder, for the next partition.
template <typename CheckNext>
void FailEachAllocation(const char* text, int keys, bool charge_cache,
                        const CheckNext& check_next) {
  int degraded = 0;
  for (int call = 0;; ++call) {
    RecordingLogger logger;
    Policy policy(text);
    policy.context.info_log = &logger;
    policy.context.column_family_name = "a name too long to be kept inline";
    policy.table.detect_filter_construct_corruption = true;
    if (charge_cache) {
      policy.table.block_cache = rocks::NewLRUCache(64 << 20);
      policy.table.cache_usage_options.options.charged =
          rocks::CacheEntryRoleOptions::Decision::kEnabled;
    }

    std::unique_ptr<rocks::FilterBitsBuilder> builder;
    std::unique_ptr<const char[]> buffer;
    rocks::Slice block;
    {
      const HeapWatch watch(call);
      builder = policy.NewBuilder();
      if (builder == nullptr) {
        ASSERT_TRUE(watch.Failed());
        EXPECT_TRUE(Contains(logger.Text(), "no filter built: out of memory"));
        continue;
      }
      AddKeys(*builder, 0, keys);
      ASSERT_EQ(builder->EstimateEntriesAdded(), keys);
      rocks::Status status;
      block = builder->Finish(&buffer, &status);
      ASSERT_TRUE(status.ok() && builder->MaybePostVerify(block).ok()) << call;
      if (!watch.Failed()) break;
    }
    ASSERT_EQ(policy.Matches(block, 0, keys), keys) << call;
    if (policy.Rate(block, 100) == 1) {
      ++degraded;
      EXPECT_TRUE(Contains(logger.Text(), "matches every key: out of memory"));
    }
    check_next(policy, *builder);
  }
  EXPECT_GT(degraded, 3);
}

TEST_P(BuilderFaults, SurvivesTheFailureOfEachAllocation) {
  constexpr int kKeys = 6000;
  FailEachAllocation(
      GetParam(), kKeys, /*charge_cache=*/true,
      [&](const Policy& policy, rocks::FilterBitsBuilder& builder) {
        AddKeys(builder, 0, kKeys);
        EXPECT_LT(policy.Rate(Finish(builder), 1000), 0.03) << "next partition";
      });
}

TEST(RibbonLayout, SurvivesTheFailureOfEachAllocation) {
  constexpr int kKeys = 1500;
  FailEachAllocation(
      "{id=alephfilter;layout=ribbon;auto_rates=true}", kKeys,
      /*charge_cache=*/false,
      [&](const Policy& policy, rocks::FilterBitsBuilder& builder) {
        AddKeys(builder, kKeys, 2 * kKeys);
        EXPECT_EQ(policy.Matches(Finish(builder), kKeys, 2 * kKeys), kKeys);
      });
}

TEST_P(BuilderFaults, AReaderThatCannotBeAllocatedIsNull) {
  const Policy policy(GetParam());
  for (const std::string& block :
       {policy.Build(100), Policy("bloomfilter:10").Build(100)}) {
    const HeapWatch watch(0);
    EXPECT_EQ(policy.NewReader(block), nullptr);
  }
}

TEST_P(BuilderFaults, PastTheKeyLimitMatchesEverythingAndSaysSo) {
  RecordingLogger logger;
  Policy policy(GetParam());
  policy.context.info_log = &logger;
  internal::BlockBuilder::Options options{
      0.01, GetParam() == kCompact ? Layout::kCompact : Layout::kQuotient};
  options.max_keys = 5000;
  internal::SizeClassFitter fitter;
  internal::BitsBuilder builder(options, policy.context, fitter);

  AddKeys(builder, 0, 5000);
  EXPECT_LT(policy.Rate(Finish(builder), 1000), 0.03);
  EXPECT_EQ(logger.Text(), "");

  AddKeys(builder, 0, 5001);
  EXPECT_EQ(builder.EstimateEntriesAdded(), 5001U);
  EXPECT_EQ(policy.Matches(Finish(builder), -5000, 5001), 10'001);
  EXPECT_TRUE(Contains(logger.Text(), "too many keys for one filter"));
}

// Keys whose hashes all begin with nine zero bits.
std::vector<std::string> CrowdingKeys(size_t count) {
  std::vector<std::string> keys;
  std::string key(internal::kShortKeyBytes + 8, 'k');
  for (uint64_t attempt = 0; keys.size() < count; ++attempt) {
    std::memcpy(key.data(), &attempt, sizeof(attempt));
    if (internal::HashLong(key) >> 55 == 0) keys.push_back(key);
  }
  return keys;
}

TEST_P(BuilderFaults, FindsKeysThatCrowdOnePlace) {
  const std::vector<std::string> keys = CrowdingKeys(12'000);
  Database db(OptionsFrom("", "", GetParam()));
  db.Fill(0, 4000);
  for (const std::string& key : keys) Require(db->Put({}, key, "v"));
  EXPECT_LT(db.Stats().bytes, 16 * keys.size());
  for (const bool flushed : {false, true}) {
    if (flushed) db.Flush();
    for (const std::string& key : keys) ASSERT_EQ(Get(*db, key), "v");
    // Only the crowded part of the hash range matches everything.
    EXPECT_EQ(ExpectFilled(*db, 0, 4000) > 200, flushed);
    EXPECT_GT(db.Stats().lookups_skipped, 1500U);
  }

  const Policy policy(GetParam());
  const HeapWatch watch;
  const auto builder = policy.NewBuilder();
  for (const std::string& key : keys) builder->AddKey(key);
  EXPECT_LT(Finish(*builder).size(), 4 * keys.size());
  EXPECT_LT(watch.peak_bytes, 64 * static_cast<int64_t>(keys.size()));
}

}  // namespace
}  // namespace aleph::test

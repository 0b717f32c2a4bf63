// What RocksDB expects of a FilterBitsReader.

#include <array>
#include <thread>
#include <vector>

#include "tests/plugin/support/blocks.h"
#include "tests/plugin/support/observers.h"

namespace aleph::test {
namespace {

ALEPH_FOR_BOTH_LAYOUTS(Reader);

TEST_P(Reader, BatchesAnswerAsSingleQueriesDo) {
  const Policy policy(GetParam());
  const std::string block = policy.Build(1000);
  const auto reader = policy.NewReader(block);
  constexpr int kMost = 70;
  std::array<int, kMost> numbers{};
  std::array<rocks::Slice, kMost> keys;
  std::array<rocks::Slice*, kMost> pointers{};
  for (int i = 0; i < kMost; ++i) {
    numbers[i] = i % 3 == 0 ? i : -i;
    keys[i] = BytesOf(numbers[i]);
    pointers[i] = &keys[i];
  }
  for (int count = 0; count < kMost; ++count) {
    for (const bool before : {false, true}) {
      std::array<bool, kMost> results{};
      results.fill(before);
      reader->MayMatch(count, pointers.data(), results.data());
      for (int i = 0; i < kMost; ++i) {
        ASSERT_EQ(results[i], i < count ? reader->MayMatch(keys[i]) : before);
      }
    }
  }
}

TEST_P(Reader, NeedsNoAlignment) {
  const Policy policy(GetParam());
  const std::string block = policy.Build(5000);
  const int expected = policy.Matches(block, -5000, 5000);
  for (size_t offset = 1; offset < 9; ++offset) {
    const std::string shifted = std::string(offset, 'x') + block;
    EXPECT_EQ(
        policy.Matches({shifted.data() + offset, block.size()}, -5000, 5000),
        expected);
  }
}

TEST_P(Reader, OpensWithoutCopying) {
  const Policy policy(GetParam());
  const std::string block = policy.Build(100'000);
  const HeapWatch watch;
  const auto reader = policy.NewReader(block);
  EXPECT_EQ(watch.calls, 1);
  EXPECT_LE(watch.peak_bytes, 256);
}

TEST_P(Reader, OutlivesItsPolicyAndServesManyThreads) {
  const std::string block = Policy(GetParam()).Build(20'000);
  const auto reader = Policy(GetParam()).NewReader(block);
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (int i = 0; i < 20'000; ++i) {
        ASSERT_TRUE(reader->MayMatch(BytesOf(i)));
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST_P(Reader, TruncatedBlocksMatchEverything) {
  const Policy policy(GetParam());
  const std::string block = policy.Build(20'000);
  for (size_t size = 0; size < block.size(); ++size) {
    ASSERT_EQ(policy.Matches({block.data(), size}, -8, 8), 16) << size;
  }
}

TEST_P(Reader, ReadsEveryBuiltinFormat) {
  const Policy policy(GetParam());
  for (const char* name : {"bloomfilter:10", "ribbonfilter:10:-1",
                           "ribbonfilter:1:-1", "bloomfilter:1"}) {
    for (const uint32_t format_version : {4, 5}) {
      Policy builtin(name);
      builtin.table.format_version = format_version;
      builtin.table.optimize_filters_for_memory = true;
      for (const int keys : {1, 100, 1000, 30'000}) {
        const std::string block = builtin.Build(keys);
        EXPECT_EQ(policy.Matches(block, 0, keys), keys);
        EXPECT_EQ(policy.Rate(block, 2000), builtin.Rate(block, 2000));
      }
    }
  }
}

TEST_P(Reader, BuiltinPoliciesTakeItsBlocksToMatchEverything) {
  const Policy bloom("bloomfilter:10");
  const Policy policy(GetParam());
  EXPECT_STREQ(policy.policy->CompatibilityName(),
               bloom.policy->CompatibilityName());
  for (const int keys : {0, 1, 50, 10'000}) {
    EXPECT_EQ(bloom.Matches(policy.Build(keys), -100, 100), 200);
  }
}

}  // namespace
}  // namespace aleph::test

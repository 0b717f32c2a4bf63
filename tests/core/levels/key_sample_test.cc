// The sample of keys by which the rate rule places a file in the key space.

#include "core/levels/key_sample.h"

#include <gtest/gtest.h>

#include "core/hash.h"

namespace aleph::internal {
namespace {

// A key that sorts as its number does.
std::string Numbered(int number) { return std::to_string(1'000'000 + number); }

void Add(KeySample& sample, const std::string& key) {
  sample.Add(key, Hash(key));
}

TEST(KeySampleTest, IsEvenAndHasBothEndsInEitherDirection) {
  for (int count = 1; count < 100'000; count += 1 + count / 3) {
    for (const bool reversed : {false, true}) {
      KeySample sample;
      for (int i = 0; i < count; ++i) {
        Add(sample, Numbered(reversed ? count - 1 - i : i));
      }
      const std::vector<SampledKey> keys = sample.Sorted();
      ASSERT_GE(keys.size(), std::min<size_t>(count, KeySample::kMaxKeys / 2));
      ASSERT_LE(keys.size(), KeySample::kMaxKeys + 1);
      EXPECT_EQ(keys.front().key, Numbered(0));
      EXPECT_EQ(keys.back().key, Numbered(count - 1));
      for (size_t i = 1; i < keys.size(); ++i) {
        EXPECT_EQ(keys[i].hash, Hash(keys[i].key));
        EXPECT_LE(std::stoi(keys[i].key) - std::stoi(keys[i - 1].key),
                  1 + count / 16);
      }
    }
  }
}

TEST(KeySampleTest, APrefixAfterItsKeyIsNoDisorder) {
  KeySample sample;
  for (const char* key : {"a1", "a", "a2", "b1", "b", "c1", "c"}) {
    Add(sample, key);
  }
  EXPECT_EQ(sample.Sorted().size(), 7U);
}

TEST(KeySampleTest, IsEmptyWhereBytesHideTheOrder) {
  KeySample numeric;
  KeySample long_keys;
  for (int i = 0; i < 200; ++i) {
    Add(numeric, std::to_string(i));
    Add(long_keys, std::string(KeySample::kMaxKeyBytes, 'k') + Numbered(i));
  }
  EXPECT_TRUE(numeric.Sorted().empty());
  EXPECT_TRUE(long_keys.Sorted().empty());
}

TEST(KeySampleTest, RangesOfPartitionsAdjoin) {
  KeySample sample;
  for (const char* key : {"z", "x", "w"}) Add(sample, key);
  const KeyRange first = sample.TakeRange();
  for (const char* key : {"m", "b"}) Add(sample, key);
  const KeyRange second = sample.TakeRange();
  EXPECT_EQ(first.first + first.last + second.first + second.last, "wzbw");
}

}  // namespace
}  // namespace aleph::internal

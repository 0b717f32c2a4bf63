// The sample of keys by which a tracker places a file in the key space.

#include "core/levels/key_sample.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "core/hash.h"

namespace aleph::internal {
namespace {

// A key that sorts as its number does.
std::string Numbered(int number) { return std::to_string(1'000'000 + number); }

void Add(KeySample& sample, const std::string& key) {
  sample.Add(key, Hash(key));
}

TEST(KeySampleTest, IsEvenAndHasBothEndsInEitherDirection) {
  for (int count = 1; count < 300'000; count += 1 + count / 3) {
    for (const bool reversed : {false, true}) {
      const auto number_at = [&](uint64_t position) {
        return static_cast<int>(reversed ? count - 1 - position : position);
      };
      KeySample sample;
      for (int i = 0; i < count; ++i) Add(sample, Numbered(number_at(i)));
      const std::vector<SampledKey> keys = sample.Sorted();
      ASSERT_GE(keys.size(), std::clamp(count / 200, 2, 16));
      ASSERT_LE(keys.size(), KeySample::kMaxKeys + 1);
      EXPECT_EQ(keys.front().key, Numbered(0));
      EXPECT_EQ(keys.back().key, Numbered(count - 1));
      for (size_t i = 1; i < keys.size(); ++i) {
        EXPECT_EQ(keys[i].hash, Hash(keys[i].key));
        EXPECT_EQ(keys[i].key, Numbered(number_at(keys[i].position)));
        EXPECT_LE(std::stoi(keys[i].key) - std::stoi(keys[i - 1].key),
                  800 + count / 10);
      }
    }
  }
}

TEST(KeySampleTest, HasExactlyItsOwnSampledKeys) {
  KeySample sample;
  int sampled = 0;
  for (int i = 0; i < 20'000; ++i) {
    if (i % 2 == 0) Add(sample, Numbered(i));
    const uint64_t hash = Hash(Numbered(i));
    if (!KeySample::IsSampled(hash)) continue;
    ++sampled;
    EXPECT_EQ(sample.Has(hash), i % 2 == 0);
  }
  EXPECT_NEAR(sampled, 20'000 / 64.0, 60);
}

TEST(KeySampleTest, APrefixAfterItsKeyIsNoDisorder) {
  KeySample sample;
  // A hash of 0 is sampled.
  for (const char* key : {"a1", "a", "a2", "b1", "b", "c1", "c"}) {
    sample.Add(key, 0);
  }
  EXPECT_EQ(sample.Sorted().size(), 7U);
}

TEST(KeySampleTest, IsEmptyOnlyWhereBytesHideTheOrder) {
  KeySample numeric;
  KeySample long_keys;
  for (int i = 0; i < 2000; ++i) {
    Add(numeric, std::to_string(i));
    Add(long_keys, std::string(1000, 'k') + Numbered(i));
  }
  EXPECT_TRUE(numeric.Sorted().empty());
  EXPECT_GT(long_keys.Sorted().size(), 16U);
}

}  // namespace
}  // namespace aleph::internal

// Tests the answers, false-positive rates and sizes of filter blocks.

#include <array>
#include <random>
#include <set>

#include "core/sealed/block_reader.h"
#include "core/sealed/compact_layout.h"
#include "tests/core/test_util.h"

namespace aleph::internal {
namespace {

auto MatcherOf(const std::string& block) {
  return [reader = BlockReader(block)](uint64_t hash) {
    return reader.MayContainHash(hash);
  };
}

double BitsPerKey(const std::string& block, uint64_t keys) {
  return 8.0 * static_cast<double>(block.size()) / static_cast<double>(keys);
}

class BlockTest : public LayoutTest {
 protected:
  static bool Compact() { return GetParam() == Layout::kCompact; }
  static std::string Build(const std::vector<uint64_t>& hashes,
                           double rate = kBloom10Rate) {
    return BuildBlock(hashes, rate, GetParam());
  }
};
ALEPH_FOR_BOTH_LAYOUTS(BlockTest);

TEST_P(BlockTest, NoKeysMatchNothing) {
  const std::string block = Build({});
  EXPECT_EQ(BlockReader(block).Kind(), BlockKind::kEmpty);
  EXPECT_EQ(MeasuredRate(1000, MatcherOf(block)), 0);
}

TEST_P(BlockTest, NoFalseNegativeAtAnySmallCount) {
  for (uint64_t count = 1; count <= 1100; ++count) {
    const auto hashes = Hashes(count, count);
    const std::string block = Build(hashes);
    ASSERT_EQ(BlockReader(block).Kind(),
              Compact() ? BlockKind::kCompact : BlockKind::kQuotient);
    ASSERT_EQ(Misses(hashes, MatcherOf(block)), 0U) << count;
  }
}

// The builder's table expands with the first batch after each of these powers
// of two. They are also key counts at which parts and segments become full.
TEST_P(BlockTest, NoFalseNegativeAroundExpansions) {
  for (uint64_t edge = 2048; edge <= 1 << 19; edge *= 2) {
    for (const uint64_t count : {edge - 1, edge, edge + 1, edge + 65}) {
      const auto hashes = Hashes(count, edge);
      const std::string block = Build(hashes);
      ASSERT_EQ(Misses(hashes, MatcherOf(block)), 0U) << count;
    }
  }
}

TEST_P(BlockTest, TwentyMillionKeys) {
  constexpr uint64_t kKeys = 20'000'000;
  BlockBuilder builder({kBloom10Rate, GetParam()});
  // The keys are queried in groups with the same first byte. A group's queries
  // read 1/256 of the block, which stays in the CPU cache.
  std::vector<std::vector<uint64_t>> groups(256);
  for (auto& group : groups) group.reserve(kKeys / 250);
  for (uint64_t i = 0; i < kKeys; ++i) {
    const uint64_t hash = NthHash(i);
    builder.Add(hash);
    groups[hash >> 56].push_back(hash);
  }
  const std::string block(builder.Finish().bytes);
  for (const auto& group : groups) {
    ASSERT_EQ(Misses(group, MatcherOf(block)), 0U);
  }
  EXPECT_LE(MeasuredRate(2'000'000, MatcherOf(block)),
            RateCeiling(kBloom10Rate, 2'000'000));
  EXPECT_LE(BitsPerKey(block, kKeys), Compact() ? 6.95 : 9.0);
}

TEST_P(BlockTest, RateAndSizeHoldAtEveryCount) {
  for (uint64_t count = 1000; count < 1'500'000; count += count * 3 / 10) {
    const std::string block = Build(Hashes(count, count));
    EXPECT_LE(MeasuredRate(400'000, MatcherOf(block)), 0.0105) << count;
    if (count >= 100'000) {
      EXPECT_LE(BitsPerKey(block, count), Compact() ? 6.95 : 9.0) << count;
    } else if (block.size() >= 3500) {
      EXPECT_LE(BitsPerKey(block, count), Compact() ? 7.25 : 9.3) << count;
    }
  }
}

TEST_P(BlockTest, EveryRateIsMetWithoutWaste) {
  const auto hashes = Hashes(150'000);
  for (const double rate :
       {0.9, 0.5, 0.2, 0.056, 0.02, 3e-3, 8e-4, 2e-4, 2e-5, 1e-6, 1e-7, 1e-9}) {
    const std::string block = Build(hashes, rate);
    ASSERT_EQ(Misses(hashes, MatcherOf(block)), 0U) << rate;
    EXPECT_LE(MeasuredRate(1'000'000, MatcherOf(block)),
              RateCeiling(1.02 * rate, 1'000'000));
    const double floor = -std::log2(std::min(rate, 0.2));
    EXPECT_LE(BitsPerKey(block, hashes.size()),
              Compact() ? 1.08 * floor + 0.1 : 1.04 * floor + 2.1)
        << rate;
  }
}

TEST_P(BlockTest, KeysOfAnyShapeSinglyAndInBatches) {
  std::mt19937_64 random(5);
  std::vector<std::string> keys = {"", std::string(1, '\0'),
                                   std::string(1 << 20, 'x')};
  for (size_t i = 0; i < 3000; ++i) {
    keys.emplace_back(i % 300, '\0');
    for (char& byte : keys.back()) byte = static_cast<char>(random());
  }
  const std::set<std::string> present(keys.begin(), keys.begin() + 1500);
  std::vector<uint64_t> hashes;
  hashes.reserve(present.size());
  for (const std::string& key : present) hashes.push_back(Hash(key));
  const std::string block = Build(hashes);

  const std::vector<std::string_view> views(keys.begin(), keys.end());
  ForEachKernel([&] {
    const BlockReader reader(block);
    std::array<bool, 3003> results{};
    reader.MayContain(views.data(), views.size(), results.data());
    size_t false_positives = 0;
    for (size_t i = 0; i < keys.size(); ++i) {
      ASSERT_EQ(results[i], reader.MayContain(keys[i]));
      ASSERT_TRUE(results[i] || present.count(keys[i]) == 0);
      false_positives += results[i] && present.count(keys[i]) == 0 ? 1 : 0;
    }
    EXPECT_LT(false_positives, 40U);
  });
}

TEST_P(BlockTest, EveryKernelWritesTheSameBytesAndGivesTheSameAnswers) {
  const auto hashes = Hashes(70'000);
  for (const double rate : {0.1, kBloom10Rate, 2e-4, 1e-8}) {
    const std::string block = Build(hashes, rate);
    const double measured = MeasuredRate(100'000, MatcherOf(block));
    ForEachKernel([&] {
      EXPECT_TRUE(Build(hashes, rate) == block);
      EXPECT_EQ(Misses(hashes, MatcherOf(block)), 0U);
      EXPECT_EQ(MeasuredRate(100'000, MatcherOf(block)), measured);
    });
  }
}

TEST_P(BlockTest, NeedsNoAlignment) {
  const auto hashes = Hashes(5000);
  for (size_t offset = 1; offset < 8; ++offset) {
    const std::string padded = std::string(offset, 'x') + Build(hashes);
    const BlockReader reader(std::string_view(padded).substr(offset));
    ASSERT_NE(reader.Kind(), BlockKind::kUnknown);
    EXPECT_EQ(
        Misses(hashes, [&](uint64_t h) { return reader.MayContainHash(h); }),
        0U);
  }
}

TEST_P(BlockTest, RepeatedKeysKeepTheRate) {
  for (const uint64_t distinct : {3, 500, 40'000}) {
    std::vector<uint64_t> hashes(200'000);
    for (uint64_t i = 0; i < hashes.size(); ++i) {
      hashes[i] = NthHash(i % distinct);
    }
    const std::string block = Build(hashes);
    EXPECT_EQ(Misses(hashes, MatcherOf(block)), 0U);
    EXPECT_LE(MeasuredRate(200'000, MatcherOf(block)), 0.0105) << distinct;
  }
}

// The colliding keys fall in a range as large as one pocket, then one part, and
// finally a single cell.
TEST_P(BlockTest, CollidingKeysAreAllFoundAndTheRestStillFiltered) {
  for (const int bits : {7, 11, 14, 20, 40, 60}) {
    for (const uint64_t count : {100, 300, 20'000}) {
      std::vector<uint64_t> hashes = Hashes(100'000);
      const auto colliding = CollidingHashes(count, bits);
      hashes.insert(hashes.end(), colliding.begin(), colliding.end());
      const std::string block = Build(hashes);
      ASSERT_EQ(Misses(hashes, MatcherOf(block)), 0U) << bits << " " << count;
      EXPECT_LE(MeasuredRate(50'000, MatcherOf(block)), 0.025);
      EXPECT_LE(BitsPerKey(block, hashes.size()), 9.1);
    }
  }
}

TEST_P(BlockTest, NothingButCollidingKeysTakesLittleMemory) {
  TestMemory memory;
  BlockBuilder builder({kBloom10Rate, GetParam(), false, &memory});
  const auto hashes = CollidingHashes(1'000'000, 24);
  for (const uint64_t hash : hashes) builder.Add(hash);
  const std::string block(builder.Finish().bytes);
  EXPECT_EQ(Misses(hashes, MatcherOf(block)), 0U);
  EXPECT_LT(memory.peak(), hashes.size());
}

TEST(CompactWriterTest, UnsolvablePartMatchesEverythingAndSparesTheOthers) {
  constexpr uint64_t kCells = 256;
  BlockPlan plan = CompactLayout::Plan({3 * kCells, kBloom10Rate, 0, 63});
  plan.trailer.kind = BlockKind::kCompact;
  plan.trailer.cell_bits = 63;
  ASSERT_EQ(plan.trailer.parts, 3U);

  // Give part 1 only equations that start in the same row. They cover just 64
  // rows, so 256 of them cannot be solved.
  std::array<std::vector<uint64_t>, 3> parts;
  std::vector<uint64_t> hashes;
  for (uint64_t i = 0; hashes.size() < 3 * kCells; ++i) {
    const uint64_t hash = NthHash(i) & HighBits(63);
    const Scaled cell = Scale(hash, 3);
    if (parts[cell.part].size() == kCells ||
        (cell.part == 1 &&
         Equation::Of(cell.fraction, kCells + 1).start != 0)) {
      continue;
    }
    parts[cell.part].push_back(cell.fraction);
    hashes.push_back(hash);
  }
  std::string block(plan.Bytes(), '\0');
  std::vector<uint64_t> band(CompactWriter::ScratchBytes(plan) / 8);
  BlockOutput output(block.data(), plan.FrontBytes());
  CompactWriter writer(plan, output, reinterpret_cast<char*>(band.data()));
  for (const auto& cells : parts) writer.Write(cells.data(), cells.size());
  block.resize(plan.FrontBytes() + writer.Finish(plan.trailer) +
               TrailerBytes(plan.trailer));
  WriteTrailer(plan.trailer, block.data(), block.size());

  EXPECT_EQ(Misses(hashes, MatcherOf(block)), 0U);
  EXPECT_NEAR(MeasuredRate(100'000, MatcherOf(block)), 0.34, 0.01);
}

}  // namespace
}  // namespace aleph::internal

// Checks the hash function against known values, and the filter block's format
// against the files in tests/golden.

#include "tests/core/golden.h"

#include "core/sealed/block_reader.h"
#include "tests/core/sealed/format_model.h"

namespace aleph::internal {
namespace {

std::string BlockOfKeys(uint64_t keys, double rate, Layout layout,
                        uint64_t colliding = 0) {
  std::vector<uint64_t> hashes(keys);
  for (uint64_t i = 0; i < keys; ++i) hashes[i] = Hash(Key(i));
  for (const uint64_t hash : CollidingHashes(colliding, 20)) {
    hashes.push_back(hash);
  }
  return BuildBlock(hashes, rate, layout);
}

// A block built directly from hash prefixes, with a checksum. One prefix in 256
// is short enough for the wide list.
std::string CheckedBlockOfKeys(uint64_t keys, Layout layout) {
  std::vector<uint64_t> prefixes(keys);
  for (uint64_t i = 0; i < keys; ++i) {
    prefixes[i] = MakePrefix(Hash(Key(i)), i % 256 == 0 ? 15 : 40);
  }
  PlanOptions options;
  options.checksum = true;
  return SealPrefixes(prefixes, 0.01, layout, options);
}

constexpr Layout kQ = Layout::kQuotient;
constexpr Layout kC = Layout::kCompact;

const std::vector<Golden>& GoldenBlocks() {
  static const std::vector<Golden> blocks = {
      {"v1-empty.block", 0, [](uint64_t n) { return BlockOfKeys(n, 0.01, kQ); },
       0},
      {"v1-match-all.block", 0,
       [](uint64_t) { return std::string(TrivialBlock(BlockKind::kMatchAll)); },
       10000},
      {"v1-quotient.block", 3000,
       [](uint64_t n) { return BlockOfKeys(n, 0.01, kQ); }, 69},
      {"v1-quotient-coarse.block", 1000, nullptr, 1406},
      {"v1-quotient-fine.block", 1000,
       [](uint64_t n) { return BlockOfKeys(n, 1e-6, kQ); }, 0},
      {"v1-quotient-crowded.block", 3000,
       [](uint64_t n) { return BlockOfKeys(n, 0.01, kQ, 900); }, 781},
      {"v1-quotient-wide.block", 7000, nullptr, 1770},
      {"v1-compact.block", 17'000, nullptr, 110},
      {"v1-compact-fine.block", 1000, nullptr, 0},
      {"v1-compact-crowded.block", 3000, nullptr, 1781},
      {"v1-quotient-one-width.block", 300,
       [](uint64_t n) { return BlockOfKeys(n, 0.01, kQ); }, 97},
      {"v1-compact-segments.block", 17'000,
       [](uint64_t n) { return BlockOfKeys(n, 0.01, kC); }, 113},
      {"v2-quotient.block", 90,
       [](uint64_t n) { return BlockOfKeys(n, 0.01, kQ); }, 58},
      {"v2-quotient-checked.block", 3000,
       [](uint64_t n) { return CheckedBlockOfKeys(n, kQ); }, 82},
      {"v2-compact-tiny.block", 40,
       [](uint64_t n) { return BlockOfKeys(n, 0.01, kC); }, 74},
      {"v2-compact.block", 3000,
       [](uint64_t n) { return BlockOfKeys(n, 0.01, kC); }, 101},
      {"v2-compact-fine.block", 1000, nullptr, 0},
      {"v2-compact-finest.block", 1000,
       [](uint64_t n) { return BlockOfKeys(n, 1e-9, kC); }, 0},
      {"v2-compact-crowded.block", 3000,
       [](uint64_t n) { return BlockOfKeys(n, 0.01, kC, 900); }, 1788},
      {"v2-compact-checked.block", 17'000,
       [](uint64_t n) { return CheckedBlockOfKeys(n, kC); }, 104},
  };
  return blocks;
}

// One key in each range of lengths for which XXH3 has separate code.
TEST(GoldenTest, Hash) {
  const std::vector<std::pair<size_t, uint64_t>> hashes = {
      {0, 0x2d06800538d394c2},    {3, 0xa5e847b27b7ae16a},
      {8, 0x0ed706c0a5b61e03},    {16, 0x71a9d9d8a104c4d3},
      {24, 0xa4de137d67f46ae3},   {33, 0xd0cc14d745b34d94},
      {128, 0x433cf1c6e51e58e8},  {240, 0xaa797e2a991a7490},
      {2000, 0xaad97c8c34553610},
  };
  for (const auto& [size, hash] : hashes) {
    EXPECT_EQ(Hash(std::string(size, 'k')), hash) << size;
  }
}

TEST(GoldenTest, WritersGiveTheseBlocks) { ExpectGoldenBytes(GoldenBlocks()); }

TEST(GoldenTest, BlocksGiveTheseAnswers) {
  ForEachKernel([] {
    for (const Golden& golden : GoldenBlocks()) {
      const std::string bytes = GoldenBytes(golden.name);
      EXPECT_TRUE(SealedFilter(bytes).Recognised());
      ExpectGoldenAnswers(golden, SealedFilter(bytes));
      // This zero byte makes RocksDB's built-in filter reader match every key.
      EXPECT_EQ(bytes.at(bytes.size() - 5), 0);
    }
  });
  EXPECT_GT(ReadTrailer(GoldenBytes("v1-quotient-wide.block")).wide, 0U);
}

TEST(GoldenTest, BlocksReadAsTheManualSays) {
  for (const Golden& golden : GoldenBlocks()) {
    if (golden.keys == 0) continue;
    const std::string bytes = GoldenBytes(golden.name);
    const FormatModel model(bytes);
    const BlockReader reader(bytes);
    EXPECT_EQ(ReadTrailer(bytes).version, golden.name[1] - '0');
    if (ReadTrailer(bytes).has_checksum != 0) {
      EXPECT_EQ(Load<uint64_t>(&bytes[model.BodyEnd()]),
                XXH3_64bits(bytes.data(), model.BodyEnd()));
    }
    for (uint64_t i = golden.keys - std::min<uint64_t>(golden.keys, 1000);
         i < golden.keys + 3000; ++i) {
      ASSERT_EQ(model.Matches(Hash(Key(i))), reader.MayContain(Key(i)))
          << golden.name << " " << i;
    }
  }
}

}  // namespace
}  // namespace aleph::internal

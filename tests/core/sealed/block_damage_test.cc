// Tests reading blocks that are damaged, are not aleph's, or come from a later
// release.

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <random>

#include "core/sealed/block_reader.h"
#include "tests/core/test_util.h"

namespace aleph::internal {
namespace {

// Memory between two inaccessible pages, so that a read out of bounds crashes
// the test even without a sanitizer.
class Fenced {
 public:
  Fenced()
      : page_(sysconf(_SC_PAGESIZE)),
        memory_(static_cast<char*>(mmap(nullptr, kBytes + 2 * page_, PROT_NONE,
                                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    EXPECT_EQ(mprotect(memory_ + page_, kBytes, PROT_READ | PROT_WRITE), 0);
  }
  ~Fenced() { munmap(memory_, kBytes + 2 * page_); }

  std::string_view Place(const std::string& bytes, bool at_end) {
    char* start = memory_ + page_ + (at_end ? kBytes - bytes.size() : 0);
    return {start, bytes.copy(start, bytes.size())};
  }

 private:
  static constexpr size_t kBytes = 1 << 16;
  size_t page_;
  char* memory_;
};

void ExpectMatchesEverything(std::string_view block) {
  const BlockReader reader(block);
  EXPECT_EQ(reader.Kind(), BlockKind::kUnknown);
  const std::array<std::string_view, 2> keys = {"absent", ""};
  std::array<bool, 2> results{};
  reader.MayContain(keys.data(), keys.size(), results.data());
  EXPECT_TRUE(results[0] && results[1] && reader.MayContain(keys[0]));
}

std::string WithTrailer(std::string block, const Trailer& old,
                        const Trailer& trailer) {
  block.resize(block.size() - TrailerBytes(old) + TrailerBytes(trailer));
  WriteTrailer(trailer, block.data(), block.size());
  return block;
}

std::string CheckedBlock(uint64_t count, Layout layout) {
  std::vector<uint64_t> prefixes = Hashes(count);
  for (uint64_t& prefix : prefixes) prefix = MakePrefix(prefix, 40);
  prefixes[0] = MakePrefix(prefixes[0], 12);  // Goes in the wide list.
  PlanOptions options;
  options.checksum = true;
  return SealPrefixes(prefixes, 0.01, layout, options);
}

// Three blocks: version 2 without a checksum, version 2 with one, and version
// 1.
std::vector<std::string> EveryForm(Layout layout) {
  std::vector<std::string> blocks = {
      BuildBlock(Hashes(100), 0.01, layout), CheckedBlock(500, layout),
      BuildBlock(Hashes(layout == Layout::kCompact ? 17'000 : 500), 0.01,
                 layout)};
  EXPECT_EQ(ReadTrailer(blocks[0]).version, 2);
  EXPECT_EQ(ReadTrailer(blocks[1]).wide, 1U);
  EXPECT_EQ(ReadTrailer(blocks[2]).version, 1);
  return blocks;
}

using BlockDamageTest = LayoutTest;
ALEPH_FOR_BOTH_LAYOUTS(BlockDamageTest);

TEST_P(BlockDamageTest, AnyFlippedTrailerBitMatchesEverything) {
  std::vector<std::string> blocks = EveryForm(GetParam());
  blocks.push_back(BuildBlock({}, 0.01, GetParam()));
  for (const std::string& block : blocks) {
    for (size_t bit = 0; bit < 8 * TrailerBytes(ReadTrailer(block)); ++bit) {
      std::string damaged = block;
      damaged[damaged.size() - 1 - bit / 8] ^= static_cast<char>(1 << bit % 8);
      ExpectMatchesEverything(damaged);
    }
  }
}

TEST_P(BlockDamageTest, TruncatedAtEitherEndMatchesEverything) {
  for (const std::string& block : EveryForm(GetParam())) {
    for (size_t size = 0; size < block.size(); ++size) {
      ExpectMatchesEverything(block.substr(0, size));
      ExpectMatchesEverything(block.substr(block.size() - size));
    }
  }
}

TEST_P(BlockDamageTest, VerifyFindsAnyFlippedBit) {
  const std::string block = CheckedBlock(500, GetParam());
  EXPECT_EQ(SealedFilter(block).Verify(), Integrity::kIntact);
  for (size_t bit = 0; bit < 8 * block.size(); ++bit) {
    std::string damaged = block;
    damaged[bit / 8] ^= static_cast<char>(1 << bit % 8);
    ASSERT_EQ(SealedFilter(damaged).Verify(), Integrity::kDamaged) << bit;
  }
  EXPECT_EQ(SealedFilter("").Verify(), Integrity::kDamaged);
  const std::string empty = BuildBlock({}, 0.01, GetParam());
  EXPECT_EQ(SealedFilter(empty).Verify(), Integrity::kIntact);
  for (const uint64_t count : {100, 20'000}) {
    const std::string plain = BuildBlock(Hashes(count), 0.01, GetParam());
    EXPECT_EQ(SealedFilter(plain).Verify(), Integrity::kNoChecksum);
  }
}

TEST_P(BlockDamageTest, ImpossibleTrailerMatchesEverything) {
  const std::array<void (*)(Trailer&), 9> changes = {
      [](Trailer& t) { t.version = 3; },
      [](Trailer& t) { t.kind = static_cast<BlockKind>(5); },
      [](Trailer& t) { t.kind = BlockKind::kEmpty; },
      [](Trailer& t) { t.cell_bits = 0; },
      [](Trailer& t) { t.cell_bits = 64; },
      [](Trailer& t) { t.parts = 0; },
      [](Trailer& t) { t.parts = ~0U; },
      [](Trailer& t) { t.wide = ~0U; },
      [](Trailer& t) { t.layout_byte = 200; }};
  for (const std::string& block : EveryForm(GetParam())) {
    for (const auto change : changes) {
      Trailer trailer = ReadTrailer(block);
      change(trailer);
      const std::string damaged =
          WithTrailer(block, ReadTrailer(block), trailer);
      EXPECT_TRUE(HasAlephMagic(damaged));
      ExpectMatchesEverything(damaged);
    }
  }
}

TEST_P(BlockDamageTest, NoDamageMakesAQueryReadOutsideTheBlock) {
  std::mt19937_64 random(3);
  Fenced fenced;
  ForEachKernel([&] {
    int opened = 0;
    for (int round = 0; round < 1500; ++round) {
      std::string block = BuildBlock(Hashes(1 + random() % 700),
                                     round % 3 == 0 ? 1e-7 : 0.01, GetParam());
      const Trailer old = ReadTrailer(block);
      Trailer trailer = old;
      for (uint64_t hits = 1 << random() % 9; hits > 0; --hits) {
        const size_t reach = random() % 2 == 0 ? 16 : block.size();
        const std::array<uint64_t, 3> values = {0, 255, random()};
        block[random() % reach] = static_cast<char>(values[random() % 3]);
      }
      if (round % 4 == 0) trailer.layout_word ^= 1U << random() % 32;
      if (round % 5 == 0) trailer.layout_byte ^= 1U << random() % 5;
      if (round % 7 == 0) trailer.wide = random() % 4;
      if (round % 11 == 0) trailer.parts += random() % 5;
      if (round % 2 == 0) {
        trailer.version = 1 + random() % 2;
      }
      // Vary the body's length: version 1 requires whole words of tiles, and
      // version 2 allows any length.
      if (GetParam() == Layout::kCompact && round % 2 == 0) {
        block.insert(0, random() % 8, '\0');
      }
      block = WithTrailer(block, old, trailer);

      const BlockReader first(fenced.Place(block, false));
      const BlockReader second(fenced.Place(block, true));
      opened += first.Kind() != BlockKind::kUnknown ? 1 : 0;
      for (int i = 0; i < 300; ++i) {
        const uint64_t hash = random();
        ASSERT_EQ(first.MayContainHash(hash), second.MayContainHash(hash));
      }
    }
    EXPECT_GT(opened, 300);
  });
}

}  // namespace
}  // namespace aleph::internal

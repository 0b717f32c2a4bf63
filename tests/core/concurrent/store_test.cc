#include <algorithm>
#include <random>

#include "core/concurrent/concurrent_filter.h"
#include "tests/core/test_util.h"

namespace aleph::internal {
namespace {

bool InsertInto(SharedStore& store, SharedStore::Pocket& pocket,
                uint64_t local) {
  if (!store.ReserveSlots(pocket)) return false;
  store.Insert(pocket, local);
  return true;
}

// Prefixes of every length, down to void, through nine expansions. After each
// split the table must match exactly the hashes that the prefixes do.
template <int kWidth>
void CheckSplitsKeepEveryAnswer() {
  TestMemory memory;
  SharedTable table(kWidth, &memory);
  std::mt19937_64 random(kWidth);
  std::vector<uint64_t> prefixes;
  while (table.Depth() < 9) {
    const uint64_t hash = random();
    const auto place = table.Locate(hash);
    const int bits = static_cast<int>(random() % std::min(8 * kWidth, 40));
    prefixes.push_back(
        MakePrefix(hash, place.depth + SharedStore::kRunBits + bits));
    ASSERT_TRUE(InsertInto(table.store(), *place.pocket,
                           prefixes.back() << place.depth));
    if (random() % 4 != 0) continue;
    ASSERT_TRUE(table.SplitNext(kWidth));
    for (int i = 0; i < 8; ++i) {
      const uint64_t near = prefixes[random() % prefixes.size()];
      for (const uint64_t probe : {FirstHash(near), FirstHash(near) - 1,
                                   LastHash(near), LastHash(near) + 1}) {
        const auto at = table.Locate(probe);
        ASSERT_EQ(table.store().Matches(*at.pocket, probe << at.depth),
                  std::any_of(prefixes.begin(), prefixes.end(),
                              [&](uint64_t p) { return Matches(p, probe); }));
      }
    }
  }
  EXPECT_GE(table.Bytes(), memory.live());
}

TEST(SharedStoreTest, SplitsKeepEveryAnswer) {
  ForEachKernel([] {
    CheckSplitsKeepEveryAnswer<2>();
    CheckSplitsKeepEveryAnswer<4>();
  });
}

// Runs of every length and place, in the pocket itself and across chunks.
template <int kWidth>
void CheckOnePocket(int run_bits_in_common) {
  SharedTable table(kWidth, &Heap());
  SharedStore::Pocket& pocket = *table.Locate(0).pocket;
  std::vector<uint64_t> prefixes;
  for (const uint64_t hash : Hashes(SharedStore::kMaxEntries)) {
    prefixes.push_back(MakePrefix(hash >> run_bits_in_common,
                                  SharedStore::kRunBits + 8 * kWidth - 1));
  }
  for (auto added = prefixes.begin(); added != prefixes.end();) {
    ASSERT_TRUE(InsertInto(table.store(), pocket, *added++));
    for (const uint64_t prefix : prefixes) {
      // The same fingerprint in the next run must not match.
      for (const uint64_t probe : {prefix, prefix + (kTopBit >> 2)}) {
        ASSERT_EQ(table.store().Matches(pocket, probe),
                  std::find(prefixes.begin(), added, probe) != added);
      }
    }
  }
}

TEST(SharedStoreTest, FillsAPocketToItsCap) {
  ForEachKernel([] {
    for (const int run_bits_in_common : {0, 3}) {
      CheckOnePocket<2>(run_bits_in_common);
      CheckOnePocket<4>(run_bits_in_common);
    }
  });
}

}  // namespace
}  // namespace aleph::internal

// The growing table with the memtable's store, on one thread, against a list of
// the hash prefixes that were inserted.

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

// Inserts hash prefixes of every length, down to void ones, through nine
// expansions. After each split the table must match exactly the hashes that the
// prefixes do.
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

// Fills one pocket slot by slot, which gives slot runs of every length and
// position, both in the inline slots and across chunks.
template <int kWidth>
void CheckOnePocket(int run_bits_in_common) {
  SharedTable table(kWidth, &Heap());
  SharedStore::Pocket& pocket = *table.Locate(0).pocket;
  std::vector<uint64_t> prefixes;
  for (const uint64_t hash : Hashes(SharedStore::kMaxEntries)) {
    prefixes.push_back(MakePrefix(hash >> run_bits_in_common,
                                  SharedStore::kRunBits + 8 * kWidth - 1));
  }
  // Each probe, and the index of the prefix that equals it, if there is one.
  // The second of each pair has the same fingerprint in another slot run.
  std::vector<std::pair<uint64_t, size_t>> probes;
  for (const uint64_t prefix : prefixes) {
    for (const uint64_t probe : {prefix, prefix + (kTopBit >> 2)}) {
      probes.emplace_back(probe,
                          std::find(prefixes.begin(), prefixes.end(), probe) -
                              prefixes.begin());
    }
  }
  for (size_t last = 0; last < prefixes.size(); ++last) {
    ASSERT_TRUE(InsertInto(table.store(), pocket, prefixes[last]));
    size_t wrong = 0;
    for (const auto& [probe, index] : probes) {
      wrong += table.store().Matches(pocket, probe) != (index <= last) ? 1 : 0;
    }
    ASSERT_EQ(wrong, 0U) << last;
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

// Holds the growing table, with any store, against an exact list of prefixes.

#pragma once

#include <algorithm>
#include <random>

#include "core/table/table.h"
#include "tests/core/test_util.h"

namespace aleph::internal {

// `Access` has the store's type, the slot width kWidth, and static functions
// Insert(store, pocket, local), Find(store, pocket, local) and Free(table).
//
// Prefixes of every length, down to void, through nine expansions. After each
// split the table must match exactly the hashes that the prefixes do.
template <typename Access, typename Subject = Table<typename Access::Store>>
void CheckSplitsKeepEveryAnswer() {
  using Store = typename Access::Store;
  constexpr int kWidth = Access::kWidth;
  TestMemory memory;
  Subject table(kWidth, &memory);
  std::mt19937_64 random(kWidth);
  std::vector<uint64_t> prefixes;
  while (table.Depth() < 9) {
    const uint64_t hash = random();
    const auto place = table.Locate(hash);
    const int bits = static_cast<int>(random() % std::min(8 * kWidth, 40));
    prefixes.push_back(MakePrefix(hash, place.depth + Store::kRunBits + bits));
    ASSERT_TRUE(Access::Insert(table.store(), *place.pocket,
                               prefixes.back() << place.depth));
    if (random() % 4 != 0) continue;
    ASSERT_TRUE(table.SplitNext(kWidth));
    for (int i = 0; i < 8; ++i) {
      const uint64_t near = prefixes[random() % prefixes.size()];
      for (const uint64_t probe : {FirstHash(near), FirstHash(near) - 1,
                                   LastHash(near), LastHash(near) + 1}) {
        const auto at = table.Locate(probe);
        ASSERT_EQ(Access::Find(table.store(), *at.pocket, probe << at.depth),
                  std::any_of(prefixes.begin(), prefixes.end(),
                              [&](uint64_t p) { return Matches(p, probe); }));
      }
    }
  }
  EXPECT_GE(table.Bytes(), memory.live());
  Access::Free(table);
}

}  // namespace aleph::internal

// Tests the encoding of hash prefixes, and the growing table with the SST
// builder's store.

#include "core/table/table.h"

#include <algorithm>

#include "core/builder/append_filter.h"
#include "tests/core/test_util.h"

namespace aleph::internal {
namespace {

TEST(PrefixTest, StandsForAnInterval) {
  const uint64_t prefix = MakePrefix(0xb7ffffffffffffff, 4);
  EXPECT_EQ(prefix, 0xb800000000000000);
  EXPECT_EQ(Length(prefix), 4);
  EXPECT_EQ(FirstHash(prefix), 0xb000000000000000);
  EXPECT_EQ(LastHash(prefix), 0xbfffffffffffffff);
  EXPECT_TRUE(Matches(prefix, FirstHash(prefix)));
  EXPECT_TRUE(Matches(prefix, LastHash(prefix)));
  EXPECT_FALSE(Matches(prefix, FirstHash(prefix) - 1));
  EXPECT_FALSE(Matches(prefix, LastHash(prefix) + 1));
  EXPECT_EQ(Shorten(prefix, 2), 0xa000000000000000);
  EXPECT_EQ(Shorten(prefix, 9), prefix);
  constexpr uint64_t kVoid = MakePrefix(0, 0);
  EXPECT_TRUE(Matches(kVoid, 0) && Matches(kVoid, kAllBits));
}

TEST(TableTest, VoidEntryIsCopiedToBothSides) {
  Table<LogStore> table(3, &Heap());
  LogStore::Pocket& root = *table.Locate(0).pocket;
  ASSERT_TRUE(table.store().Extend(root));
  table.store().Append<3>(root, MakePrefix(kAllBits, 1));
  while (table.Depth() < 3) ASSERT_TRUE(table.SplitNext(3));

  std::vector<uint64_t> found;
  VisitPockets(table, [&](uint64_t range, const LogStore::Pocket& /*pocket*/) {
    Table<LogStore>::Entries prefixes;
    found.insert(found.end(), prefixes.data(),
                 prefixes.data() + table.ReadPrefixes(range, prefixes.data()));
  });
  EXPECT_EQ(found, (std::vector<uint64_t>{0x9ULL << 60, 0xbULL << 60,
                                          0xdULL << 60, 0xfULL << 60}));
}

TEST(TableTest, AppendFilterHandsOverOnePrefixPerKeyInHashOrder) {
  for (int width = 3; width <= LogStore::kMaxWidth; ++width) {
    std::vector<uint64_t> hashes = Hashes(140'032, width);
    AppendFilter filter(width, true, &Heap());
    for (size_t i = 0; i < hashes.size(); i += AppendFilter::kMaxBatch) {
      ASSERT_TRUE(filter.Insert(&hashes[i], AppendFilter::kMaxBatch));
    }
    EXPECT_TRUE(filter.Intact());

    std::vector<uint64_t> all;
    LengthCounts lengths{};
    uint64_t next_hash = 0;
    filter.ForEachPocket([&](uint64_t range, bool crowded,
                             const uint64_t* prefixes, size_t count) {
      EXPECT_EQ(FirstHash(range), next_hash);
      EXPECT_FALSE(crowded);
      next_hash = LastHash(range) + 1;
      for (size_t i = 0; i < count; ++i) {
        ASSERT_TRUE(Matches(range, prefixes[i]));
        ++lengths[Length(prefixes[i])];
        all.push_back(prefixes[i]);
      }
    });
    EXPECT_EQ(lengths, filter.Lengths());
    ASSERT_EQ(all.size(), hashes.size());
    std::sort(all.begin(), all.end());
    EXPECT_EQ(Misses(hashes,
                     [&](uint64_t hash) {
                       for (int length = 31; length <= 63; ++length) {
                         if (lengths[length] != 0 &&
                             std::binary_search(all.begin(), all.end(),
                                                MakePrefix(hash, length))) {
                           return true;
                         }
                       }
                       return false;
                     }),
              0U);
  }
}

}  // namespace
}  // namespace aleph::internal

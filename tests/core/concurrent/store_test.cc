#include "core/concurrent/concurrent_filter.h"
#include "tests/core/table_check.h"

namespace aleph::internal {
namespace {

template <int kSlotWidth>
struct Access {
  using Store = SharedStore;
  static constexpr int kWidth = kSlotWidth;

  static bool Insert(Store& store, Store::Pocket& pocket, uint64_t local) {
    if (!store.ReserveSlots(pocket)) return false;
    store.Insert(pocket, local);
    return true;
  }
  static bool Find(const Store& store, const Store::Pocket& pocket,
                   uint64_t local) {
    return store.Matches(pocket, local);
  }
  static void Free(SharedTable& /*table*/) {}
};

TEST(SharedStoreTest, SplitsKeepEveryAnswer) {
  ForEachKernel([] {
    CheckSplitsKeepEveryAnswer<Access<2>, SharedTable>();
    CheckSplitsKeepEveryAnswer<Access<4>, SharedTable>();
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
    ASSERT_TRUE(Access<kWidth>::Insert(table.store(), pocket, *added++));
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

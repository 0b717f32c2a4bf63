// The methods of PrefixTable that handle void prefixes and their zero slots.
// prefix_table.h explains both.

#include <algorithm>
#include <vector>

#include "core/library/prefix_table.h"

namespace aleph::internal {

// The longest void prefix of fewer than `below` bits that covers `prefix`, or
// zero. Reads one slot run for each length that the table has.
uint64_t PrefixTable::LongestVoidCover(uint64_t prefix, int below) const {
  for (int length = std::min(below - 1, Length(prefix)); length >= 0;
       --length) {
    if (by_length_.entries[length] == 0) continue;
    const uint64_t cover = MakePrefix(prefix, length);
    const RunLocation location = LocateRun(cover);
    if (location.HasZeroSlot() &&
        PackedStore::Counter(*location.pocket, location.number,
                             location.run.begin) != 0) {
      return cover;
    }
  }
  return 0;
}

void PrefixTable::AddVoid(uint64_t prefix, uint64_t copies) {
  const bool is_new = LongestVoidCover(prefix, Length(prefix) + 1) != prefix;
  // Mark the range stale until the prefix has been counted, so that Sweep()
  // removes the new zero slots if an allocation fails first.
  stale_.push_back({FirstHash(prefix), LastHash(prefix)});
  for (uint64_t hash = FirstHash(prefix); is_new;) {
    const RunLocation location = LocateRun(hash);
    if (!location.HasZeroSlot()) {
      store_.Insert(*location.pocket, location.run.begin,
                    hash << location.depth);
    }
    hash = LastHash(MakePrefix(hash, location.AddressBits()));
    if (hash++ == LastHash(prefix)) break;
  }
  const RunLocation location = LocateRun(prefix);
  const auto added = static_cast<int64_t>(copies);
  store_.AddToCounter(*location.pocket, location.number, location.run.begin,
                      added);
  stale_.pop_back();
  UpdateCounts(prefix, is_new ? 1 : 0, added);
}

void PrefixTable::Sweep(size_t runs) noexcept {
  for (; runs > 0 && !stale_.empty(); --runs, ++swept_) {
    HashRange& range = stale_.back();
    const RunLocation location = LocateRun(range.first);
    uint64_t done = MakePrefix(range.first, location.AddressBits());
    if (location.HasZeroSlot()) {
      if (const uint64_t cover =
              LongestVoidCover(done, location.AddressBits())) {
        done = cover;
      } else {
        store_.Erase(*location.pocket, location.number, location.run.begin);
      }
    }
    range.first = LastHash(done) + 1;
    if (LastHash(done) >= range.last) stale_.pop_back();
  }
  if (stale_.empty()) stale_ = std::vector<HashRange>();
}

}  // namespace aleph::internal

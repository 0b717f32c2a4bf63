// PrefixTable: void prefixes, and the zero slots that stand for them.

#include <algorithm>
#include <vector>

#include "core/library/prefix_table.h"

namespace aleph::internal {

// Among those shorter than `below` bits: one probe for each length in use.
uint64_t PrefixTable::LongestVoidCover(uint64_t prefix, int below) const {
  for (int length = std::min(below - 1, Length(prefix)); length >= 0;
       --length) {
    if (by_length_.entries[length] == 0) continue;
    const uint64_t cover = MakePrefix(prefix, length);
    const Spot spot = SpotOf(cover);
    if (spot.HasZeroSlot() &&
        PackedStore::Counter(*spot.pocket, spot.number, spot.run.begin) != 0) {
      return cover;
    }
  }
  return 0;
}

void PrefixTable::AddVoid(uint64_t prefix, uint64_t copies) {
  const bool is_new = LongestVoidCover(prefix, Length(prefix) + 1) != prefix;
  // Until the prefix is counted, the zero slots made for it are stale.
  stale_.push_back({FirstHash(prefix), LastHash(prefix)});
  for (uint64_t hash = FirstHash(prefix); is_new;) {
    const Spot spot = SpotOf(hash);
    if (!spot.HasZeroSlot()) {
      store_.Insert(*spot.pocket, spot.run.begin, hash << spot.depth);
    }
    hash = LastHash(MakePrefix(hash, spot.AddressBits()));
    if (hash++ == LastHash(prefix)) break;
  }
  const Spot spot = SpotOf(prefix);
  const auto added = static_cast<int64_t>(copies);
  store_.AddToCounter(*spot.pocket, spot.number, spot.run.begin, added);
  stale_.pop_back();
  Tally(prefix, is_new ? 1 : 0, added);
}

void PrefixTable::Sweep(size_t runs) noexcept {
  for (; runs > 0 && !stale_.empty(); --runs, ++swept_) {
    HashRange& range = stale_.back();
    const Spot spot = SpotOf(range.first);
    uint64_t done = MakePrefix(range.first, spot.AddressBits());
    if (spot.HasZeroSlot()) {
      if (const uint64_t cover = LongestVoidCover(done, spot.AddressBits())) {
        done = cover;
      } else {
        store_.Erase(*spot.pocket, spot.number, spot.run.begin);
      }
    }
    range.first = LastHash(done) + 1;
    if (LastHash(done) >= range.last) stale_.pop_back();
  }
  if (stale_.empty()) stale_ = std::vector<HashRange>();
}

}  // namespace aleph::internal

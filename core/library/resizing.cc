// The methods of PrefixTable that rebuild whole pockets: widening, splitting
// and joining.

#include <algorithm>
#include <array>
#include <new>
#include <utility>

#include "core/library/prefix_table.h"

namespace aleph::internal {
namespace {

// Owns a new pocket, and frees it on destruction unless Keep() was called.
struct NewPocket {
  NewPocket(PackedStore& from, const CountedPrefix* begin,
            const CountedPrefix* end, int depth, int length)
      : store(from), pocket(from.Make(begin, end - begin, depth, length)) {}
  NewPocket(const NewPocket&) = delete;
  NewPocket& operator=(const NewPocket&) = delete;
  ~NewPocket() { store.Free(pocket); }

  void Keep() { pocket = {}; }

  PackedStore& store;
  PackedPocket pocket;
};

bool Ascending(const CountedPrefix& a, const CountedPrefix& b) {
  return a.prefix < b.prefix;
}

// Combines adjacent entries with the same hash prefix, and returns the new end.
CountedPrefix* MergeEqual(CountedPrefix* begin, CountedPrefix* end) {
  CountedPrefix* out = begin;
  for (const CountedPrefix* in = begin; in != end; ++in) {
    if (out != begin && out[-1].prefix == in->prefix) {
      out[-1].copies += in->copies;
    } else {
      *out++ = *in;
    }
  }
  return out;
}

// A split divides each slot run in two. If every hash of a run matches, because
// of a zero slot or of a hash prefix that the split makes void, both halves
// need a zero slot. Adds those zero slots and returns the new end. The array
// must have room after `end` for two entries for each run.
CountedPrefix* AddZeroSlots(CountedPrefix* begin, CountedPrefix* end,
                            int address_bits) {
  const uint64_t half = kTopBit >> address_bits;
  CountedPrefix* out = end;
  for (const CountedPrefix* in = begin; in != end; ++in) {
    if (!ALEPH_UNLIKELY((in->prefix & (half - 1)) == 0)) continue;
    const uint64_t second = in->prefix | half;
    if (out != end && out[-1].prefix == second) continue;
    *out++ = {second - half, 0};
    *out++ = {second, 0};
  }
  if (out == end) return end;
  std::inplace_merge(begin, end, out, Ascending);
  return MergeEqual(begin, out);
}

// Moves the entries that exceed the cap of the pocket or of their slot run to
// `excess`, and returns the new end. Zero slots are never moved.
CountedPrefix* TakeExcess(CountedPrefix* begin, CountedPrefix* end,
                          int address_bits, PrefixSet::Copies& excess) {
  CountedPrefix* out = begin;
  for (const CountedPrefix* in = begin; in != end; ++in) {
    const size_t kept = out - begin;
    const bool run_full =
        kept >= PackedPocket::kMaxRunSlots &&
        (begin[kept - PackedPocket::kMaxRunSlots].prefix ^ in->prefix) >>
                (64 - address_bits) ==
            0;
    if ((run_full || kept >= PackedPocket::kMaxSlots) &&
        in->prefix << address_bits != 0) {
      excess.emplace(in->prefix, in->copies);
    } else {
      *out++ = *in;
    }
  }
  return out;
}

}  // namespace

// Rebuilds the pocket of `prefix` with wider slots, if `prefix` does not fit in
// its slots.
void PrefixTable::Widen(uint64_t prefix) {
  const auto [pocket, depth] = directory_.Locate(prefix);
  if (PackedStore::WidthFor(Length(prefix), depth) <= pocket->width) return;
  std::array<CountedPrefix, PackedStore::kMaxEntries> entries;
  const size_t count =
      PackedStore::Read(*pocket, MakePrefix(prefix, depth), entries.data());
  Pocket wider = store_.Make(entries.data(), count, depth, Length(prefix));
  wider.crowded = pocket->crowded;
  store_.Free(std::exchange(*pocket, wider));
}

void PrefixTable::SplitNext(int length) {
  const uint64_t range = directory_.NextToSplit();
  const int depth = Length(range);
  const Pocket parent = *directory_.Locate(range).pocket;

  std::array<CountedPrefix, PackedStore::kMaxEntries + 2 * Pocket::kRuns>
      entries;
  CountedPrefix* begin = entries.data();
  CountedPrefix* end =
      AddZeroSlots(begin, begin + PackedStore::Read(parent, range, begin),
                   depth + Pocket::kRunBits);
  CountedPrefix* middle =
      std::lower_bound(begin, end, CountedPrefix{range, 0}, Ascending);
  NewPocket left(store_, begin, middle, depth + 1, length);
  NewPocket right(store_, middle, end, depth + 1, length);
  directory_.Split(left.pocket, right.pocket);
  left.Keep();
  right.Keep();
  store_.Free(parent);
  if (parent.crowded != 0) {
    RefillFromOverflow(range - Marker(range) / 2);
    RefillFromOverflow(range + Marker(range) / 2);
  }
}

// Moves the entries that fit from the overflow set into the pocket of `range`,
// trying at most kMaxSlots of them. Marks the pocket crowded if any remain.
void PrefixTable::RefillFromOverflow(uint64_t range) noexcept {
  try {
    auto next = overflow_.copies().upper_bound(FirstHash(range));
    for (size_t tries = Pocket::kMaxSlots;
         tries > 0 && next != overflow_.copies().end() &&
         next->first <= LastHash(range);
         --tries) {
      const auto [prefix, copies] = *next++;
      const RunLocation location = LocateRun(prefix);
      if (Length(prefix) < location.AddressBits() || !HasRoom(location)) {
        continue;
      }
      AddSlot(prefix, copies);
      overflow_.Remove(prefix, copies);
    }
  } catch (const std::bad_alloc&) {
    // The remaining entries stay in the overflow set.
  }
  directory_.Locate(range).pocket->crowded = overflow_.Touches(range) ? 1 : 0;
}

void PrefixTable::JoinNext(int length, int longest) {
  const uint64_t range = directory_.NextToJoin();
  const int depth = Length(range);
  const int address_bits = depth + Pocket::kRunBits;
  const Pocket left = *directory_.Locate(FirstHash(range)).pocket;
  const Pocket right = *directory_.Locate(LastHash(range)).pocket;
  const bool crowded = left.crowded != 0 || right.crowded != 0;
  // Do not truncate in a crowded pocket: the result could duplicate an entry of
  // the overflow set.
  if (crowded) longest = kMaxPrefixBits;

  std::array<CountedPrefix, 2 * PackedStore::kMaxEntries> entries;
  CountedPrefix* begin = entries.data();
  CountedPrefix* end =
      begin + PackedStore::Read(left, range - Marker(range) / 2, begin);
  end += PackedStore::Read(right, range + Marker(range) / 2, end);

  // Drop each zero slot that has no counter, unless it is at the start of a
  // joined slot run that a void prefix still covers.
  end = std::remove_if(begin, end, [&](const CountedPrefix& entry) {
    return entry.copies == 0 &&
           (entry.prefix << address_bits != 0 ||
            LongestVoidCover(MakePrefix(entry.prefix, address_bits),
                             address_bits) == 0);
  });

  // Work on a copy of the counts, so that they are unchanged if an allocation
  // below fails.
  Counts counts = by_length_;
  for (CountedPrefix* entry = begin; entry != end; ++entry) {
    if (Shorten(entry->prefix, longest) == entry->prefix) continue;
    --counts.entries[Length(entry->prefix)];
    counts.copies[Length(entry->prefix)] -= entry->copies;
    ++counts.entries[longest];
    counts.copies[longest] += entry->copies;
    entry->prefix = Shorten(entry->prefix, longest);
  }
  const uint64_t merged = end - MergeEqual(begin, end);
  end -= merged;
  counts.entries[longest] -= merged;

  PrefixSet::Copies excess;
  end = TakeExcess(begin, end, address_bits, excess);
  NewPocket joined(store_, begin, end, depth, length);
  directory_.Join(joined.pocket);
  joined.Keep();
  const bool overflows = crowded || !excess.empty();

  overflow_.Absorb(std::move(excess));
  entries_ -= merged;
  by_length_ = counts;
  store_.Free(right);
  store_.Free(left);
  if (overflows) RefillFromOverflow(range);
}

}  // namespace aleph::internal

// The layout of one pocket of the library's table, and the methods that read
// it. PackedStore has those that change it.
//
// A pocket is one allocation that holds 256 slot runs. Slots are sorted, and
// packed with no padding bits.
//
//   [anchors] [bitmap] [runs 0 to 127 ->  free  <- runs 128 to 255] [counters]
//
// The free slots are in the middle, so an insert moves only a quarter of the
// slots on average. The bitmap has a 1 for each slot run, followed by a 0 for
// each slot of that run. The bits that correspond to free slots are ones, and
// so is one extra bit at the end:
//
//   1 0 0 1 1 0 1 ...   run 0 has two slots, run 1 none, run 2 one
//
// So if slot run r starts at slot s, its 1 is bit r + s. The anchors store that
// bit position for every 16th run, and the search for a run starts from the
// anchor before it.
//
// The counters record repeated keys (see packed_store.h). Queries do not read
// them.

#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>

#include "core/library/bit_moves.h"

namespace aleph::internal {

// Masks for processing as many slots of one width as fit in a word at once.
struct Lanes {
  uint64_t ones;  // The lowest bit of each slot.
  uint64_t tops;  // The highest bit of each slot.
  uint64_t bits;  // The total bits of the slots that one load always holds.
};

// Indexed by width.
inline constexpr auto kLanes = [] {
  std::array<Lanes, 57> all{};
  for (uint32_t width = 1; width < all.size(); ++width) {
    // A slot starts at most 8 - gcd bits into its first byte.
    const uint32_t count = (56 + std::gcd(width, 8U)) / width;
    uint64_t ones = 0;
    for (uint32_t i = 0; i < count; ++i) ones |= uint64_t{1} << i * width;
    all[width] = {ones, ones << (width - 1), uint64_t{count} * width};
  }
  return all;
}();

// In these methods, `local` is a hash or a hash prefix, shifted left to remove
// the pocket's address.
struct PackedPocket {
  static constexpr int kRunBits = 8;
  static constexpr size_t kRuns = 1 << kRunBits;
  static constexpr size_t kAnchorRuns = 16;
  static constexpr size_t kAnchors = kRuns / kAnchorRuns;
  // A pocket's capacity is a multiple of this many slots, so that the bitmap
  // and the slots each take a whole number of 16-bit words.
  static constexpr size_t kCapacityUnit = 16;

  // The table expands at the latest when pockets average this many slots, which
  // is five for each slot run.
  static constexpr size_t kFullLoad = 5 * kRuns;
  // The caps on a pocket and on a slot run, which only keys chosen to collide
  // reach. kMaxSlots is seven standard deviations above kFullLoad. kMaxRunSlots
  // lets one load read all of a run's zeros in the bitmap.
  static constexpr size_t kMaxSlots = 1536;
  static constexpr size_t kMaxRunSlots = 48;

  struct Run {
    size_t begin;
    size_t size;
  };

  static size_t RunNumber(uint64_t local) { return local >> (64 - kRunBits); }
  static bool InUpperHalf(size_t run) { return run >= kRuns / 2; }

  size_t Capacity() const { return kCapacityUnit * capacity_units; }
  size_t FreeSlots() const { return Capacity() - size; }
  // The first slot after the free slots, and the first free slot.
  size_t UpperBegin() const { return Anchors()[kAnchors / 2] - kRuns / 2; }
  size_t LowerEnd() const { return UpperBegin() - FreeSlots(); }

  uint16_t* Anchors() const { return reinterpret_cast<uint16_t*>(memory); }
  char* Bitmap() const { return memory + 2 * kAnchors; }
  // The bitmap's final 1 takes a 16-bit word of its own.
  size_t BitmapBytes() const {
    return kRuns / 8 + kCapacityUnit / 8 * size_t{capacity_units} + 2;
  }
  size_t SlotBytes() const {
    return kCapacityUnit / 8 * size_t{capacity_units} * width;
  }
  char* Slots() const { return Bitmap() + BitmapBytes(); }
  uint16_t* Counters() const {
    return reinterpret_cast<uint16_t*>(Slots() + SlotBytes());
  }

  // A slot's bits, at the top of a word.
  uint64_t Slot(size_t slot) const {
    return LoadBits(Slots(), slot * width) << (64 - width);
  }
  // The bits of `local` that a slot would hold, at the bottom of a word.
  uint64_t SlotBits(uint64_t local) const {
    return local << kRunBits >> (64 - width);
  }

  // Prefetches the memory that a query for `local` is likely to read. With
  // kToMiddle, also prefetches the slots that an insert would move.
  template <bool kToMiddle>
  ALEPH_INLINE void Prefetch(uint64_t local) const {
    const size_t run = RunNumber(local);
    const auto slots = reinterpret_cast<uintptr_t>(Slots());
    const uintptr_t guess = slots + run * SlotBytes() / kRuns;
    PrefetchAddress(reinterpret_cast<uintptr_t>(Bitmap()) +
                    run * BitmapBytes() / kRuns);
    PrefetchAddress(reinterpret_cast<uintptr_t>(memory));
    if constexpr (kToMiddle) {
      PrefetchAddress(reinterpret_cast<uintptr_t>(Bitmap()) +
                      BitmapBytes() / 2);
      PrefetchAddress(reinterpret_cast<uintptr_t>(Counters()));
      // Prefetch nine evenly spaced addresses. A loop with a variable count
      // would mispredict its exit.
      const auto to_middle =
          static_cast<intptr_t>(slots + SlotBytes() / 2 - guess);
      const intptr_t margin = 40 - (run / (kRuns / 2) * 80);
      const uintptr_t low = guess - margin;
      const intptr_t stride = (to_middle + 2 * margin) >> 3;
#pragma GCC unroll 9
      for (size_t i = 0; i <= 8; ++i) PrefetchAddress(low + i * stride);
    } else {
      PrefetchAddress(guess - 24);
      PrefetchAddress(guess + 40);
    }
  }

  // Finds the slot run that `local` belongs to.
  template <typename Kernel>
  ALEPH_INLINE Run RunOf(uint64_t local) const {
    const size_t run = RunNumber(local);
    const size_t anchor = Anchors()[run / kAnchorRuns];
    const char* words = Bitmap() + anchor / 8;
    const uint64_t first = Load<uint64_t>(words) >> anchor % 8;

    // The slot run's 1 is nearly always in the first or the second word from
    // the anchor. A branch on which would often be mispredicted, so both are
    // searched; in the wrong word the rank is out of range.
    size_t rank = run % kAnchorRuns;
    const size_t in_first = Kernel::Select(first, rank);
    rank -= Kernel::PopCount(first);
    size_t further = Kernel::Select(Load<uint64_t>(words + 8), rank % 64);
    size_t bit = anchor + in_first + in_first / 64 * (further - anchor % 8);
    if (ALEPH_UNLIKELY((in_first & further) == 64)) {
      do {
        words += 8;
        rank -= Kernel::PopCount(Load<uint64_t>(words));
        further = Kernel::Select(Load<uint64_t>(words + 8), rank);
        bit += further;
      } while (further == 64);
    }
    return {bit - run, Kernel::TrailingZeros(LoadBits(Bitmap(), bit + 1))};
  }

  // Whether any slot of `run` is a hash prefix that matches `local`. A slot
  // that is all zeros matches everything.
  template <typename Kernel>
  ALEPH_INLINE bool Matches(Run run, uint64_t local) const {
    const Lanes& lanes = kLanes[width];
    const uint64_t queries = SlotBits(local) * lanes.ones;
    size_t bit = run.begin * width;
    for (size_t left = run.size * width;;
         left -= lanes.bits, bit += lanes.bits) {
      // With 4-bit slots and the query 1011:
      //
      //   slot               1010  0110  1100
      //   above its marker   1100  1100  1000
      //   differs there      0000  1100  0000   zero is a match
      //
      // Subtracting 1 from each lane borrows from the next lane only at a
      // match, so the lowest lane reported is a true match.
      const uint64_t slots = LoadBits(Slots(), bit);
      const uint64_t differs =
          (slots ^ queries) & ~(slots ^ (slots - lanes.ones));
      const size_t match =
          Kernel::TrailingZeros((differs - lanes.ones) & ~differs & lanes.tops);
      if (!ALEPH_UNLIKELY(left > lanes.bits)) return match < left;
      if (match < 64) return true;
    }
  }

  // The first slot of the run that is not less than `local`, or the run's end.
  template <typename Kernel>
  ALEPH_INLINE size_t LowerBound(Run run, uint64_t local) const {
    const Lanes& lanes = kLanes[width];
    const uint64_t tops = lanes.tops;
    const uint64_t queries = SlotBits(local) * lanes.ones;
    size_t less = 0;
    uint64_t stops = 0;
    do {
      const uint64_t slots = LoadBits(Slots(), (run.begin + less) * width);
      // Compare every lane with the query at once. If the top bits of the two
      // are equal, the borrow from subtracting the other bits decides.
      const uint64_t rest = (slots | tops) - (queries & ~tops);
      stops = ((slots & ~queries) | (~(slots ^ queries) & rest)) & tops;
      less += Kernel::PopCount(tops & ~stops & (stops - 1));
      // One test, because a branch on either half would be mispredicted.
    } while (ALEPH_UNLIKELY((less | -uint64_t{stops != 0}) < run.size));
    return run.begin + std::min(less, run.size);
  }

  char* memory;
  uint16_t size;           // Slots in use.
  uint8_t capacity_units;  // Zero if the pocket has no memory of its own.
  uint8_t width;           // Of a slot, in bits.
  uint16_t counter_words;
  uint16_t counter_capacity : 15;
  uint16_t crowded : 1;  // 1 if some entries are in PrefixTable's overflow.
};

}  // namespace aleph::internal

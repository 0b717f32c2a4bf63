// Creates, changes and frees the pockets of the library's table.
// packed_pocket.h describes their layout.
//
// A nonzero slot represents one copy of its hash prefix, and a zero slot
// represents none. Further copies are in the pocket's counters: 16-bit words in
// slot order, each of which holds a slot's rank (its index among the slots in
// use) and one base-32 digit, lowest digit first.
//
//   (7, 9) (20, 4) (20, 1)   slot 7 has 9 more copies, slot 20 has 4 + 32 more
//
// A method that runs out of memory throws std::bad_alloc and changes nothing.

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/library/packed_pocket.h"
#include "core/table/prefix.h"

namespace aleph::internal {

struct CountedPrefix {
  uint64_t prefix;
  uint64_t copies;
};

class PackedStore {
 public:
  using Pocket = PackedPocket;

  // The most slots in a pocket. Zero slots (prefix_table.h) are exempt from
  // kMaxSlots, and each slot run may have one.
  static constexpr size_t kMaxEntries = Pocket::kMaxSlots + Pocket::kRuns;

  // The bits that a slot needs, marker included, to hold hash prefixes of
  // `length` bits in a pocket at `depth`.
  static int WidthFor(int length, int depth) {
    return std::max(length - depth - Pocket::kRunBits, 1) + 1;
  }

  // Creates a pocket at `depth` from `entries`, which must be sorted. Its slots
  // are wide enough for all of them, and for hash prefixes of `length` bits.
  Pocket Make(const CountedPrefix* entries, size_t count, int depth,
              int length);
  void Free(const Pocket& pocket);

  // Decodes `pocket`, whose hash range is `range`, into `entries`, and returns
  // their count.
  static size_t Read(const Pocket& pocket, uint64_t range,
                     CountedPrefix* entries);

  // Inserts `local` before slot number `slot`, and returns the number of the
  // new slot.
  ALEPH_INLINE size_t Insert(Pocket& pocket, size_t slot, uint64_t local) {
    const size_t run = Pocket::RunNumber(local);
    const size_t rank = RankOf(pocket, run, slot);
    if (ALEPH_UNLIKELY(pocket.FreeSlots() == 0)) Grow(pocket);
    const Pocket old = pocket;  // A copy, so that its fields stay in registers.
    const size_t width = old.width;
    ++pocket.size;
    if (Pocket::InUpperHalf(run)) {
      const size_t begin = old.UpperBegin();
      slot = rank + old.FreeSlots();
      MoveBitsDown<32>(old.Bitmap(), Pocket::kRuns / 2 + begin, run + slot + 1,
                       1, 0);
      MoveBitsDown<32>(old.Slots(), begin * width, slot * width, width,
                       old.SlotBits(local));
      work_ += slot-- - begin;
    } else {
      const size_t end = old.LowerEnd();
      MoveBitsUp<32>(old.Bitmap(), run + slot + 1, Pocket::kRuns / 2 + end, 1,
                     0);
      // A 32-byte move needs 32 accessible bytes after its range. The counters
      // provide 16, so use 16-byte moves unless the later slots provide the
      // other 16.
      if (ALEPH_UNLIKELY((old.Capacity() - end - 1) * width < 128)) {
        MoveBitsUp<16>(old.Slots(), slot * width, end * width, width,
                       old.SlotBits(local));
      } else {
        MoveBitsUp<32>(old.Slots(), slot * width, end * width, width,
                       old.SlotBits(local));
      }
      work_ += end - slot;
    }
    ShiftAnchors(old, run, 1);
    ShiftCounters(old, rank, 1);
    return slot;
  }

  // Removes a slot from slot run `run`. The slot must have no counter.
  void Erase(Pocket& pocket, size_t run, size_t slot) noexcept;

  // The value of the counter of a slot in slot run `run`, or 0 if it has none.
  static uint64_t Counter(const Pocket& pocket, size_t run, size_t slot);
  // Returns the counter's new value. Never throws if `change` is negative.
  uint64_t AddToCounter(Pocket& pocket, size_t run, size_t slot,
                        int64_t change);

  size_t Bytes() const { return bytes_; }
  // The number of slots moved or written so far. Tests use it to bound the cost
  // of an operation without timing it.
  uint64_t Work() const { return work_; }

 private:
  static constexpr int kDigitBits = 5;
  static_assert(kMaxEntries < 1 << (16 - kDigitBits));

  // A vector of eight anchors or counter words.
  using Shorts [[gnu::vector_size(16)]] = uint16_t;

  // The number of slots in use before `slot`.
  static size_t RankOf(const Pocket& pocket, size_t run, size_t slot) {
    return slot - (Pocket::InUpperHalf(run) ? pocket.FreeSlots() : 0);
  }

  // Updates the anchors between slot run `run` and the middle of the pocket,
  // after that run has gained `change` slots.
  ALEPH_INLINE static void ShiftAnchors(const Pocket& pocket, size_t run,
                                        int change) {
    constexpr size_t kHalf = Pocket::kAnchors / 2;
    const size_t anchor = run / Pocket::kAnchorRuns;
    char* half = pocket.memory + anchor / kHalf * sizeof(Shorts);
    const Shorts numbers = {0, 1, 2, 3, 4, 5, 6, 7};
    // In the lower half, the anchors after `run` increase. In the upper half,
    // those at or before `run` decrease.
    const Shorts later = (numbers > static_cast<uint16_t>(anchor % kHalf)) & 1;
    const Shorts moves = later - static_cast<uint16_t>(anchor / kHalf);
    Put(half, Load<Shorts>(half) + moves * static_cast<uint16_t>(change));
  }

  // Adds `change` to the rank in every counter word whose rank is at least
  // `rank`.
  ALEPH_INLINE static void ShiftCounters(const Pocket& pocket, size_t rank,
                                         int change) {
    const auto lowest = static_cast<uint16_t>(rank << kDigitBits);
    const auto add = static_cast<uint16_t>(change * (1 << kDigitBits));
    char* at = reinterpret_cast<char*>(pocket.Counters());
    const char* end = at + size_t{2} * pocket.counter_words;
    do {
      const auto words = Load<Shorts>(at);
      const Shorts later = words >= lowest;
      Put(at, words + (later & add));
      at += sizeof(Shorts);
    } while (at < end);
  }

  static size_t Digits(uint64_t value);
  static uint16_t* WriteCounter(uint16_t* words, size_t rank, uint64_t value);
  static size_t FindCounter(const Pocket& pocket, size_t rank);
  static std::pair<uint64_t, size_t> ReadCounter(const Pocket& pocket,
                                                 size_t first, size_t rank);

  void Allocate(Pocket& pocket, size_t slots, size_t counter_words);
  void Resize(Pocket& pocket, size_t slots, size_t counter_words);
  [[gnu::noinline]] void Grow(Pocket& pocket);
  void Trim(Pocket& pocket) noexcept;

  size_t bytes_ = 0;
  uint64_t work_ = 0;
};

}  // namespace aleph::internal

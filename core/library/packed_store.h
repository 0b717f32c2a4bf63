// Makes, changes and frees the library's pockets; packed_pocket.h draws one.
//
// A slot stands for one copy of its prefix, or for none if it is zero. Further
// copies are in the pocket's counters: 16-bit words in slot order, each a
// slot's rank in the pocket and one base-32 digit, the lowest digit first.
//
//   (7, 9) (20, 4) (20, 1)   slot 7 has 9 more copies, slot 20 has 4 + 32 more
//
// A method that needs memory throws std::bad_alloc, and then changes nothing.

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

  // Each run may have a zero slot beyond the cap.
  static constexpr size_t kMaxEntries = Pocket::kMaxSlots + Pocket::kRuns;

  // The width of a slot that holds prefixes of `length` bits, and the marker.
  static int WidthFor(int length, int depth) {
    return std::max(length - depth - Pocket::kRunBits, 1) + 1;
  }

  // A pocket of `depth` with these entries, which ascend. Its slots hold all of
  // them, and prefixes of `length` bits too.
  Pocket Make(const CountedPrefix* entries, size_t count, int depth,
              int length);
  void Free(const Pocket& pocket);

  // Writes the entries of the pocket that holds `range`, and returns their
  // count.
  static size_t Read(const Pocket& pocket, uint64_t range,
                     CountedPrefix* entries);

  // Adds a slot for `local` where `slot` is, and returns the new one's place.
  ALEPH_INLINE size_t Insert(Pocket& pocket, size_t slot, uint64_t local) {
    const size_t run = Pocket::RunNumber(local);
    const size_t rank = RankOf(pocket, run, slot);
    if (ALEPH_UNLIKELY(pocket.FreeSlots() == 0)) Grow(pocket);
    const Pocket old = pocket;  // A copy, which the stores cannot alias.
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
      // The counters are a margin of 16 bytes; later slots must give the rest.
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

  // Removes a slot of `run`, which must have no counter.
  void Erase(Pocket& pocket, size_t run, size_t slot) noexcept;

  // The copies that a slot of `run` has in the counters.
  static uint64_t Counter(const Pocket& pocket, size_t run, size_t slot);
  // Returns the new value. Needs no memory to lower it.
  uint64_t AddToCounter(Pocket& pocket, size_t run, size_t slot,
                        int64_t change);

  size_t Bytes() const { return bytes_; }
  // The slots moved or written so far: the cost of the changes, without a
  // clock.
  uint64_t Work() const { return work_; }

 private:
  static constexpr int kDigitBits = 5;
  static_assert(kMaxEntries < 1 << (16 - kDigitBits));

  // Eight anchors or counter words.
  using Shorts [[gnu::vector_size(16)]] = uint16_t;

  // The slots in use before `slot`.
  static size_t RankOf(const Pocket& pocket, size_t run, size_t slot) {
    return slot - (Pocket::InUpperHalf(run) ? pocket.FreeSlots() : 0);
  }

  // For `run` gaining `change` slots: the anchors between it and the middle.
  ALEPH_INLINE static void ShiftAnchors(const Pocket& pocket, size_t run,
                                        int change) {
    constexpr size_t kHalf = Pocket::kAnchors / 2;
    const size_t anchor = run / Pocket::kAnchorRuns;
    char* half = pocket.memory + anchor / kHalf * sizeof(Shorts);
    const Shorts numbers = {0, 1, 2, 3, 4, 5, 6, 7};
    // Later anchors rise in the lower half, and the others fall in the upper.
    const Shorts later = (numbers > static_cast<uint16_t>(anchor % kHalf)) & 1;
    const Shorts moves = later - static_cast<uint16_t>(anchor / kHalf);
    Put(half, Load<Shorts>(half) + moves * static_cast<uint16_t>(change));
  }

  // Adds `change` to the ranks from `rank` up.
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

#include "core/library/packed_store.h"

#include <algorithm>
#include <cstring>
#include <new>

namespace aleph::internal {
namespace {

// Room for counters is allocated in units of this many words, and every pocket
// has at least one unit. The counters follow the slots, so a load or a move may
// safely go 16 bytes past the end of the slots.
constexpr size_t kCounterUnit = 8;

// The contents of an empty pocket: 256 empty slot runs. Empty pockets point
// here instead of allocating.
alignas(8) constexpr auto kEmptyPocket = [] {
  std::array<char, 2 * PackedPocket::kAnchors + PackedPocket::kRuns / 8 + 2 +
                       2 * kCounterUnit>
      bytes{};
  for (size_t i = 0; i < PackedPocket::kAnchors; ++i) {
    bytes[2 * i] = static_cast<char>(i * PackedPocket::kAnchorRuns);
  }
  for (size_t i = 2 * PackedPocket::kAnchors; i < bytes.size(); ++i) {
    bytes[i] = static_cast<char>(0xff);
  }
  return bytes;
}();

size_t RoundUp(size_t value, size_t unit) {
  return CeilDiv(value, unit) * unit;
}

size_t AllocationBytes(const PackedPocket& pocket) {
  return 2 * PackedPocket::kAnchors + pocket.BitmapBytes() +
         pocket.SlotBytes() + size_t{2} * pocket.counter_capacity;
}

// The heap memory that a pocket takes, assuming that malloc adds an 8-byte
// header and rounds up to 16 bytes.
size_t HeapBytes(const PackedPocket& pocket) {
  return RoundUp(AllocationBytes(pocket) + 8, 16);
}

// Copies a packed array into one with a free middle of another size. The bits
// before `lower_end` keep their offset from the start, and those from
// `upper_begin` on keep their offset from the end. The middle is filled with
// ones.
void CopyHalves(const char* from, size_t from_bytes, char* to, size_t to_bytes,
                size_t lower_end, size_t upper_begin) {
  const size_t lower = CeilDiv(lower_end, 8);
  const size_t upper = from_bytes - upper_begin / 8;
  char* to_upper = to + to_bytes - upper;
  std::memcpy(to, from, lower);
  std::memcpy(to_upper, from + from_bytes - upper, upper);
  if (to_upper < to + lower) return;  // No whole free byte, as in `from`.
  std::fill(to + lower, to_upper, static_cast<char>(0xff));
  Put<uint8_t>(to + lower - 1,
               Load<uint8_t>(to + lower - 1) | 0xff00 >> -lower_end % 8);
  Put<uint8_t>(to_upper, Load<uint8_t>(to_upper) | LowBits(upper_begin % 8));
}

// Appends bits to an array that is zero from the starting bit on. Each append
// may also write zeros to the 8 bytes that follow.
class BitWriter {
 public:
  BitWriter(char* bits, size_t bit)
      : at_(bits + bit / 8), word_(Load<uint8_t>(at_)), used_(bit % 8) {}

  // At most 56 bits.
  void Append(uint64_t value, size_t count) {
    word_ |= value << used_;
    Put(at_, word_);
    used_ += count;
    at_ += used_ / 8;
    word_ >>= used_ & ~size_t{7};
    used_ %= 8;
  }

 private:
  char* at_;
  uint64_t word_;
  size_t used_;
};

}  // namespace

PackedPocket PackedStore::Make(const CountedPrefix* entries, size_t count,
                               int depth, int length) {
  const auto counter_of = [&](size_t i) {
    return entries[i].copies -
           (entries[i].prefix << depth << Pocket::kRunBits != 0 ? 1 : 0);
  };
  uint64_t all_bits = kTopBit >> length;
  std::array<uint16_t, Pocket::kRuns> run_sizes{};
  std::array<uint16_t, kMaxEntries> counted;  // Entries that may need counters.
  size_t counted_size = 0;
  for (size_t i = 0; i < count; ++i) {
    const uint64_t local = entries[i].prefix << depth;
    all_bits |= entries[i].prefix;
    ++run_sizes[Pocket::RunNumber(local)];
    if (ALEPH_UNLIKELY(entries[i].copies != 1 ||
                       local << Pocket::kRunBits == 0)) {
      counted[counted_size++] = static_cast<uint16_t>(i);
    }
  }
  size_t counter_words = 0;
  for (size_t i = 0; i < counted_size; ++i) {
    counter_words += Digits(counter_of(counted[i]));
  }

  Pocket pocket{};
  pocket.memory = const_cast<char*>(kEmptyPocket.data());
  pocket.width = static_cast<uint8_t>(WidthFor(Length(all_bits), depth));
  if (count == 0) return pocket;
  Allocate(pocket, count, counter_words);
  std::memset(pocket.memory, 0, AllocationBytes(pocket));
  pocket.size = static_cast<uint16_t>(count);
  pocket.counter_words = static_cast<uint16_t>(counter_words);
  work_ += count + Pocket::kRuns;

  // Write the sections in address order, because BitWriter overwrites the bytes
  // after its own.
  const Pocket made = pocket;  // A copy, so that its fields stay in registers.
  BitWriter bitmap(made.Bitmap(), 0);
  for (size_t run = 0, slot = 0; run < Pocket::kRuns;
       slot += run_sizes[run++]) {
    if (run % Pocket::kAnchorRuns == 0) {
      if (run == Pocket::kRuns / 2) {
        bitmap.Append(LowBits(made.FreeSlots()), made.FreeSlots());
        slot += made.FreeSlots();
      }
      made.Anchors()[run / Pocket::kAnchorRuns] =
          static_cast<uint16_t>(run + slot);
    }
    bitmap.Append(1, 1 + run_sizes[run]);
  }
  bitmap.Append(1, 1);

  const size_t lower = made.LowerEnd();
  const auto write_slots = [&](size_t begin, size_t end, size_t first_slot) {
    BitWriter slots(made.Slots(), first_slot * made.width);
    for (size_t i = begin; i < end; ++i) {
      slots.Append(
          entries[i].prefix << (depth + Pocket::kRunBits) >> (64 - made.width),
          made.width);
    }
  };
  write_slots(0, lower, 0);
  write_slots(lower, count, made.UpperBegin());

  uint16_t* words = made.Counters();
  for (size_t i = 0; i < counted_size; ++i) {
    words = WriteCounter(words, counted[i], counter_of(counted[i]));
  }
  return made;
}

void PackedStore::Free(const Pocket& pocket) {
  if (pocket.capacity_units == 0) return;
  bytes_ -= HeapBytes(pocket);
  ::operator delete(pocket.memory);
}

size_t PackedStore::Read(const Pocket& pocket, uint64_t range,
                         CountedPrefix* entries) {
  const Pocket from = pocket;  // A copy, so that its fields stay in registers.
  const int address_bits = Length(range) + Pocket::kRunBits;
  const uint64_t run_span = kTopBit >> (address_bits - 1);
  CountedPrefix* out = entries;
  const auto read_half = [&](size_t first_run, size_t slot, size_t end) {
    constexpr size_t kBitsPerLoad = 56;
    for (size_t bit = first_run + slot; slot != end; bit += kBitsPerLoad) {
      uint64_t zeros = ~LoadBits(from.Bitmap(), bit) & LowBits(kBitsPerLoad);
      for (; zeros != 0 && slot != end; zeros &= zeros - 1, ++slot) {
        // A slot's run is the number of ones before the slot's zero, minus one.
        const uint64_t run = bit + __builtin_ctzll(zeros) - slot - 1;
        const uint64_t value = from.Slot(slot) >> address_bits;
        *out++ = {FirstHash(range) + run * run_span + value,
                  value != 0 ? 1U : 0U};
      }
    }
  };
  read_half(0, 0, from.LowerEnd());
  read_half(Pocket::kRuns / 2, from.UpperBegin(), from.Capacity());

  for (size_t word = 0; word < from.counter_words;) {
    const size_t rank = from.Counters()[word] >> kDigitBits;
    const auto [value, digits] = ReadCounter(from, word, rank);
    entries[rank].copies += value;
    word += digits;
  }
  return from.size;
}

void PackedStore::Erase(Pocket& pocket, size_t run, size_t slot) noexcept {
  const size_t width = pocket.width;
  if (Pocket::InUpperHalf(run)) {
    const size_t begin = pocket.UpperBegin();
    MoveBitsUp<16>(pocket.Bitmap(), Pocket::kRuns / 2 + begin, run + slot + 1,
                   1, 1);
    MoveBitsUp<16>(pocket.Slots(), begin * width, slot * width, width, 0);
    work_ += slot - begin;
  } else {
    const size_t end = pocket.LowerEnd();
    MoveBitsDown<16>(pocket.Bitmap(), run + slot + 2, Pocket::kRuns / 2 + end,
                     1, 1);
    MoveBitsDown<16>(pocket.Slots(), (slot + 1) * width, end * width, width, 0);
    work_ += end - slot;
  }
  ShiftCounters(pocket, RankOf(pocket, run, slot), -1);
  ShiftAnchors(pocket, run, -1);
  --pocket.size;
  Trim(pocket);
}

// Gives `pocket` new, uninitialised memory with at least this much room.
void PackedStore::Allocate(Pocket& pocket, size_t slots, size_t counter_words) {
  pocket.capacity_units =
      static_cast<uint8_t>(CeilDiv(slots, Pocket::kCapacityUnit));
  pocket.counter_capacity =
      RoundUp(std::max<size_t>(counter_words, 1), kCounterUnit);
  pocket.memory = static_cast<char*>(::operator new(AllocationBytes(pocket)));
  bytes_ += HeapBytes(pocket);
}

// Moves the pocket to a new allocation with at least this much room. A pocket
// that shrinks must keep 8 free slots, so that its two halves do not meet in
// one byte.
void PackedStore::Resize(Pocket& pocket, size_t slots, size_t counter_words) {
  const Pocket from = pocket;
  Pocket to = from;
  Allocate(to, slots, counter_words);
  for (size_t i = 0; i < Pocket::kAnchors; ++i) {
    const size_t moved =
        i < Pocket::kAnchors / 2 ? 0 : to.Capacity() - from.Capacity();
    to.Anchors()[i] = static_cast<uint16_t>(from.Anchors()[i] + moved);
  }
  CopyHalves(from.Bitmap(), from.BitmapBytes(), to.Bitmap(), to.BitmapBytes(),
             Pocket::kRuns / 2 + from.LowerEnd(),
             Pocket::kRuns / 2 + from.UpperBegin());
  CopyHalves(from.Slots(), from.SlotBytes(), to.Slots(), to.SlotBytes(),
             from.LowerEnd() * from.width, from.UpperBegin() * from.width);
  std::fill(std::copy_n(from.Counters(), from.counter_words, to.Counters()),
            to.Counters() + to.counter_capacity, 0);
  work_ += from.size + from.counter_words;
  Free(from);
  pocket = to;
}

void PackedStore::Grow(Pocket& pocket) {
  // Growing by two units halves the number of reallocations. Grow by one if
  // slots are wide or the pocket is small, as it is just after an expansion,
  // when memory per key is at its peak.
  const size_t units =
      pocket.width <= 16 && pocket.size >= Pocket::kFullLoad / 2 ? 2 : 1;
  Resize(pocket, pocket.Capacity() + units * Pocket::kCapacityUnit,
         pocket.counter_words);
}

// Shrinks the pocket if it has more unused room than it would have just after
// growing.
void PackedStore::Trim(Pocket& pocket) noexcept {
  const size_t spare_words = pocket.counter_capacity - pocket.counter_words;
  const bool loose_slots = pocket.FreeSlots() >= 5 * Pocket::kCapacityUnit / 2;
  if (!loose_slots &&
      spare_words < 2 * kCounterUnit + pocket.counter_words / 8) {
    return;
  }
  try {
    Resize(pocket, loose_slots ? pocket.size + 8 : pocket.Capacity(),
           pocket.counter_words);
  } catch (const std::bad_alloc&) {
    // Shrinking is optional, and the pocket is unchanged.
  }
}

}  // namespace aleph::internal

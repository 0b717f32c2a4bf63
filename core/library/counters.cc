// The methods of PackedStore that read and write counters. packed_store.h
// describes their encoding.

#include <algorithm>
#include <cstring>

#include "core/library/packed_store.h"

namespace aleph::internal {

size_t PackedStore::Digits(uint64_t value) {
  return value == 0 ? 0 : CeilDiv(BitWidth(value), kDigitBits);
}

// Returns a pointer past the last word written.
uint16_t* PackedStore::WriteCounter(uint16_t* words, size_t rank,
                                    uint64_t value) {
  for (; value != 0; value >>= kDigitBits) {
    *words++ = static_cast<uint16_t>(rank << kDigitBits |
                                     (value & LowBits(kDigitBits)));
  }
  return words;
}

// The index of the first counter word of the slot with this `rank`, or the
// index at which one would be inserted.
size_t PackedStore::FindCounter(const Pocket& pocket, size_t rank) {
  const uint16_t* words = pocket.Counters();
  return std::lower_bound(words, words + pocket.counter_words,
                          rank << kDigitBits) -
         words;
}

uint64_t PackedStore::AddToCounter(Pocket& pocket, size_t run, size_t slot,
                                   int64_t change) {
  const size_t rank = RankOf(pocket, run, slot);
  const size_t first = FindCounter(pocket, rank);
  const auto [before, old_digits] = ReadCounter(pocket, first, rank);
  const uint64_t after = before + change;
  const size_t digits = Digits(after);
  if (digits != old_digits) {
    const size_t words = pocket.counter_words + digits - old_digits;
    if (words > pocket.counter_capacity) {
      // Grow by an extra sixteenth, so that a pocket with many counters is not
      // copied for every few words.
      Resize(pocket, pocket.Capacity(), words + words / 16);
    }
    uint16_t* at = pocket.Counters() + first;
    const size_t later = pocket.counter_words - first - old_digits;
    std::memmove(at + digits, at + old_digits, 2 * later);
    pocket.counter_words = static_cast<uint16_t>(words);
    work_ += later;
  }
  WriteCounter(pocket.Counters() + first, rank, after);
  if (digits < old_digits) Trim(pocket);
  return after;
}

uint64_t PackedStore::Counter(const Pocket& pocket, size_t run, size_t slot) {
  const size_t rank = RankOf(pocket, run, slot);
  return ReadCounter(pocket, FindCounter(pocket, rank), rank).first;
}

// Returns the value and the number of digits of the counter that starts at word
// `first`, or zeros if the slot with this `rank` has none.
std::pair<uint64_t, size_t> PackedStore::ReadCounter(const Pocket& pocket,
                                                     size_t first,
                                                     size_t rank) {
  const uint16_t* words = pocket.Counters() + first;
  uint64_t value = 0;
  size_t digits = 0;
  for (; first + digits < pocket.counter_words &&
         words[digits] >> kDigitBits == rank;
       ++digits) {
    value |= (words[digits] & LowBits(kDigitBits)) << digits * kDigitBits;
  }
  return {value, digits};
}

}  // namespace aleph::internal

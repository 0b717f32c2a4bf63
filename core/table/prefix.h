// A prefix is what the table remembers of a key: the top bits of its hash,
// written in one word as those bits, a 1 (the marker) and zeros.
//
//   1011 1000...  is the 4-bit prefix 1011
//
// A prefix stands for the interval of hashes that begin with it. Shifting it
// left moves its first bits into an address; what remains is a prefix again.
// A slot is the top bytes of such a word.

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>

#include "core/bits.h"

namespace aleph::internal {

inline constexpr int kMaxPrefixBits = 63;

// The prefix of no bits, which matches everything.
inline constexpr uint64_t kVoid = kTopBit;

constexpr uint64_t MakePrefix(uint64_t hash, int length) {
  const uint64_t marker = kTopBit >> length;
  return (hash | marker) & -marker;
}

constexpr uint64_t Marker(uint64_t prefix) { return prefix & -prefix; }
constexpr int Length(uint64_t prefix) { return 63 - __builtin_ctzll(prefix); }
constexpr uint64_t FirstHash(uint64_t prefix) { return prefix & (prefix - 1); }
constexpr uint64_t LastHash(uint64_t prefix) { return prefix | (prefix - 1); }

constexpr bool Matches(uint64_t prefix, uint64_t hash) {
  return ((prefix ^ hash) & (prefix ^ -prefix)) == 0;
}

// Whether `outer` matches every hash that `inner` does.
constexpr bool Covers(uint64_t outer, uint64_t inner) {
  return Marker(outer) >= Marker(inner) && Matches(outer, inner);
}

// The longer of two prefixes, either of which may be zero for none.
constexpr uint64_t Longer(uint64_t a, uint64_t b) {
  return Marker(a) - 1 < Marker(b) - 1 ? a : b;
}

// Cuts a prefix that is longer than `length`.
constexpr uint64_t Shorten(uint64_t prefix, int length) {
  const uint64_t marker = kTopBit >> length;
  return (prefix & (marker - 1)) == 0 ? prefix : (prefix | marker) & -marker;
}

// Calls visit(range, pocket) in hash order; the range is a prefix.
// table.Locate(hash) gives a pocket and its depth.
template <typename Table, typename Visit>
void VisitPockets(const Table& table, const Visit& visit) {
  uint64_t hash = 0;
  do {
    const auto place = table.Locate(hash);
    const uint64_t range = MakePrefix(hash, place.depth);
    visit(range, *place.pocket);
    hash = LastHash(range) + 1;
  } while (hash != 0);
}

// Sorts, drops repeats, and returns how many values remain.
inline size_t DropRepeats(uint64_t* values, size_t count) {
  std::sort(values, values + count);
  return std::unique(values, values + count) - values;
}

// How many prefixes there are of each length.
using LengthCounts = std::array<uint64_t, kMaxPrefixBits + 1>;

// The bytes of a slot that holds `bits` bits and the marker.
constexpr int SlotWidth(int bits) { return std::clamp(bits / 8 + 1, 2, 8); }

template <int kWidth>
ALEPH_INLINE uint64_t LoadSlot(const char* slot) {
  if constexpr (kWidth == 2) return uint64_t{Load<uint16_t>(slot)} << 48;
  if constexpr (kWidth == 4) return uint64_t{Load<uint32_t>(slot)} << 32;
  // Chunks are followed by readable bytes, and one wide load is quickest.
  return Load<uint64_t>(slot) << (64 - 8 * kWidth);
}

template <int kWidth>
ALEPH_INLINE void PutSlot(char* slot, uint64_t prefix) {
  const uint64_t bytes = prefix >> (64 - 8 * kWidth);
  std::memcpy(slot, &bytes, kWidth);
}

// Calls `function` with a width of 2 to 8 as a compile-time constant.
template <int kWidth = 2, typename Function>
ALEPH_INLINE auto WithWidth(int width, const Function& function) {
  if constexpr (kWidth < 8) {
    if (width != kWidth) return WithWidth<kWidth + 1>(width, function);
  }
  return function(std::integral_constant<int, kWidth>{});
}

}  // namespace aleph::internal

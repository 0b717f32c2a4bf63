// Hash prefixes. Throughout core, a "prefix" is a hash prefix and never a key
// prefix: it is the top bits of a key's hash, which is all that a table stores
// of the key. It is encoded in one word as those bits, a 1 (the marker) and
// zeros:
//
//   1011 1000...  is the 4-bit hash prefix 1011
//
// A hash prefix matches the interval of hashes that begin with it, so the same
// encoding also names a range of hashes, such as a pocket's (table.h). Shifting
// the word left removes the first bits, which a table uses as an address, and
// leaves a valid hash prefix. A slot stores the top bytes of the shifted word.

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>

#include "core/bits.h"

namespace aleph::internal {

inline constexpr int kMaxPrefixBits = 63;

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

// The longer of two hash prefixes. Either may be zero, which means none.
constexpr uint64_t Longer(uint64_t a, uint64_t b) {
  return Marker(a) - 1 < Marker(b) - 1 ? a : b;
}

// Truncates `prefix` to `length` bits if it is longer than that.
constexpr uint64_t Shorten(uint64_t prefix, int length) {
  const uint64_t marker = kTopBit >> length;
  return (prefix & (marker - 1)) == 0 ? prefix : (prefix | marker) & -marker;
}

// Calls visit(range, pocket) for each pocket in hash order, where `range` is
// the hash prefix that is the pocket's address. table.Locate(hash) must give a
// pocket and its depth.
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

// The number of hash prefixes of each length, indexed by length.
using LengthCounts = std::array<uint64_t, kMaxPrefixBits + 1>;

// A slot of kWidth bytes holds the top kWidth bytes of a word.
template <int kWidth>
ALEPH_INLINE uint64_t LoadSlot(const char* slot) {
  if constexpr (kWidth == 2) return uint64_t{Load<uint16_t>(slot)} << 48;
  if constexpr (kWidth == 4) return uint64_t{Load<uint32_t>(slot)} << 32;
  // One 8-byte load is quickest. It may read past the slot, which is safe
  // because every chunk is followed by readable bytes.
  return Load<uint64_t>(slot) << (64 - 8 * kWidth);
}

template <int kWidth>
ALEPH_INLINE void PutSlot(char* slot, uint64_t prefix) {
  const uint64_t bytes = prefix >> (64 - 8 * kWidth);
  std::memcpy(slot, &bytes, kWidth);
}

// Calls `function` with `width`, which is 2 to 8, as a compile-time constant.
template <int kWidth = 2, typename Function>
ALEPH_INLINE auto WithWidth(int width, const Function& function) {
  if constexpr (kWidth < 8) {
    if (width != kWidth) return WithWidth<kWidth + 1>(width, function);
  }
  return function(std::integral_constant<int, kWidth>{});
}

}  // namespace aleph::internal

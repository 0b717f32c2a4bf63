// Small helpers for bits, words and unaligned memory, independent of the CPU.

#pragma once

#include <cstdint>
#include <cstring>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
              "aleph's formats are little-endian and are read in place");

#define ALEPH_INLINE [[gnu::always_inline]] inline
#define ALEPH_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

namespace aleph::internal {

inline constexpr uint64_t kAllBits = ~uint64_t{0};
inline constexpr uint64_t kTopBit = uint64_t{1} << 63;
inline constexpr uint64_t kEachByte = 0x0101010101010101;

// Load() and Put() accept unaligned addresses.
template <typename T>
ALEPH_INLINE T Load(const char* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}
template <typename T>
ALEPH_INLINE void Put(char* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

// The address need not be valid.
ALEPH_INLINE void PrefetchAddress(uintptr_t address) {
  __builtin_prefetch(reinterpret_cast<const void*>(address));
}

// Masks of the lowest and the highest `count` bits. Both require count < 64.
constexpr uint64_t LowBits(uint64_t count) {
  return (uint64_t{1} << count) - 1;
}
constexpr uint64_t HighBits(uint64_t count) { return ~(kAllBits >> count); }

// The number of bits up to the highest 1. Requires value != 0.
constexpr int BitWidth(uint64_t value) { return 64 - __builtin_clzll(value); }

constexpr uint64_t CeilDiv(uint64_t a, uint64_t b) { return (a + b - 1) / b; }

// Scale() divides the range of hashes into `parts` equal parts, and says where
// `hash` falls. A larger hash never falls earlier.
struct Scaled {
  uint64_t part;
  uint64_t fraction;  // The position inside that part, scaled to 2^64.
};
ALEPH_INLINE Scaled Scale(uint64_t hash, uint64_t parts) {
  const __uint128_t product = static_cast<__uint128_t>(hash) * parts;
  return {static_cast<uint64_t>(product >> 64), static_cast<uint64_t>(product)};
}

}  // namespace aleph::internal

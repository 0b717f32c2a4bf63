// A string of up to 256 bits, to which a KeyCode maps a key.

#pragma once

#include <array>
#include <cstdint>

#include "core/bits.h"

namespace aleph::internal::scan {

// Bit 0 is the most significant. Bits that have not been set are 0.
struct Code {
  static constexpr uint32_t kBits = 256;

  // `count` bits from bit `first` on, where count < 64 and first <= kBits.
  ALEPH_INLINE uint64_t Bits(uint32_t first, uint32_t count) const {
    const uint32_t shift = first % 64;
    const uint64_t from_first =
        words[first / 64] << shift | words[first / 64 + 1] >> 1 >> (63 - shift);
    return from_first >> 1 >> (63 - count);
  }

  // Sets the bits of `word`, so that its highest is bit `first` <= kBits. No
  // later bit may have been set.
  ALEPH_INLINE void Put(uint32_t first, uint64_t word) {
    words[first / 64] |= word >> first % 64;
    words[first / 64 + 1] = word << 1 << (63 - first % 64);
  }

  // These treat the bits before `end` as a number, and add or subtract 1. They
  // return false if it would wrap around.
  bool Increment(uint32_t end) { return Step(end, /*up=*/true); }
  bool Decrement(uint32_t end) { return Step(end, /*up=*/false); }

  // The position of the first bit that differs, or kBits if there is none.
  ALEPH_INLINE uint32_t CommonBits(const Code& other) const {
    for (uint32_t i = 0; i < kBits / 64; ++i) {
      const uint64_t differing = words[i] ^ other.words[i];
      if (differing != 0) return 64 * i + __builtin_clzll(differing);
    }
    return kBits;
  }

  // The two extra words let Bits() read past the end.
  std::array<uint64_t, kBits / 64 + 2> words = {};

 private:
  bool Step(uint32_t end, bool up) {
    uint64_t one = uint64_t{1} << (-end % 64);
    for (uint32_t word = (end + 63) / 64; word-- != 0; one = 1) {
      const bool carry =
          up ? __builtin_add_overflow(words[word], one, &words[word])
             : __builtin_sub_overflow(words[word], one, &words[word]);
      if (!carry) return true;
    }
    return false;
  }
};

}  // namespace aleph::internal::scan

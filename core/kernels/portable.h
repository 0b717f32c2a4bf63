// The portable kernel: the operations that have CPU-specific versions, in plain
// C++. This file is their specification. Every other kernel inherits from it,
// overrides the operations that it can do faster, and must give the same
// results.

#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "core/bits.h"
#include "core/kernels/cpu.h"

namespace aleph::internal {

// kSelectInByte[rank][byte] is the position of the set bit in `byte` that has
// `rank` set bits below it.
inline constexpr auto kSelectInByte = [] {
  std::array<std::array<uint8_t, 256>, 8> table{};
  for (unsigned byte = 0; byte < 256; ++byte) {
    unsigned rank = 0;
    for (uint8_t bit = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1) != 0) table[rank++][byte] = bit;
    }
  }
  return table;
}();

struct PortableKernel {
  // The value of the environment variable ALEPH_KERNEL that selects this
  // kernel.
  static constexpr const char* kName = "portable";
  // Whether the CPU has this kernel's instructions, and whether they are fast
  // on it.
  static bool RunsOn(Cpu /*cpu*/) { return true; }
  static bool IsFastOn(Cpu /*cpu*/) { return true; }
  // Runs a routine (dispatch.h), inlined in full and compiled with this
  // kernel's instruction set.
  template <typename Routine, typename Result, typename... Args>
  [[gnu::flatten]] static Result RunRoutine(Args... args) {
    return Routine::template Run<PortableKernel>(args...);
  }

  static uint64_t PopCount(uint64_t word) { return ByteSums(word) >> 56; }

  static uint64_t Parity(uint64_t word) { return __builtin_parityll(word); }

  // Returns 64 if `word` is zero.
  static uint64_t TrailingZeros(uint64_t word) {
    return word == 0 ? 64 : __builtin_ctzll(word);
  }

  // The position of the set bit that has `rank` set bits below it, or 64 if
  // there is none. Requires rank < 64.
  static uint64_t Select(uint64_t word, uint64_t rank) {
    const uint64_t sums = ByteSums(word);
    const uint64_t past = (sums + (127 - rank) * kEachByte) & (kEachByte << 7);
    if (ALEPH_UNLIKELY(past == 0)) return 64;
    const unsigned shift = __builtin_ctzll(past) - 7;
    const uint64_t below = (sums << 8) >> shift & 0xff;
    return shift + kSelectInByte[rank - below][word >> shift & 0xff];
  }

  // Bit i of the result, for i < count <= 32, is the parity of
  // (a[i] & a_mask) ^ (b[i] & b_mask), where a and b are arrays of unaligned
  // words. Higher bits are zero. kParitiesReach bytes past either array's end
  // must be readable.
  static constexpr size_t kParitiesReach = 24;
  static uint32_t Parities(const char* a, uint64_t a_mask, const char* b,
                           uint64_t b_mask, uint64_t count) {
    uint32_t bits = 0;
    for (uint64_t i = count; i-- > 0;) {
      bits = 2 * bits + Parity((Load<uint64_t>(a + 8 * i) & a_mask) ^
                               (Load<uint64_t>(b + 8 * i) & b_mask));
    }
    return bits;
  }

  // `slots` holds 8 / kWidth slots of 2 or 4 bytes. The result has the top bit
  // of each slot set if the slot is zero, or is a hash prefix that matches
  // `hash` (core/table/prefix.h).
  //
  // Negating a slot flips exactly the bits above its marker:
  //
  //   slot            1011 1000
  //   -slot           0100 1000
  //   slot ^ -slot    1111 0000   the bits that must agree with the hash
  template <int kWidth>
  static uint64_t MatchSlots(uint64_t slots, uint64_t hash) {
    static_assert(kWidth == 2 || kWidth == 4);
    constexpr uint64_t kOnes = kAllBits / LowBits(8 * kWidth);
    constexpr uint64_t kTops = kOnes << (8 * kWidth - 1);
    // The top bit of each slot is handled separately, so that no carry or
    // borrow crosses into the next slot.
    const uint64_t negated = (kTops - (slots & ~kTops)) ^ (~slots & kTops);
    const uint64_t differs =
        (slots ^ (hash >> (64 - 8 * kWidth)) * kOnes) & (slots ^ negated);
    return ~(((differs & ~kTops) + ~kTops) | differs) & kTops;
  }

  // Whether any of the slots [begin, end) of `window` matches `hash`, as
  // MatchSlots() defines it. `window` needs no alignment, and all its
  // kWindowBytes bytes must be readable. Requires begin < end <= kWindowBytes /
  // kWidth.
  static constexpr size_t kWindowBytes = 64;
  template <int kWidth>
  static bool AnySlotMatches(const char* window, size_t begin, size_t end,
                             uint64_t hash) {
    const size_t last = (end - 1) * kWidth / 8;
    uint64_t wanted = kAllBits << begin * 8 * kWidth % 64;
    uint64_t found = 0;
    for (size_t word = begin * kWidth / 8;; ++word) {
      const uint64_t matches =
          MatchSlots<kWidth>(Load<uint64_t>(window + 8 * word), hash) & wanted;
      if (word == last) return (found | matches << -end * 8 * kWidth % 64) != 0;
      found |= matches;
      wanted = kAllBits;
    }
  }

  // Gaussian elimination of `count` equations over GF(2), sorted by the row in
  // which they start. Equation i starts in row heads[i] % 2^32, bit j of
  // terms[i] is its coefficient j rows later, and heads[i] >> 32 is its
  // right-hand side (its results). Each equation in turn takes its first
  // nonzero coefficient as its pivot, and is added to every later equation that
  // has a 1 in that row:
  //
  //   row    0 1 2 3 4        0 1 2 3 4
  //          1 1 0 1          1 1 0 1      pivot in row 0
  //          1 0 1 1    ->    0 1 1 0      pivot in row 1
  //            1 1 0 1          0 0 0 1    pivot in row 4
  //
  // Both arrays must have kPaddingEquations more elements after `count`, with
  // terms of 0 and heads of kNoHead.
  static constexpr size_t kPaddingEquations = 40;
  static constexpr uint64_t kNoHead = 0xffffffff;
  static void Eliminate(uint64_t* terms, uint64_t* heads, size_t count) {
    for (size_t i = 0; i < count; ++i) {
      const uint64_t own = terms[i];
      if (ALEPH_UNLIKELY(own == 0)) continue;
      const uint64_t start = heads[i] & kNoHead;
      const uint64_t results = heads[i] - start;
      const uint64_t pivot = start + __builtin_ctzll(own);
      for (size_t k = i + 1; (heads[k] & kNoHead) <= pivot; ++k) {
        const uint64_t later = heads[k] & kNoHead;
        const uint64_t has_it = -(terms[k] >> (pivot - later) & 1);
        terms[k] ^= has_it & own >> (later - start);
        heads[k] ^= has_it & results;
      }
    }
  }

  // Back-substitutes 64 rows, last row first, in `count` <= 8 columns. terms[i]
  // is the coefficients of row i's equation, starting at row i, or 0 if the row
  // has none. Bit c of results[i] is that equation's result in column c. On
  // entry, bit j of columns[c] is the solution of row 64 + j; on return it is
  // the solution of row j. `columns` must have 8 words, and those from `count`
  // on are not changed.
  static void Substitute(const uint64_t* terms, const uint8_t* results,
                         uint64_t* columns, size_t count) {
    // Columns are independent, so solving four at once hides the latency of
    // each.
    std::array<uint64_t, 4> solved;
    for (size_t first = 0; first < count; first += solved.size()) {
      std::memcpy(solved.data(), columns + first, sizeof solved);
      for (size_t row = 64; row-- > 0;) {
        const uint64_t later = terms[row] >> 1;
        const uint64_t result = results[row] >> first;
#pragma GCC unroll 4
        for (size_t i = 0; i < solved.size(); ++i) {
          solved[i] =
              2 * solved[i] + ((Parity(solved[i] & later) ^ result >> i) & 1);
        }
      }
      std::memcpy(columns + first, solved.data(),
                  8 * std::min(count - first, solved.size()));
    }
  }

 protected:
  // Whether any of bits `begin` up to `end` is set. Requires begin < end <= 64.
  static bool AnyBit(uint64_t bits, size_t begin, size_t end) {
    return bits >> begin << (64 - (end - begin)) != 0;
  }

 private:
  // Byte i of the result is the number of set bits in bytes 0 to i of `word`.
  static uint64_t ByteSums(uint64_t word) {
    word -= word >> 1 & 0x55 * kEachByte;
    word = (word & 0x33 * kEachByte) + (word >> 2 & 0x33 * kEachByte);
    return ((word + (word >> 4)) & 0x0f * kEachByte) * kEachByte;
  }
};

}  // namespace aleph::internal

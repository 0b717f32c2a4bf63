// The kernels for x86-64 with AVX2 and BMI2, with and without the pdep
// instruction. portable.h specifies each operation. Call them only through
// Dispatch(), which checks the CPU.

#pragma once

#include "core/kernels/portable.h"

#if defined(__x86_64__)
#include <immintrin.h>
#define ALEPH_AVX2 gnu::target("avx2,bmi,bmi2,lzcnt,popcnt")
#endif

namespace aleph::internal {

struct Avx2Kernel : PortableKernel {
  static constexpr const char* kName = "avx2";
  static bool RunsOn(Cpu cpu) { return cpu.avx2; }

#if defined(__x86_64__)
  template <typename Routine, typename Result, typename... Args>
  [[gnu::flatten, ALEPH_AVX2]] static Result RunRoutine(Args... args) {
    return Routine::template Run<Avx2Kernel>(args...);
  }

  [[ALEPH_AVX2]] static uint64_t PopCount(uint64_t word) {
    return _mm_popcnt_u64(word);
  }

  [[ALEPH_AVX2]] static uint64_t Parity(uint64_t word) {
    return PopCount(word) & 1;
  }

  [[ALEPH_AVX2]] static uint64_t TrailingZeros(uint64_t word) {
    return _tzcnt_u64(word);
  }

  // Takes eight words at a time, as two groups of four. In the last round the
  // groups may overlap, so that the second ends with the arrays.
  [[ALEPH_AVX2]] static uint32_t Parities(const char* a, uint64_t a_mask,
                                          const char* b, uint64_t b_mask,
                                          uint64_t count) {
    uint32_t bits = 0;
    for (uint64_t first = 0;; first += 8) {
      const bool last = !ALEPH_UNLIKELY(first + 8 < count);
      const uint64_t second =
          last ? std::max<uint64_t>(count, 4) - 4 : first + 4;
      const __m256i v = (Vector(a + 8 * first) & Broadcast(a_mask)) ^
                        (Vector(b + 8 * first) & Broadcast(b_mask));
      const __m256i w = (Vector(a + 8 * second) & Broadcast(a_mask)) ^
                        (Vector(b + 8 * second) & Broadcast(b_mask));
      // Fold each word of v into its low half, and each of w into its high
      // half. Then move the parity of each half to its top bit.
      __m256i both = _mm256_blend_epi32(v, w, 0xaa) ^
                     _mm256_shuffle_epi32(_mm256_blend_epi32(w, v, 0xaa), 0xb1);
#pragma GCC unroll 5
      for (int by = 16; by != 0; by /= 2) both ^= _mm256_slli_epi32(both, by);
      bits |= TopBits(_mm256_slli_epi64(both, 32)) << first | TopBits(both)
                                                                  << second;
      if (last) return bits & LowBits(count);
    }
  }

  // The algorithm of Avx512Kernel::Eliminate(), with four pivots at a time.
  [[ALEPH_AVX2]] static void Eliminate(uint64_t* terms, uint64_t* heads,
                                       size_t count) {
    const __m256i starts = Broadcast(kNoHead);
    for (size_t first = 0; first < count; first += 4) {
      const uint64_t base = heads[first] & kNoHead;
      __m256i own = Words(terms + first);
      __m256i head = Words(heads + first);
      __m256i shift = (head & starts) - Broadcast(base);
      const __m256i too_far = own & (shift > Broadcast(32));
      __m256i low = _mm256_sllv_epi64(own, shift);
      __m256i high =
          _mm256_srlv_epi64(own, Broadcast(64) - shift) | (head & ~starts);

      // Plain arrays, because std::array would drop the vector type's
      // alignment.
      __m256i lows[4];
      __m256i highs[4];
      __m256i pivots[4];
      __m256i all_pivots = Broadcast(1);
      // Spread all four equations before reducing any. Permutations are slow,
      // and these do not wait for each other.
#pragma GCC unroll 4
      for (uint64_t i = 0; i < 4; ++i) {
        const __m256i lane = Broadcast((2 * i + 1) << 32 | 2 * i);
        lows[i] = _mm256_permutevar8x32_epi32(low, lane);
        highs[i] = _mm256_permutevar8x32_epi32(high, lane);
      }
#pragma GCC unroll 4
      for (size_t i = 0; i < 4; ++i) {
        pivots[i] = lows[i] & _mm256_sub_epi64(Broadcast(0), lows[i]);
        all_pivots |= pivots[i];
#pragma GCC unroll 3
        for (size_t k = i + 1; k < 4; ++k) {
          const __m256i lacks_it = (lows[k] & pivots[i]) == Broadcast(0);
          lows[k] ^= _mm256_andnot_si256(lacks_it, lows[i]);
          highs[k] ^= _mm256_andnot_si256(lacks_it, highs[i]);
        }
      }
      low = Diagonal(lows);
      high = Diagonal(highs);
      const __m256i unfit = too_far | ((low == Broadcast(0)) & high & starts);
      if (ALEPH_UNLIKELY(_mm256_testz_si256(unfit, unfit) == 0)) {
        PortableKernel::Eliminate(terms + first, heads + first, 4);
        continue;
      }
      PutWords(terms + first,
               _mm256_srlv_epi64(low, shift) |
                   _mm256_sllv_epi64(high & starts, Broadcast(64) - shift));
      PutWords(heads + first, (head & starts) | (high & ~starts));

      const uint64_t last_pivot = base + 63 - __builtin_clzll(all_pivots[0]);
      for (size_t k = first + 4;
           k < first + 20 || (heads[k] & kNoHead) <= last_pivot; k += 4) {
        own = Words(terms + k);
        head = Words(heads + k);
        shift = (head & starts) - Broadcast(base);
        const __m256i before = _mm256_sllv_epi64(own, shift);
        low = before;
        high = Broadcast(0);
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; ++i) {
          const __m256i lacks_it = (low & pivots[i]) == Broadcast(0);
          low ^= _mm256_andnot_si256(lacks_it, lows[i]);
          high ^= _mm256_andnot_si256(lacks_it, highs[i]);
        }
        PutWords(terms + k,
                 own ^ _mm256_srlv_epi64(low ^ before, shift) ^
                     _mm256_sllv_epi64(high & starts, Broadcast(64) - shift));
        PutWords(heads + k, head ^ (high & ~starts));
      }
    }
  }

  // Solves four rows at a time. Each column has a lane of `low` and of `high`,
  // which hold the two halves of its word.
  [[ALEPH_AVX2]] static void Substitute(const uint64_t* terms,
                                        const uint8_t* results,
                                        uint64_t* columns, size_t count) {
    Halves low;
    Halves high;
    for (size_t i = 0; i < 8; ++i) {
      low[i] = static_cast<uint32_t>(columns[i]);
      high[i] = static_cast<uint32_t>(columns[i] >> 32);
    }
    constexpr uint32_t kOnes = 0x01010101;
    for (size_t row = 64; row != 0;) {
      row -= 4;
      const uint64_t* own = terms + row;
      // Row i's terms in the rows that are already solved.
      Halves known[4];
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) {
        const uint64_t later = own[i] >> (4 - i);
        known[i] = (low & static_cast<uint32_t>(later)) ^
                   (high & static_cast<uint32_t>(later >> 32));
      }
      // Byte i of a lane gets the parity of those terms and of row i's result.
      // The four parities then move to the lane's lowest bits.
      const auto four_results =
          Load<uint32_t>(reinterpret_cast<const char*>(results + row));
      Halves sums =
          Fold<8>(Fold<16>(known[0], known[2]), Fold<16>(known[1], known[3])) ^
          (four_results & kOnes << Halves{0, 1, 2, 3, 4, 5, 6, 7});
      sums ^= sums >> 4;
      sums ^= sums >> 2;
      sums = (sums ^ sums >> 1) & kOnes;
      sums |= sums >> 7;
      sums = (sums | sums >> 14) & 15;
      const auto& solutions = kFourRows[(own[0] >> 1 & 7) | (own[1] << 2 & 24) |
                                        (own[2] << 4 & 32)];
      high = high << 4 | low >> 28;
      low = low << 4 |
            reinterpret_cast<Halves>(_mm256_shuffle_epi8(
                _mm256_broadcastsi128_si256(Load<__m128i>(solutions.data())),
                reinterpret_cast<__m256i>(sums)));
    }
    for (size_t i = 0; i < count; ++i) {
      columns[i] = uint64_t{high[i]} << 32 | low[i];
    }
  }

  template <int kWidth>
  [[ALEPH_AVX2]] static bool AnySlotMatches(const char* window, size_t begin,
                                            size_t end, uint64_t hash) {
    const uint64_t matching_bytes =
        MatchingBytes<kWidth>(JoinWords(window), hash) |
        MatchingBytes<kWidth>(JoinWords(window + 32), hash) << 32;
    return AnyBit(matching_bytes, kWidth * begin, kWidth * end);
  }

 private:
  using Halves [[gnu::vector_size(32)]] = uint32_t;

  // kFourRows[terms][sums] solves four rows that involve only each other. Bits
  // 0 to 2 of `terms` are row 0's coefficients in rows 1 to 3, the next two are
  // row 1's in rows 2 and 3, and the last is row 2's in row 3. Bit i of `sums`
  // and of the solution belongs to row i.
  static constexpr auto kFourRows = [] {
    std::array<std::array<char, 16>, 64> table{};
    for (int terms = 0; terms < 64; ++terms) {
      for (int sums = 0; sums < 16; ++sums) {
        int solved = sums;
        solved ^= __builtin_parity(solved >> 3 & terms >> 5) << 2;
        solved ^= __builtin_parity(solved >> 2 & terms >> 3) << 1;
        solved ^= __builtin_parity(solved >> 1 & terms);
        table[terms][sums] = static_cast<char>(solved);
      }
    }
    return table;
  }();

  // Divides the lanes into fields of 2 * kBits bits. The low half of each field
  // of the result has the parity of a's field, and the high half that of b's.
  template <int kBits>
  [[ALEPH_AVX2]] static Halves Fold(Halves a, Halves b) {
    constexpr uint32_t kLow = ~0U / ((1U << kBits) + 1);
    return ((a ^ a >> kBits) & kLow) | ((b ^ b << kBits) & ~kLow);
  }

  // Word i of the result is from four[i].
  [[ALEPH_AVX2]] static __m256i Diagonal(const __m256i* four) {
    return _mm256_blend_epi32(_mm256_blend_epi32(four[0], four[1], 0x0c),
                              _mm256_blend_epi32(four[2], four[3], 0xc0), 0xf0);
  }

  [[ALEPH_AVX2]] static uint32_t TopBits(__m256i words) {
    return _mm256_movemask_pd(_mm256_castsi256_pd(words));
  }

  [[ALEPH_AVX2]] static __m256i Vector(const char* from) {
    return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from));
  }

  // Like Vector(), for words that the caller has just copied one at a time.
  // They can then stay in registers, where one wide load would stall on the
  // stores.
  [[ALEPH_AVX2]] static __m256i JoinWords(const char* from) {
    return _mm256_set_epi64x(Load<int64_t>(from + 24), Load<int64_t>(from + 16),
                             Load<int64_t>(from + 8), Load<int64_t>(from));
  }

  [[ALEPH_AVX2]] static __m256i Words(const uint64_t* from) {
    return Vector(reinterpret_cast<const char*>(from));
  }
  [[ALEPH_AVX2]] static void PutWords(uint64_t* to, __m256i words) {
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), words);
  }
  [[ALEPH_AVX2]] static __m256i Broadcast(uint64_t word) {
    return _mm256_set1_epi64x(static_cast<int64_t>(word));
  }

  // Returns one bit for each byte of `slots`, set if the byte's slot matches.
  template <int kWidth>
  [[ALEPH_AVX2]] static uint64_t MatchingBytes(__m256i slots, uint64_t hash) {
    const __m256i zero = _mm256_setzero_si256();
    __m256i equal;
    if constexpr (kWidth == 2) {
      const __m256i tops = _mm256_set1_epi16(static_cast<int16_t>(hash >> 48));
      equal = _mm256_cmpeq_epi16(
          (slots ^ tops) & (slots ^ _mm256_sub_epi16(zero, slots)), zero);
    } else {
      static_assert(kWidth == 4);
      const __m256i tops = _mm256_set1_epi32(static_cast<int32_t>(hash >> 32));
      equal = _mm256_cmpeq_epi32(
          (slots ^ tops) & (slots ^ _mm256_sub_epi32(zero, slots)), zero);
    }
    return static_cast<uint32_t>(_mm256_movemask_epi8(equal));
  }
#endif
};

struct Avx2PdepKernel : Avx2Kernel {
  static constexpr const char* kName = "avx2-pdep";
  static bool IsFastOn(Cpu cpu) { return cpu.fast_pdep; }

#if defined(__x86_64__)
  template <typename Routine, typename Result, typename... Args>
  [[gnu::flatten, ALEPH_AVX2]] static Result RunRoutine(Args... args) {
    return Routine::template Run<Avx2PdepKernel>(args...);
  }

  [[ALEPH_AVX2]] static uint64_t Select(uint64_t word, uint64_t rank) {
    return _tzcnt_u64(_pdep_u64(uint64_t{1} << rank, word));
  }
#endif
};

}  // namespace aleph::internal

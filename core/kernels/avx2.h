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

  [[ALEPH_AVX2]] static uint32_t Parities(const char* a, uint64_t a_mask,
                                          const char* b, uint64_t b_mask,
                                          uint64_t count) {
    const __m256i a_masks = _mm256_set1_epi64x(static_cast<int64_t>(a_mask));
    const __m256i b_masks = _mm256_set1_epi64x(static_cast<int64_t>(b_mask));
    uint32_t bits = 0;
    for (uint64_t i = 0; i < count; i += 4) {
      __m256i v = (Vector(a + 8 * i) & a_masks) ^ (Vector(b + 8 * i) & b_masks);
      v ^= _mm256_slli_epi64(v, 4);
      v ^= _mm256_slli_epi64(v, 2);
      v ^= _mm256_slli_epi64(v, 1);
      // The top bit of each byte is the parity of that byte. Bit 7 of the sum
      // of a word's bytes is then the parity of the word.
      v = _mm256_sad_epu8(v & _mm256_set1_epi8(-128), _mm256_setzero_si256());
      bits |= static_cast<uint32_t>(_mm256_movemask_pd(
                  _mm256_castsi256_pd(_mm256_slli_epi64(v, 56))))
              << i;
    }
    return bits & LowBits(count);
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
#pragma GCC unroll 4
      for (uint64_t i = 0; i < 4; ++i) {
        const __m256i lane = Broadcast((2 * i + 1) << 32 | 2 * i);
        lows[i] = _mm256_permutevar8x32_epi32(low, lane);
        highs[i] = _mm256_permutevar8x32_epi32(high, lane);
        pivots[i] = lows[i] & _mm256_sub_epi64(Broadcast(0), lows[i]);
        all_pivots |= pivots[i];
        const __m256i later = _mm256_set_epi64x(3, 2, 1, 0) > Broadcast(i);
        const __m256i lacks_it = (low & (pivots[i] & later)) == Broadcast(0);
        low ^= lows[i] & ~lacks_it;
        high ^= highs[i] & ~lacks_it;
      }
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
          low ^= lows[i] & ~lacks_it;
          high ^= highs[i] & ~lacks_it;
        }
        PutWords(terms + k,
                 own ^ _mm256_srlv_epi64(low ^ before, shift) ^
                     _mm256_sllv_epi64(high & starts, Broadcast(64) - shift));
        PutWords(heads + k, head ^ (high & ~starts));
      }
    }
  }

  template <int kWidth>
  [[ALEPH_AVX2]] static bool AnySlotMatches(const char* window, size_t begin,
                                            size_t end, uint64_t hash) {
    const uint64_t matching_bytes =
        MatchingBytes<kWidth>(Vector(window), hash) |
        MatchingBytes<kWidth>(Vector(window + 32), hash) << 32;
    return AnyBit(matching_bytes, kWidth * begin, kWidth * end);
  }

 private:
  [[ALEPH_AVX2]] static __m256i Vector(const char* from) {
    return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from));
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

// The kernel for x86-64 with AVX-512, from Ice Lake and Zen 4 on. Earlier CPUs
// with AVX-512 are left out because it lowers their clock speed. portable.h
// specifies each operation. Call it only through Dispatch(), which checks the
// CPU.

#pragma once

#include "core/kernels/avx2.h"

#if defined(__x86_64__)
#define ALEPH_AVX512                                                   \
  gnu::target(                                                         \
      "avx2,bmi,bmi2,lzcnt,popcnt,avx512f,avx512bw,avx512dq,avx512vl," \
      "avx512vbmi,"                                                    \
      "avx512vpopcntdq")
#endif

namespace aleph::internal {

struct Avx512Kernel : Avx2PdepKernel {
  static constexpr const char* kName = "avx512";
  static bool RunsOn(Cpu cpu) { return cpu.avx2 && cpu.avx512; }

#if defined(__x86_64__)
  template <typename Routine, typename Result, typename... Args>
  [[gnu::flatten, ALEPH_AVX512]] static Result RunRoutine(Args... args) {
    return Routine::template Run<Avx512Kernel>(args...);
  }

  [[ALEPH_AVX512]] static uint32_t Parities(const char* a, uint64_t a_mask,
                                            const char* b, uint64_t b_mask,
                                            uint64_t count) {
    const uint32_t wanted = _bzhi_u32(~0U, count);
    uint32_t bits = 0;
#pragma GCC unroll 4
    for (uint64_t i = 0; i < 32; i += 8) {
      const auto lanes = static_cast<__mmask8>(wanted >> i);
      const __m512i terms =
          (_mm512_maskz_loadu_epi64(lanes, a + 8 * i) & Broadcast(a_mask)) ^
          (_mm512_maskz_loadu_epi64(lanes, b + 8 * i) & Broadcast(b_mask));
      bits |= uint32_t{_mm512_test_epi64_mask(_mm512_popcnt_epi64(terms),
                                              Broadcast(1))}
              << i;
      if (count <= i + 8) break;
    }
    return bits;
  }

  // Reduces eight equations against each other, and then eliminates their eight
  // pivots from the later equations, eight at a time. Every equation involved
  // is first shifted so that bit 0 is row `base`, where the first of the eight
  // starts. `low` holds the coefficients of the 64 rows from `base`. `high`
  // holds those of the next 32 rows, and the results in its top half. A group
  // that does not fit this form goes to the portable code.
  [[ALEPH_AVX512]] static void Eliminate(uint64_t* terms, uint64_t* heads,
                                         size_t count) {
    const __m512i starts = Broadcast(kNoHead);
    for (size_t first = 0; first < count; first += 8) {
      const uint64_t base = heads[first] & kNoHead;
      __m512i own = _mm512_loadu_si512(terms + first);
      __m512i head = _mm512_loadu_si512(heads + first);
      __m512i shift = (head & starts) - Broadcast(base);
      const __mmask8 too_far = _mm512_mask_cmpgt_epu64_mask(
          _mm512_test_epi64_mask(own, own), shift, Broadcast(32));
      __m512i low = ShiftLeft(own, shift);
      __m512i high = ShiftRight(own, Broadcast(64) - shift) | (head & ~starts);

      // Plain arrays, because std::array would drop the vector type's
      // alignment.
      __m512i lows[8];
      __m512i highs[8];
      __m512i pivots[8];
      __m512i all_pivots = Broadcast(1);
#pragma GCC unroll 8
      for (size_t i = 0; i < 8; ++i) {
        lows[i] = _mm512_maskz_permutexvar_epi64(0xff, Broadcast(i), low);
        highs[i] = _mm512_maskz_permutexvar_epi64(0xff, Broadcast(i), high);
        pivots[i] = lows[i] & _mm512_sub_epi64(Broadcast(0), lows[i]);
        all_pivots |= pivots[i];
        const __mmask8 has_it = _mm512_mask_test_epi64_mask(
            static_cast<__mmask8>(0xfe << i), low, pivots[i]);
        low = _mm512_mask_xor_epi64(low, has_it, low, lows[i]);
        high = _mm512_mask_xor_epi64(high, has_it, high, highs[i]);
      }
      const __mmask8 pivot_is_high = _mm512_mask_test_epi64_mask(
          _mm512_testn_epi64_mask(low, low), high, starts);
      if (ALEPH_UNLIKELY((too_far | pivot_is_high) != 0)) {
        PortableKernel::Eliminate(terms + first, heads + first, 8);
        continue;
      }
      _mm512_storeu_si512(terms + first,
                          ShiftRight(low, shift) |
                              ShiftLeft(high & starts, Broadcast(64) - shift));
      _mm512_storeu_si512(heads + first, (head & starts) | (high & ~starts));

      // The pivots rarely reach past the next 24 equations. Always processing
      // at least 24 makes the loop's exit branch predictable.
      const uint64_t last_pivot = base + 63 - __builtin_clzll(all_pivots[0]);
      for (size_t k = first + 8;
           k < first + 32 || (heads[k] & kNoHead) <= last_pivot; k += 8) {
        own = _mm512_loadu_si512(terms + k);
        head = _mm512_loadu_si512(heads + k);
        shift = (head & starts) - Broadcast(base);
        const __m512i before = ShiftLeft(own, shift);
        low = before;
        high = Broadcast(0);
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; ++i) {
          const __mmask8 has_it = _mm512_test_epi64_mask(low, pivots[i]);
          low = _mm512_mask_xor_epi64(low, has_it, low, lows[i]);
          high = _mm512_mask_xor_epi64(high, has_it, high, highs[i]);
        }
        _mm512_storeu_si512(
            terms + k, own ^ ShiftRight(low ^ before, shift) ^
                           ShiftLeft(high & starts, Broadcast(64) - shift));
        _mm512_storeu_si512(heads + k, head ^ (high & ~starts));
      }
    }
  }

  [[ALEPH_AVX512]] static void Substitute(const uint64_t* terms,
                                          const uint8_t* results,
                                          uint64_t* columns, size_t count) {
    __m512i solved = _mm512_loadu_si512(columns);
#pragma GCC unroll 4
    for (size_t row = 64; row != 0; --row) {
      const __m512i sums = _mm512_popcnt_epi64(
          solved & ShiftRight(Broadcast(terms[row - 1]), Broadcast(1)));
      solved = _mm512_add_epi64(solved, solved);
      solved = _mm512_mask_xor_epi64(solved, results[row - 1], solved,
                                     Broadcast(1)) ^
               (sums & Broadcast(1));
    }
    _mm512_mask_storeu_epi64(columns, static_cast<__mmask8>(LowBits(count)),
                             solved);
  }

  template <int kWidth>
  [[ALEPH_AVX512]] static bool AnySlotMatches(const char* window, size_t begin,
                                              size_t end, uint64_t hash) {
    const __m512i slots = _mm512_loadu_si512(window);
    const __m512i zero = _mm512_setzero_si512();
    uint64_t matches = 0;
    if constexpr (kWidth == 2) {
      matches = _mm512_testn_epi16_mask(
          slots ^ _mm512_set1_epi16(static_cast<int16_t>(hash >> 48)),
          slots ^ _mm512_sub_epi16(zero, slots));
    } else {
      static_assert(kWidth == 4);
      matches = _mm512_testn_epi32_mask(
          slots ^ _mm512_set1_epi32(static_cast<int32_t>(hash >> 32)),
          slots ^ _mm512_sub_epi32(zero, slots));
    }
    return AnyBit(matches, begin, end);
  }

 private:
  [[ALEPH_AVX512]] static __m512i Broadcast(uint64_t word) {
    return _mm512_set1_epi64(static_cast<int64_t>(word));
  }
  // Shift each lane by its count, giving zero for a count of 64 or more. The
  // masked intrinsics are used because the unmasked ones make g++ 12 warn.
  [[ALEPH_AVX512]] static __m512i ShiftLeft(__m512i words, __m512i counts) {
    return _mm512_maskz_sllv_epi64(0xff, words, counts);
  }
  [[ALEPH_AVX512]] static __m512i ShiftRight(__m512i words, __m512i counts) {
    return _mm512_maskz_srlv_epi64(0xff, words, counts);
  }
#endif
};

}  // namespace aleph::internal

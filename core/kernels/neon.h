// The kernel for aarch64. portable.h specifies each operation.

#pragma once

#include "core/kernels/portable.h"

#if defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace aleph::internal {

struct NeonKernel : PortableKernel {
  static constexpr const char* kName = "neon";
  static bool RunsOn(Cpu cpu) { return cpu.neon; }

#if defined(__aarch64__)
  template <typename Routine, typename Result, typename... Args>
  [[gnu::flatten]] static Result RunRoutine(Args... args) {
    return Routine::template Run<NeonKernel>(args...);
  }

  static uint64_t PopCount(uint64_t word) {
    return vaddv_u8(vcnt_u8(vcreate_u8(word)));
  }

  static uint32_t Parities(const char* a, uint64_t a_mask, const char* b,
                           uint64_t b_mask, uint64_t count) {
    const uint8x16_t a_masks = vreinterpretq_u8_u64(vdupq_n_u64(a_mask));
    const uint8x16_t b_masks = vreinterpretq_u8_u64(vdupq_n_u64(b_mask));
    uint32_t bits = 0;
    for (uint64_t i = 0; i < count; i += 4) {
      const auto terms = [&](uint64_t word) {
        return (Vector(a + 8 * word) & a_masks) ^
               (Vector(b + 8 * word) & b_masks);
      };
      // Count the set bits of four words, into 16 bits each. One multiplication
      // then gathers the lowest bit of each count: bit 16j moves up by 48 -
      // 15j, to 48 + j.
      const uint8x16_t quarters =
          vpaddq_u8(vcntq_u8(terms(i)), vcntq_u8(terms(i + 2)));
      const uint8x8_t halves = vget_low_u8(vpaddq_u8(quarters, quarters));
      const uint64_t counts =
          vget_lane_u64(vreinterpret_u64_u16(vpaddl_u8(halves)), 0);
      bits |=
          static_cast<uint32_t>(
              (counts & 0x0001'0001'0001'0001) * 0x0001'0002'0004'0008 >> 48)
          << i;
    }
    return bits & LowBits(count);
  }

  template <int kWidth>
  static bool AnySlotMatches(const char* window, size_t begin, size_t end,
                             uint64_t hash) {
    const auto differing = [&](size_t at) {
      if constexpr (kWidth == 2) {
        const int16x8_t slots = vreinterpretq_s16_u8(Vector(window + at));
        const int16x8_t tops = vdupq_n_s16(static_cast<int16_t>(hash >> 48));
        return vreinterpretq_u8_u16(
            vtstq_s16(slots ^ tops, slots ^ vnegq_s16(slots)));
      } else {
        static_assert(kWidth == 4);
        const int32x4_t slots = vreinterpretq_s32_u8(Vector(window + at));
        const int32x4_t tops = vdupq_n_s32(static_cast<int32_t>(hash >> 32));
        return vreinterpretq_u8_u32(
            vtstq_s32(slots ^ tops, slots ^ vnegq_s32(slots)));
      }
    };
    // Build a mask with one bit for each byte of the window, set if that byte's
    // slot differs: take every second byte, keep two of its bits, and add the
    // bytes in groups of four.
    const uint8x16_t weights = vreinterpretq_u8_u32(vdupq_n_u32(0xc0300c03));
    const uint8x16_t pairs =
        vpaddq_u8(vuzp1q_u8(differing(0), differing(16)) & weights,
                  vuzp1q_u8(differing(32), differing(48)) & weights);
    const uint64_t differs =
        vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(pairs, pairs)), 0);
    return AnyBit(~differs, kWidth * begin, kWidth * end);
  }

  // The algorithm of Avx512Kernel::Eliminate(), with four pivots at a time,
  // which are found in scalar registers.
  static void Eliminate(uint64_t* terms, uint64_t* heads, size_t count) {
    for (size_t first = 0; first < count; first += 4) {
      const uint64_t base = heads[first] & kNoHead;
      std::array<uint64_t, 4> lows;
      std::array<uint64_t, 4> highs;
      std::array<uint64_t, 4> pivots;
      bool unfit = (heads[first + 3] & kNoHead) - base > 32;
      std::array<uint64_t, 4> reduced;
#pragma GCC unroll 4
      for (size_t i = 0; i < 4; ++i) {
        const uint64_t shift = (heads[first + i] - base) % 64;
        uint64_t low = terms[first + i] << shift;
        uint64_t high = terms[first + i] >> 1 >> (63 - shift) |
                        (heads[first + i] & ~kNoHead);
#pragma GCC unroll 4
        for (size_t j = 0; j < i; ++j) {
          const uint64_t has_it = -uint64_t{(low & pivots[j]) != 0};
          low ^= lows[j] & has_it;
          high ^= highs[j] & has_it;
        }
        lows[i] = low;
        highs[i] = high;
        pivots[i] = low & -low;
        reduced[i] = low >> shift | (high & kNoHead) << 1 << (63 - shift);
        unfit = unfit || low == 0;
      }
      if (ALEPH_UNLIKELY(unfit)) {
        PortableKernel::Eliminate(terms + first, heads + first, 4);
        continue;
      }
      for (size_t i = 0; i < 4; ++i) {
        terms[first + i] = reduced[i];
        heads[first + i] = (heads[first + i] & kNoHead) | (highs[i] & ~kNoHead);
      }

      const uint64_t last_pivot =
          base + 63 -
          __builtin_clzll(pivots[0] | pivots[1] | pivots[2] | pivots[3]);
      for (size_t k = first + 4; (heads[k] & kNoHead) <= last_pivot; k += 2) {
        const uint64x2_t own = vld1q_u64(terms + k);
        const uint64x2_t head = vld1q_u64(heads + k);
        // A NEON shift uses only the low byte of its count, and shifts right if
        // that byte is negative. The second equation may start so far on that
        // its count wraps, so mask out distances of 64 or more.
        const uint64x2_t distance = (head & kNoHead) - base;
        const int64x2_t shift = vreinterpretq_s64_u64(distance);
        const uint64x2_t before =
            vshlq_u64(own, shift) & vcltq_u64(distance, vdupq_n_u64(64));
        uint64x2_t low = before;
        uint64x2_t high = vdupq_n_u64(0);
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; ++i) {
          const uint64x2_t has_it = vtstq_u64(low, vdupq_n_u64(pivots[i]));
          low ^= has_it & lows[i];
          high ^= has_it & highs[i];
        }
        vst1q_u64(terms + k, own ^ vshlq_u64(low ^ before, -shift) ^
                                 vshlq_u64(high & kNoHead, 64 - shift));
        vst1q_u64(heads + k, head ^ (high & ~kNoHead));
      }
    }
  }

  static void Substitute(const uint64_t* terms, const uint8_t* results,
                         uint64_t* columns, size_t count) {
    // Each vector holds two columns.
    uint64x2x4_t solved = vld1q_u64_x4(columns);
    const int8x16_t to_bit_zero = {0, -1, -2, -3, -4, -5, -6, -7};
    for (size_t row = 64; row-- > 0;) {
      const uint64x2_t later = vdupq_n_u64(terms[row] >> 1);
      const auto counts = [&](size_t i) {
        return vcntq_u8(vreinterpretq_u8_u64(solved.val[i] & later));
      };
      const uint8x16_t halves = vpaddq_u8(vpaddq_u8(counts(0), counts(1)),
                                          vpaddq_u8(counts(2), counts(3)));
      // The lowest bit of byte c is the row's solution in column c.
      const uint8x16_t bits = vpaddq_u8(halves, halves) ^
                              vshlq_u8(vdupq_n_u8(results[row]), to_bit_zero);
#pragma GCC unroll 4
      for (size_t i = 0; i < 4; ++i) {
        const uint8x16_t spread =
            vreinterpretq_u8_u64(uint64x2_t{2 * i, 2 * i + 1});
        solved.val[i] = vsliq_n_u64(
            vreinterpretq_u64_u8(vqtbl1q_u8(bits, spread)), solved.val[i], 1);
      }
    }
    std::array<uint64_t, 8> all;
    vst1q_u64_x4(all.data(), solved);
    std::copy_n(all.data(), count, columns);
  }

 private:
  static uint8x16_t Vector(const char* from) {
    return vld1q_u8(reinterpret_cast<const uint8_t*>(from));
  }
#endif
};

}  // namespace aleph::internal

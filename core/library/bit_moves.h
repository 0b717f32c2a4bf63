// Shifts a range of a packed bit array, kBytes (16 or 32) bytes at a time. Bit
// i of an array is bit i % 8 of its byte i / 8.
//
// MoveBitsUp() and MoveBitsDown() take a distance `by` of 1 to 56 bits, and
// write `fill` into the gap that they leave. Other bits keep their values, but
// the kBytes bytes on each side of the range may be read and written back.

#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/bits.h"

namespace aleph::internal {

// kBytes bytes as a generic compiler vector of words, which compiles for any
// CPU.
template <size_t kBytes>
struct Words {
  ALEPH_INLINE explicit Words(const char* from) {
    std::memcpy(&lanes, from, kBytes);
  }
  ALEPH_INLINE void PutAt(char* to) const { std::memcpy(to, &lanes, kBytes); }

  uint64_t lanes [[gnu::vector_size(kBytes)]];
};

// Returns the bits starting at `bit`. At least the lowest 57 are valid.
ALEPH_INLINE uint64_t LoadBits(const char* bits, size_t bit) {
  return Load<uint64_t>(bits + bit / 8) >> bit % 8;
}

// Moves [from, to) to [from + by, to + by).
template <size_t kBytes>
ALEPH_INLINE void MoveBitsUp(char* bits, size_t from, size_t to, size_t by,
                             uint64_t fill) {
  char* const first = bits + from / 8;
  char* const last = bits + (to + by - 1) / 8;
  const uint64_t below = Load<uint8_t>(first) & LowBits(from % 8);
  const uint64_t last_mask = LowBits((to + by - 1) % 8 + 1);
  const uint64_t above = Load<uint8_t>(last) & ~last_mask;
  const Words<kBytes> margin(last + 1);

  // Each word takes its low bits from the top of the word before it.
  uint64_t head = 0;
  for (char* at = first + (last - first) / kBytes * kBytes;; at -= kBytes) {
    Words<kBytes> moved(at);
    moved.lanes = moved.lanes << by | Words<kBytes>(at - 8).lanes >> (64 - by);
    moved.PutAt(at);
    head = moved.lanes[0];
    if (at == first) break;
  }
  Put(first, (head & ~LowBits(from % 8 + by)) | fill << from % 8 | below);
  Put<uint8_t>(last, (Load<uint8_t>(last) & last_mask) | above);
  margin.PutAt(last + 1);
}

// Moves [from, to) to [from - by, to - by). The mirror image of MoveBitsUp().
template <size_t kBytes>
ALEPH_INLINE void MoveBitsDown(char* bits, size_t from, size_t to, size_t by,
                               uint64_t fill) {
  char* const first = bits + (from - by) / 8;
  char* const end = bits + (to + 7) / 8;
  const size_t kept = -to % 8;  // Bits of the last byte that lie past `to`.
  const uint64_t above = Load<uint64_t>(end - 8) & HighBits(kept);
  const uint64_t first_mask = LowBits((from - by) % 8);
  const uint64_t below = Load<uint8_t>(first) & first_mask;
  const Words<kBytes> margin(first - kBytes);

  uint64_t tail = 0;
  char* at = end - CeilDiv(end - first, kBytes) * kBytes;
  do {
    Words<kBytes> moved(at);
    moved.lanes = moved.lanes >> by | Words<kBytes>(at + 8).lanes << (64 - by);
    moved.PutAt(at);
    tail = moved.lanes[kBytes / 8 - 1];
    at += kBytes;
  } while (at != end);
  Put(end - 8,
      (tail & ~HighBits(kept + by)) | fill << (64 - kept - by) | above);
  Put<uint8_t>(first, (Load<uint8_t>(first) & ~first_mask) | below);
  margin.PutAt(first - kBytes);
}

}  // namespace aleph::internal

// Prefixes too short for a layout. One that spans many cells would swamp its
// part, so it is kept whole, in a sorted array of words. Only the
// oldest entries of a library filter that has grown a long way are like that.

#pragma once

#include <algorithm>
#include <cstdint>

#include "core/table/prefix.h"

namespace aleph::internal {

// A prefix that spans more than 2^kNarrowBits cells is wide, unless the plan
// makes an exception.
inline constexpr int kNarrowBits = 2;

// Turns `count` prefixes into a list of `size` >= count that matches the same
// hashes, and whose intervals ascend and are equal or disjoint.
inline void FinishWideList(uint64_t* list, size_t count, size_t size) {
  std::fill(list + count, list + size, count == 0 ? 1 : list[0]);
  std::sort(list, list + size, [](uint64_t a, uint64_t b) {
    return FirstHash(a) != FirstHash(b) ? FirstHash(a) < FirstHash(b) : a > b;
  });
  for (size_t i = 1; i < size; ++i) {
    if (Matches(list[i - 1], FirstHash(list[i]))) list[i] = list[i - 1];
  }
}

// Requires size > 0.
inline bool WideListMatches(const char* list, size_t size, uint64_t hash) {
  for (; size > 1; size -= size / 2) {
    const char* middle = list + 8 * (size / 2);
    list = FirstHash(Load<uint64_t>(middle)) <= hash ? middle : list;
  }
  return Matches(Load<uint64_t>(list), hash);
}

}  // namespace aleph::internal

// The wide list: the section of a filter block that holds hash prefixes much
// shorter than a cell. Such a prefix spans so many cells that they would
// overflow a part, so it is stored as it is, in a sorted array of 64-bit words.
// In practice these are only the oldest entries of a library filter that has
// expanded many times.

#pragma once

#include <algorithm>
#include <cstdint>

#include "core/table/prefix.h"

namespace aleph::internal {

// A hash prefix that spans more than 2^kNarrowBits cells goes in the wide list,
// unless PlanOptions::avoid_wide_list raises the limit.
inline constexpr int kNarrowBits = 2;

// Sorts `count` hash prefixes and pads them to `size` >= count entries. The
// result matches the same hashes, and its intervals are ascending and either
// equal or disjoint.
inline void FinishWideList(uint64_t* list, size_t count, size_t size) {
  std::fill(list + count, list + size, count == 0 ? 1 : list[0]);
  std::sort(list, list + size, [](uint64_t a, uint64_t b) {
    return FirstHash(a) != FirstHash(b) ? FirstHash(a) < FirstHash(b) : a > b;
  });
  for (size_t i = 1; i < size; ++i) {
    if (Matches(list[i - 1], FirstHash(list[i]))) list[i] = list[i - 1];
  }
}

// A binary search of a list made by FinishWideList(). Requires size > 0.
inline bool WideListMatches(const char* list, size_t size, uint64_t hash) {
  for (; size > 1; size -= size / 2) {
    const char* middle = list + 8 * (size / 2);
    list = FirstHash(Load<uint64_t>(middle)) <= hash ? middle : list;
  }
  return Matches(Load<uint64_t>(list), hash);
}

}  // namespace aleph::internal

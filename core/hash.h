// The hash of a key: XXH3, 64 bits, seed 0. Every stored format depends on it.

#pragma once

#include <cstdint>
#include <string_view>

#ifndef XXH_INLINE_ALL
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

#include "core/bits.h"

static_assert(XXH_VERSION_NUMBER >= 800, "XXH3 is stable from xxHash 0.8");

namespace aleph::internal {

// Keys longer than this are hashed by a function call, so that the code inlined
// into every caller stays small and uses few registers.
inline constexpr size_t kShortKeyBytes = 32;
uint64_t HashLong(std::string_view key);

[[gnu::flatten]] ALEPH_INLINE uint64_t Hash(std::string_view key) {
  if (key.size() > kShortKeyBytes) return HashLong(key);
  return XXH3_64bits(key.data(), key.size());
}

}  // namespace aleph::internal

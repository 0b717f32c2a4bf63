// Key ranges for tests, given as places in a key space that goes from 0 to 1.

#pragma once

#include <cstdint>
#include <string>

#include "core/bits.h"
#include "core/levels/key_map.h"

namespace aleph::internal {

inline std::string KeyAt(double place) {
  std::string key(8, '\0');
  const auto number = static_cast<uint64_t>(place * 0x1p63);
  Put(key.data(), __builtin_bswap64(place < 1 ? 2 * number : UINT64_MAX));
  return key;
}

inline KeyRange RangeOf(double first, double last) {
  return {KeyAt(first), KeyAt(last)};
}

}  // namespace aleph::internal

// Binary search over a range of numbers.

#pragma once

#include <cstdint>

namespace aleph::internal {

// Returns the least number from `low` to `high` at which `reached` is true, or
// else `high`. Once true, it must stay true for all greater numbers.
template <typename Reached>
uint64_t LeastThat(uint64_t low, uint64_t high, const Reached& reached) {
  while (low < high) {
    const uint64_t middle = low + (high - low) / 2;
    if (reached(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

}  // namespace aleph::internal

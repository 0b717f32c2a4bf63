// What the user asks of rates by level.

#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/bloom_model.h"

namespace aleph::internal {

// The compact layout takes this many bits per key to halve its rate.
inline constexpr double kBitsPerHalving = 1.02;

inline double RateOfBits(double bits) {
  return std::exp2(-bits / kBitsPerHalving);
}
inline double BitsOfRate(double rate) {
  return -kBitsPerHalving * std::log2(rate);
}

struct RateGoal {
  // A block takes from about 1 bit per key, at a rate of a half, to 30 at the
  // least rate. A budget leaves the levels room on both sides.
  static constexpr double kLeastBudgetBits = 2;
  static constexpr double kMostBudgetBits = 28;

  // `auto`: waste as many reads as if every file had this rate, or this Bloom
  // filter.
  static RateGoal OfRate(double rate) { return {rate, {}, false}; }
  static RateGoal OfBloom(double bits) {
    return {BloomRate(bits), bits, false};
  }
  // A budget: take this many bits per key.
  static RateGoal OfBudget(double bits) {
    return {RateOfBits(bits), bits, true};
  }

  // The rate of the peer, the filter that aleph is held to, in a block of
  // `keys` keys. The peer is `bloomfilter` with the same bits per key, which
  // rounds a small block up, or else a filter with the rate that was asked for.
  double PeerRate(double keys) const {
    return bits ? RoundedBloomRate(*bits, std::llround(std::max(keys, 1.0)))
                : one_rate;
  }

  // The rate of every file, where different rates would gain nothing.
  double one_rate;
  std::optional<double> bits;
  bool is_budget;
  // The option max_rate.
  double max_rate = 1;
};

}  // namespace aleph::internal

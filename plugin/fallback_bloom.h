// The bits per key of the Bloom filter that replaces `alephfilter` when aleph
// declines to run. The loaders use this too, so it must not call the C++
// library.

#pragma once

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "aleph/rocksdb.h"
#include "core/bloom_model.h"

namespace aleph::internal {

// The options have not been validated here. A value out of range gives this
// default, as it does when SetOptions() installs an invalid `alephfilter`.
inline constexpr double kDefaultBitsPerKey = 10;

inline double FallbackBloomBits(double bits_per_key,
                                const std::optional<double>& rate = {}) {
  if (!rate) return bits_per_key >= 0 ? bits_per_key : kDefaultBitsPerKey;
  // Where assertions are on, `*rate` would call the C++ library.
  const double value = rate.value_or(0);
  return value > 0 && value < 1 ? BloomBitsForRate(value) : kDefaultBitsPerKey;
}

// `Options` is FilterPolicyOptions, or that of release 1.1, which has no
// `max_rate`.
template <typename Options>
double FallbackBloomBits(const Options& options,
                         const std::optional<double>& max_rate) {
  if (const char* colon = std::strchr(options.write_as.c_str(), ':')) {
    char* end = nullptr;
    const double bits = std::strtod(colon + 1, &end);
    return end != colon + 1 ? FallbackBloomBits(bits) : kDefaultBitsPerKey;
  }
  const double bits = FallbackBloomBits(
      options.budget_bits_per_key.value_or(options.bits_per_key), options.rate);
  // Below 0.5 bits there is no filter, and so no rate to cap.
  if (!max_rate || bits < 0.5) return bits;
  return std::max(bits, FallbackBloomBits(bits, max_rate));
}

inline double FallbackBloomBits(const FilterPolicyOptions& options) {
  return FallbackBloomBits(options, options.max_rate);
}

}  // namespace aleph::internal

// Helpers for the tests of aleph::Filter. A range `from`, `to` means the keys
// Key(from) to Key(to - 1).

#pragma once

#include <cstdint>

#include "aleph/filter.h"
#include "tests/core/test_util.h"

namespace aleph::internal {

inline void InsertRange(Filter& filter, uint64_t from, uint64_t to) {
  for (uint64_t i = from; i < to; ++i) filter.Insert(Key(i));
}

inline void RemoveRange(Filter& filter, uint64_t from, uint64_t to) {
  for (uint64_t i = from; i < to; ++i) ASSERT_TRUE(filter.Remove(Key(i))) << i;
}

template <typename AnyFilter>
uint64_t LostKeys(const AnyFilter& filter, uint64_t from, uint64_t to) {
  uint64_t lost = 0;
  for (uint64_t i = from; i < to; ++i) {
    lost += filter.MayContain(Key(i)) ? 0 : 1;
  }
  return lost;
}

template <typename AnyFilter>
double AbsentRate(const AnyFilter& filter, uint64_t probes = 200'000) {
  return MeasuredRate(probes, [&](uint64_t hash) {
    return filter.MayContain(
        {reinterpret_cast<const char*>(&hash), sizeof hash});
  });
}

inline RegimeOptions Options(Regime regime, int fingerprint_bits,
                             uint64_t slots) {
  RegimeOptions options;
  options.regime = regime;
  options.fingerprint_bits = fingerprint_bits;
  options.initial_slots = slots;
  return options;
}

inline Filter Filled(Filter filter, uint64_t from, uint64_t to) {
  InsertRange(filter, from, to);
  return filter;
}

// Expects the measured false-positive rate to equal ExpectedRate(), within
// sampling error.
inline void ExpectTrueEstimate(const Filter& filter) {
  const double expected = filter.ExpectedRate();
  EXPECT_NEAR(AbsentRate(filter), expected,
              RateCeiling(expected, 200'000) - expected + 1e-5);
}

inline double BitsPerKey(const Filter& filter, uint64_t keys) {
  return 8.0 * static_cast<double>(filter.MemoryUsage()) /
         static_cast<double>(keys);
}

// The documented limit on bits per key for a filter with a target rate, from
// 100,000 keys up.
inline double BitsGoal(double rate) { return 9 - std::log2(rate); }

}  // namespace aleph::internal

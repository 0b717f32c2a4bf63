// RocksDB's model of its Bloom filter's false-positive rate. The loaders in
// plugin/host include this file, so it must need neither RocksDB nor the C++
// library at run time.

#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace aleph::internal {

// RocksDB clamps a Bloom filter's bits per key to this range.
inline constexpr double kLeastBloomBits = 1;
inline constexpr double kMostBloomBits = 100;

// All the probes of one key fall in one cache line of 64 bytes.
inline constexpr double kBloomLineBits = 512;

// How many bits RocksDB's Bloom filter sets for each key.
inline int BloomProbes(double bits_per_key) {
  // The highest setting, in thousandths of a bit per key, at which RocksDB
  // chooses 1, 2, 3... probes.
  constexpr int kLimits[] = {2080,  3580,  5100,  6640,  8300,  10070,
                             11720, 14001, 16050, 18300, 22001, 25501};
  const auto millibits = static_cast<int>(std::lround(bits_per_key * 1000));
  int probes = 1;
  for (const int limit : kLimits) {
    if (millibits <= limit) return probes;
    ++probes;
  }
  return millibits > 50000 ? 24 : (millibits - 1) / 2000 - 1;
}

// The false-positive rate of `bloomfilter:<bits_per_key>`, which is also what
// `ribbonfilter` aims for. `bits_per_key` must be from kLeastBloomBits to
// kMostBloomBits.
inline double BloomRate(double bits_per_key) {
  // The number of keys in a cache line varies. The model averages the rates of
  // two lines, one standard deviation fuller and emptier than the mean.
  const int probes = BloomProbes(bits_per_key);
  const auto line_rate = [probes](double keys) {
    return std::pow(-std::expm1(-probes * keys / kBloomLineBits), probes);
  };
  const double mean = kBloomLineBits / bits_per_key;
  const double deviation = std::sqrt(mean);
  return (line_rate(mean + deviation) + line_rate(mean - deviation)) / 2;
}

// BloomRate() for one filter of `keys` keys, which must be at least 1. RocksDB
// rounds a filter up to whole cache lines, which lowers the rate of a small
// one.
inline double RoundedBloomRate(double bits_per_key, uint64_t keys) {
  const double bits = bits_per_key * static_cast<double>(keys);
  const double rounded = std::ceil(bits / kBloomLineBits) * kBloomLineBits;
  // The model's rate rises slightly where it adds a probe.
  return std::min(
      BloomRate(bits_per_key),
      BloomRate(std::min(bits_per_key * rounded / bits, kMostBloomBits)));
}

// The inverse of BloomRate(), in steps of 0.1: the fewest bits per key that,
// with `slack_bits` added, give `rate` or a lower one. A slack of 0.05
// therefore rounds to the nearest step, and a slack of 0 rounds up.
inline double BloomBitsForRate(double rate, double slack_bits = 0) {
  for (int tenths = 10 * kLeastBloomBits; tenths < 10 * kMostBloomBits;
       ++tenths) {
    if (BloomRate(tenths / 10.0 + slack_bits) <= rate) return tenths / 10.0;
  }
  return kMostBloomBits;
}

}  // namespace aleph::internal

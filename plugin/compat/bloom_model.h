// RocksDB's model of its Bloom filter's false-positive rate. The loaders use it
// too, so it needs neither RocksDB nor the C++ library at run time.

#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace aleph::internal {

// RocksDB takes other settings for the nearest of these.
inline constexpr double kLeastBloomBits = 1;
inline constexpr double kMostBloomBits = 100;

inline constexpr double kBloomLineBits = 512;

inline int BloomProbes(double bits_per_key) {
  // The most thousandths of a bit per key that get 1, 2, 3... probes.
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

// The rate of `bloomfilter:<bits_per_key>`, which is also what `ribbonfilter`
// aims for. From kLeastBloomBits to kMostBloomBits.
inline double BloomRate(double bits_per_key) {
  // Each key's probes fall in one cache line. The model averages two lines,
  // one standard deviation fuller and emptier than the mean.
  const int probes = BloomProbes(bits_per_key);
  const auto line_rate = [probes](double keys) {
    return std::pow(-std::expm1(-probes * keys / kBloomLineBits), probes);
  };
  const double mean = kBloomLineBits / bits_per_key;
  const double deviation = std::sqrt(mean);
  return (line_rate(mean + deviation) + line_rate(mean - deviation)) / 2;
}

// The same for one filter of `keys` keys, at least 1. RocksDB rounds it up to
// whole cache lines, which lowers the rate of a small one.
inline double RoundedBloomRate(double bits_per_key, uint64_t keys) {
  const double bits = bits_per_key * static_cast<double>(keys);
  const double rounded = std::ceil(bits / kBloomLineBits) * kBloomLineBits;
  return BloomRate(std::min(bits_per_key * rounded / bits, kMostBloomBits));
}

// The fewest bits per key, in tenths, that give `rate` or a lower one once
// `slack_bits` are added. A slack of 0.05 rounds to the nearest tenth.
inline double BloomBitsForRate(double rate, double slack_bits = 0) {
  for (int tenths = 10 * kLeastBloomBits; tenths < 10 * kMostBloomBits;
       ++tenths) {
    if (BloomRate(tenths / 10.0 + slack_bits) <= rate) return tenths / 10.0;
  }
  return kMostBloomBits;
}

}  // namespace aleph::internal

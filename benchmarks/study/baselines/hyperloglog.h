// HyperLogLog, as a baseline for counting distinct keys.

#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/hash.h"

namespace aleph::study {

// Estimates how many distinct keys have been inserted.
class HyperLogLog {
 public:
  static constexpr int kIndexBits = 12;
  static constexpr size_t kRegisters = size_t{1} << kIndexBits;
  // The size with 6 bits per register, although this class uses a byte for
  // each.
  static constexpr uint64_t kBits = 6 * kRegisters;

  // The standard error of Estimate(), as a fraction of the true count.
  static double StandardError() { return 1.04 / std::sqrt(kRegisters); }

  void Insert(std::string_view key) {
    const uint64_t hash = internal::Hash(key);
    const int rank = __builtin_clzll((hash << kIndexBits) | 1) + 1;
    uint8_t& cell = registers_[hash >> (64 - kIndexBits)];
    cell = std::max(cell, static_cast<uint8_t>(rank));
  }

  void Merge(const HyperLogLog& other) {
    for (size_t i = 0; i < kRegisters; ++i) {
      registers_[i] = std::max(registers_[i], other.registers_[i]);
    }
  }

  double Estimate() const {
    constexpr double kCount = kRegisters;
    double sum = 0;
    double untouched = 0;
    for (const uint8_t rank : registers_) {
      sum += std::ldexp(1.0, -rank);
      untouched += rank == 0 ? 1 : 0;
    }
    // The constants, and the switch to counting empty registers for small sets,
    // are those of the standard HyperLogLog estimator.
    const double raw = 0.7213 / (1 + 1.079 / kCount) * kCount * kCount / sum;
    const bool sparse = raw <= 2.5 * kCount && untouched > 0;
    return sparse ? kCount * std::log(kCount / untouched) : raw;
  }

 private:
  std::array<uint8_t, kRegisters> registers_{};
};

}  // namespace aleph::study

// A library filter's table size and fingerprint length in each generation.
// Generation j is the period, and the keys inserted, while the table is 2^j
// times its initial size.

#pragma once

#include <cstdint>

#include "aleph/filter.h"

namespace aleph::internal {

inline constexpr double kLowestRate = 1e-9;
inline constexpr double kHighestRate = 0.5;

// Throws std::invalid_argument unless `rate` is from kLowestRate to
// kHighestRate.
void CheckRate(double rate);

// The adjustments to Regime::kFixedWidth that keep a filter under a target
// false-positive rate.
struct RateTarget {
  double rate = 0;  // Zero if the filter has no target.
  // The first generation whose fingerprints have just `fingerprint_bits`.
  // Earlier generations get hash prefixes as long as this generation's.
  int first_plain = 0;
  // From this generation on, fingerprints gain one bit every
  // `generations_per_bit` generations.
  int first_longer = 255;
  int generations_per_bit = 1;
};

class Schedule {
 public:
  static constexpr int kMaxAddressBits = 46;

  // The constructor and both factories throw std::invalid_argument, naming the
  // option at fault.
  explicit Schedule(const RegimeOptions& options,
                    const RateTarget& target = {});
  static Schedule ForRate(double rate, uint64_t expected_keys);
  // The schedule that version 1 of the saved filter implies for `rate`. Saved
  // filters depend on it, so it must never change.
  static Schedule ForRateInVersion1(double rate);

  const RegimeOptions& options() const { return options_; }
  const RateTarget& target() const { return target_; }
  bool HasTarget() const { return target_.rate != 0; }

  // A textbook quotient filter of this generation has 2^AddressBits() slots.
  int AddressBits(int generation) const { return initial_bits_ + generation; }
  // How many of those slots may be in use before the table expands.
  double Capacity(int generation) const;
  // The first generation that has room for `keys`.
  int GenerationFor(uint64_t keys) const;
  // The bits of a pocket's address. A pocket covers a fixed number of textbook
  // slots.
  int Depth(int generation) const;
  // The length of a new key's hash prefix: its address bits plus its
  // fingerprint bits, up to kMaxPrefixBits.
  int PrefixBits(int generation) const;

 private:
  int FingerprintBits(int generation) const;

  RegimeOptions options_;
  RateTarget target_;
  int initial_bits_;
  int pocket_bits_ = 0;
  int expected_generation_ = 0;
};

}  // namespace aleph::internal

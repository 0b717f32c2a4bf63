// The sizes of a library filter, generation by generation. Generation j is the
// keys inserted while the table is 2^j times its first size.

#pragma once

#include <cstdint>

#include "aleph/filter.h"

namespace aleph::internal {

inline constexpr double kLowestRate = 1e-9;
inline constexpr double kHighestRate = 0.5;

// Throws std::invalid_argument outside the range above.
void CheckRate(double rate);

// How a fixed-width filter departs from its regime to hold a rate.
struct RateTarget {
  double rate = 0;  // Zero if it has no target.
  // Earlier generations get prefixes as long as this one's.
  int first_plain = 0;
  // From this one on, fingerprints gain a bit every `generations_per_bit`.
  int first_longer = 255;
  int generations_per_bit = 1;
};

class Schedule {
 public:
  static constexpr int kMaxAddressBits = 46;

  // All three throw std::invalid_argument, naming the option at fault.
  explicit Schedule(const RegimeOptions& options,
                    const RateTarget& target = {});
  static Schedule ForRate(double rate, uint64_t expected_keys);
  // What version 1 of the saved filter means by a rate. It never changes.
  static Schedule ForRateInVersion1(double rate);

  const RegimeOptions& options() const { return options_; }
  const RateTarget& target() const { return target_; }
  bool HasTarget() const { return target_.rate != 0; }

  // The table has 2^AddressBits() slots, as the papers count them.
  int AddressBits(int generation) const { return initial_bits_ + generation; }
  // The slots that may be in use.
  double Capacity(int generation) const;
  // The first generation that has room for `keys`.
  int GenerationFor(uint64_t keys) const;
  // The depth of the table: a pocket holds a fixed number of slots.
  int Depth(int generation) const;
  // The address and fingerprint of a new key, as far as the hash reaches.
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

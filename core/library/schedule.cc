#include "core/library/schedule.h"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>

#include "core/library/packed_pocket.h"
#include "core/table/prefix.h"

namespace aleph::internal {
namespace {

template <typename T>
void CheckRange(const char* name, T value, T low, T high) {
  if (value >= low && value <= high) return;
  std::ostringstream message;
  message << "aleph: " << name << " is " << value << ", and must be from "
          << low << " to " << high;
  throw std::invalid_argument(message.str());
}

int CeilLog2(uint64_t value) { return value <= 1 ? 0 : BitWidth(value - 1); }

// Options for a fixed-width filter that starts with 2^11 slots and first
// expands at `keys` keys.
RegimeOptions FixedWidthOptions(double keys, int fingerprint_bits) {
  RegimeOptions options;
  options.regime = Regime::kFixedWidth;
  options.initial_slots = 2048;
  options.expansion_threshold = keys / 2048;
  options.fingerprint_bits = fingerprint_bits;
  return options;
}

}  // namespace

void CheckRate(double rate) {
  CheckRange("the rate", rate, kLowestRate, kHighestRate);
}

// Each generation doubles the number of keys, and its hash prefixes are one bit
// longer than the last one's, so each adds the same amount to the
// false-positive rate. Call that amount a portion. The target rate is divided
// into 11 portions:
//
//   2  the generations up to 100,000 keys or the hint, with one prefix length
//   7  the next seven, which reach 128 times as many keys
//   2  all later ones, which gain a bit every two: 2 * (1/2 + 1/4 + ...)
//
// If the initial table is full at n keys, and a plain hash prefix has b bits in
// it, a portion is n / 2 / 2^b. Choose the lowest b for which n is more than 3
// keys for each slot run: emptier pockets would spend more on their bitmap and
// header than one bit less would save.
Schedule Schedule::ForRate(double rate, uint64_t expected_keys) {
  CheckRate(rate);
  constexpr uint64_t kPlainFromKeys = 100'000;
  constexpr int kPlainGenerations = 7;
  constexpr int kGenerationsPerBit = 2;
  const double portion = rate / (2 + kPlainGenerations + kGenerationsPerBit);
  int bits = 0;
  while (std::ldexp(2 * portion, bits) <= 3 * PackedPocket::kRuns) ++bits;
  const double keys =
      std::min<double>(std::ldexp(2 * portion, bits), PackedPocket::kFullLoad);
  const RegimeOptions options = FixedWidthOptions(keys, bits - 11);
  const int first =
      Schedule(options).GenerationFor(std::max(expected_keys, kPlainFromKeys));
  return Schedule(options, {rate, first, first + kPlainGenerations + 1,
                            kGenerationsPerBit});
}

// Picks the shortest fingerprint, of 10, 18, 26 or 34 bits, for which 95% of
// the rate holds 20 portions (see ForRate()). Two of them are set aside: one
// because the first generation uses two, and one for all the late generations,
// which each gain a bit. That leaves at least 18 plain generations.
Schedule Schedule::ForRateInVersion1(double rate) {
  CheckRate(rate);
  for (int bits = 10;; bits += 8) {
    const RegimeOptions options = FixedWidthOptions(1280, bits);
    const double portion = std::ldexp(options.expansion_threshold, -bits - 1);
    const int plain =
        static_cast<int>(std::min(0.95 * rate / portion, 99.0)) - 2;
    if (plain >= 18) return Schedule(options, {rate, 0, plain, 1});
  }
}

Schedule::Schedule(const RegimeOptions& options, const RateTarget& target)
    : options_(options),
      target_(target),
      initial_bits_(CeilLog2(options.initial_slots)) {
  CheckRange("regime", static_cast<int>(options.regime), 0,
             static_cast<int>(Regime::kPredictive));
  CheckRange("fingerprint_bits", options.fingerprint_bits, 1, 48);
  CheckRange<uint64_t>("initial_slots", options.initial_slots, 8, 1ULL << 32);
  if (options.initial_slots != uint64_t{1} << initial_bits_) {
    throw std::invalid_argument("aleph: initial_slots is " +
                                std::to_string(options.initial_slots) +
                                ", and must be a power of two");
  }
  CheckRange("expansion_threshold", options.expansion_threshold, 0.05, 1.0);
  CheckRange("reserved_bits", options.reserved_bits, 0, 32);
  if (HasTarget()) CheckRate(target.rate);
  CheckRange("generations_per_bit", target.generations_per_bit, 1, 255);

  while (std::ldexp(options.expansion_threshold, pocket_bits_ + 1) <=
         PackedPocket::kFullLoad) {
    ++pocket_bits_;
  }
  expected_generation_ = GenerationFor(options.expected_keys);
}

double Schedule::Capacity(int generation) const {
  return std::ldexp(options_.expansion_threshold, AddressBits(generation));
}

int Schedule::GenerationFor(uint64_t keys) const {
  int generation = 0;
  while (AddressBits(generation) < kMaxAddressBits &&
         Capacity(generation) < static_cast<double>(keys)) {
    ++generation;
  }
  return generation;
}

int Schedule::Depth(int generation) const {
  return std::max(AddressBits(generation) - pocket_bits_, 0);
}

int Schedule::PrefixBits(int generation) const {
  return std::min(AddressBits(generation) + FingerprintBits(generation),
                  kMaxPrefixBits);
}

int Schedule::FingerprintBits(int generation) const {
  const int bits = options_.fingerprint_bits;
  switch (options_.regime) {
    case Regime::kSacrifice:
      return std::max(bits + options_.reserved_bits - generation, 0);
    case Regime::kFixedWidth:
      return bits + std::max(target_.first_plain - generation, 0) +
             static_cast<int>(
                 CeilDiv(std::max(generation - target_.first_longer + 1, 0),
                         target_.generations_per_bit));
    case Regime::kWidening:
      // The correction: generation 0 has as many keys as generation 1, which is
      // twice as many as the published bound assumes.
      return bits + CeilLog2((generation + 1) * (generation + 1)) +
             (options_.corrected && generation == 0 ? 1 : 0);
    case Regime::kPredictive:
      // The correction: this formula gives the shortest fingerprints to three
      // generations, not one, which makes the rate 1.7 times the published one.
      return bits +
             2 * CeilLog2(std::abs(expected_generation_ - 1 - generation)) +
             (options_.corrected ? 1 : 0);
  }
  return bits;
}

}  // namespace aleph::internal

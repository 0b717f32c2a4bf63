// Chooses the slot width and the pocket load of the memtable's filter, for a
// given false-positive rate.

#pragma once

#include <algorithm>

#include "core/concurrent/shared_store.h"

namespace aleph::internal {

struct Shape {
  // The range of rates that For() accepts.
  static constexpr double kMinRate = 1e-6;
  static constexpr double kMaxRate = 0.5;

  // The table splits one pocket for every `load` entries. So the expected size
  // of a pocket is between load / 2 and `load` when a split creates it, and
  // reaches at most 2 * load before it splits again.
  //
  // The maximum load balances memory against the risk of overflowing a pocket.
  // With 2-byte slots, a 312-byte pocket costs 312 / 104 = 3 bytes per entry;
  // chunks add 0.25, and the directory's unfilled page 0.09. A pocket's size is
  // Poisson with a mean of at most 208, so it exceeds SharedStore::kMaxEntries
  // with a probability under 10^-18.
  static constexpr double kMaxLoad = 104;

  // Picks 2-byte slots, unless reaching `rate` with them would leave pockets so
  // empty that 4-byte slots take less memory.
  static Shape For(double rate) {
    const int width = LoadFor(rate, 2) >= 0.6 * kMaxLoad ? 2 : 4;
    return {width, LoadFor(rate, width)};
  }

  int width;  // Of a slot, in bytes.
  double load;

 private:
  // The highest load that keeps `rate` with slots of `width` bytes.
  //
  // An entry that is added at depth d matches one hash in 2^d * values, where
  // `values` is the slot runs in a pocket times the fingerprints that a slot
  // can hold. Call load / values one unit of rate.
  //
  // The first pocket's entries add one unit. The expansion from depth d lasts
  // for load * 2^d entries. On average half of them go to pockets that have
  // already split, where they match half as many hashes. So each expansion adds
  // 3/4 of a unit. After 27 expansions, which is over 8 billion keys, the total
  // is 1 + 27 * 3/4 = 21.25 units.
  static double LoadFor(double rate, int width) {
    constexpr double kUnits = 22;
    const double values =
        static_cast<double>(SharedStore::kRuns << (8 * width - 1));
    return std::min(rate * values / kUnits, kMaxLoad);
  }
};

}  // namespace aleph::internal

// How wide the memtable filter's slots are, and how full it keeps its pockets.

#pragma once

#include <algorithm>

#include "core/concurrent/shared_store.h"

namespace aleph::internal {

struct Shape {
  // The rates that a shape can be made for.
  static constexpr double kMinRate = 1e-6;
  static constexpr double kMaxRate = 0.5;

  // The table splits one pocket for every `load` entries. A pocket's mean size
  // therefore goes from load / 2 to `load` in the expansion that makes it, and
  // on to at most 2 * load before its next split.
  //
  // Memory sets this limit, and so does chance. With 2-byte slots an entry
  // takes 312 / 104 = 3 bytes of pocket; chunks add 0.25 and an unfilled
  // page of the directory 0.09. A pocket's size is Poisson with a mean of 208
  // at most, which passes SharedStore::kMaxEntries less than once in 10^18.
  static constexpr double kMaxLoad = 104;

  // 2-byte slots, unless they would leave pockets so empty that 4-byte ones
  // take less memory.
  static Shape For(double rate) {
    const int width = LoadFor(rate, 2) >= 0.6 * kMaxLoad ? 2 : 4;
    return {width, LoadFor(rate, width)};
  }

  int width;  // Of a slot, in bytes.
  double load;

 private:
  // An entry that is added at depth d matches one hash in 2^d * values, where
  // `values` counts a pocket's runs times a slot's fingerprints. Call
  // load / values one unit of rate.
  //
  // The first pocket's entries add one unit. The expansion from depth d lasts
  // for load * 2^d entries, and on average half of them go to pockets that have
  // split already, where they count half. So it adds 3/4 of a unit. After 27
  // expansions, which is over 8 billion keys, that makes 1 + 27 * 3/4 = 21.25.
  static double LoadFor(double rate, int width) {
    constexpr double kUnits = 22;
    const double values =
        static_cast<double>(SharedStore::kRuns << (8 * width - 1));
    return std::min(rate * values / kUnits, kMaxLoad);
  }
};

}  // namespace aleph::internal

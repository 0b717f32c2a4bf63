// Where in the key space a column family's keys and filters lie, at one moment.
//
//   level 0   ├───────┼───────┼───────┼───────┤    each file is a sorted run
//   level 5      ├────┼────┤        ├────┼────┤
//   level 6   ├──┤├──┤├──┤├──┤├──┤├──┤├──┤├──┤     ├──┤ is one span
//
// Lookups are assumed to be distributed as the stored keys are. So the fraction
// of lookups that check a filter is the fraction of all keys in its key range.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/levels/rate_goal.h"

namespace aleph::internal {

// Both ends are included, and first <= last, byte by byte.
struct KeyRange {
  void Include(const KeyRange& other);

  std::string first;
  std::string last;
};

struct FilterCost {
  double rate;
  double bits_per_key;
  double keys_per_block;
};

// An SST file, or a stretch of one, whose keys are taken to be evenly spread.
struct Span {
  KeyRange range;
  double keys;
  FilterCost cost;
  int level;
  // In level 0, spans with the same value are one sorted run.
  uint64_t file;
};

// Sums over some spans.
struct Totals {
  void Add(const Totals& other, double times = 1);

  double keys = 0;
  double bits = 0;
  // The reads that they waste in one lookup of an absent key, and that the
  // goal's peer would waste in their place.
  double waste = 0;
  double peer_waste = 0;
};

// Immutable. Building it takes O(n log n) time, and a query O(log n).
class KeyMap {
 public:
  KeyMap() = default;
  KeyMap(std::vector<Span> spans, const RateGoal& goal);

  const Totals& All() const { return all_; }
  const Totals& BelowLevel0() const { return below_level0_; }
  // The peer's rate, averaged over the keys: its waste if they were one run.
  double PeerRate() const { return peer_rate_; }

  double KeysIn(const KeyRange& range) const;
  // The fraction of lookups that fall in `range`.
  double Lookups(const KeyRange& range) const;
  // Of one span, which need not be in the map.
  Totals TotalsOf(const Span& span, const RateGoal& goal) const;
  // Of the spans that reach into `range`.
  Totals Overlapping(const KeyRange& range) const;
  // Widens `range` to include every sorted run, or every one but the deepest.
  void Widen(KeyRange& range, bool with_deepest) const;

 private:
  struct SortedRun {
    double KeysBefore(const std::string& key, bool or_at) const;

    std::vector<Span> spans;
    // For each span, and then for the end: the sums over the spans before it.
    std::vector<Totals> before;
    // How many sorted runs this one stands for.
    double weight;
  };

  std::vector<SortedRun> runs_;  // The deepest is last.
  Totals all_;
  Totals below_level0_;
  double peer_rate_ = 0;
};

}  // namespace aleph::internal

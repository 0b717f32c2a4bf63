// Chooses the rate of a new SST file's filter.
//
// A lookup checks one filter in each sorted run, and wastes the sum of their
// rates. For a given memory that sum is least when each rate is in proportion
// to its run's keys (Dayan, Athanassoulis and Idreos, "Monkey: Optimal
// Navigable Key-Value Store", 2017). So a file's rate follows its share: its
// keys, divided by all the keys in its key range.
//
// Files keep their rates while the tree changes around them. So the result is
// then corrected by how far the whole tree would be from the goal.

#pragma once

#include <optional>

#include "core/levels/key_map.h"
#include "core/levels/rate_goal.h"

namespace aleph::internal {

// One column family, as the allocator sees it.
struct Snapshot {
  KeyMap map;
  // The reads that the goal's peer has lately wasted in a lookup, on average.
  double usual_peer_waste = 0;
  bool universal = false;
  // False if the family may have files that `map` lacks.
  bool complete = true;
  // Where the writes are going. Empty before the first flush.
  std::optional<KeyRange> latest_flush = {};
  // The peer's waste in the files of level 0 that are beyond its trigger.
  double backlog = 0;
};

// The compaction that writes a file.
struct Compaction {
  KeyRange range;
  // The part of the snapshot that its outputs replace.
  Totals inputs;
  // Whether it is part of a manual compaction that leaves one sorted run.
  bool leaves_one_run = false;
};

// A file that is about to get its filter. Only its keys in proportion to its
// range matter, so the first part of the file will do, and so will an estimate,
// such as the previous flush or all of a compaction's inputs.
struct NewFile {
  KeyRange range;
  double keys;
  double keys_per_block;
  bool bottommost;
  std::optional<Compaction> compaction;  // Empty for a flush.
  // If set, it replaces the snapshot's keys in `range`. An earlier file that
  // stands for a new one thus keeps the share that it had.
  std::optional<double> keys_around = std::nullopt;
};

struct Allocation {
  // Under a budget, the filter should take BitsOfRate(rate) bits per key, with
  // its fixed overhead, unless its rate would then be above `highest_rate`.
  double rate;
  double highest_rate;
  double share;
};

// A pure function. However wrong the snapshot, the rate is at most max_rate,
// and at least LowestRate(). Under a budget it is at most the peer's. Under
// `auto` it is at most the peer's or usual_peer_waste, whichever is higher, and
// at most 8 times one_rate.
Allocation Allocate(const RateGoal& goal, const Snapshot& tree,
                    const NewFile& file);

// For a file of a tree in which different rates would gain nothing.
Allocation OneRate(const RateGoal& goal, double keys_per_block);

// No file gets a lower rate, unless the peer's is lower in so small a block.
double LowestRate(const RateGoal& goal);

}  // namespace aleph::internal

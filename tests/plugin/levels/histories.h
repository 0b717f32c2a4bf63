// Histories of writes that are hard for rates by level, and variations that can
// be applied to any of them.

#pragma once

#include <vector>

#include "tests/plugin/levels/small_tree.h"

namespace aleph::test {

// What a run of a history may vary.
struct Setup {
  tree::Recipe recipe;
  // Every this many flushes, in the histories that reopen. 0 means the
  // history's own period.
  int reopen_every = 0;
};

struct History {
  const char* name;
  // Returns the figures of each moment that counts. May change `setup`.
  std::vector<Figures> (*run)(Setup& setup);
  // The most bits per key that `auto` may take with the listener.
  double most_auto_bits = 7.2;
  // The most that `auto` may waste without it, as a ratio to Bloom.
  double most_inferred_waste = 1.05;
  // Whether each filter is so small that its size is mostly overhead.
  bool tiny_files = false;
};

struct Variation {
  const char* name;
  // The history that the quick tests apply it to.
  decltype(History::run) hardest_in;
  void (*apply)(Setup& setup);
};

// The setup that a Variation changes.
Setup PlainSetup(const char* policy, bool listener, uint64_t seed);

const std::vector<History>& Histories();
const std::vector<Variation>& Variations();

}  // namespace aleph::test

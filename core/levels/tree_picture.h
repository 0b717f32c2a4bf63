// What one column family's tree looks like, so far as a filter policy can tell.
//
// RocksDB shows a policy only the files that it writes: their level, their
// keys, and whether anything lies beneath. It does not say which files a
// compaction read, which have moved down unchanged, or what was there when the
// database opened. So the picture keeps a few keys of each file, and asks each
// new filter for them: a file whose keys turn up in a compaction's output was
// one of its inputs.
//
// The picture only steers rates. However wrong it is, no key is lost.

#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "core/levels/sorted_run.h"

namespace aleph::internal {

struct FilePlace {
  static constexpr int kFlush = -1;

  int level;  // kFlush, or a compaction's output level.
  bool bottommost;
};

// A file, or as much of it as has been written.
struct FileOutline {
  KeyRange Range() const { return {sample.front().key, sample.back().key}; }

  FilePlace place;
  double keys;
  std::vector<SampledKey> sample;  // Sorted, and not empty.
};

class TreePicture {
 public:
  // What lies beneath a file's key range.
  struct Beneath {
    double keys = 0;
    // The keys that one mark there stands for, which is how far `keys` may be
    // out.
    double keys_per_mark = 0;
  };

  // Means over the tree's keys, at one moment.
  struct Shape {
    // The filters that a lookup asks.
    double level0_filters = 0;
    double deeper_filters = 0;
    // The reads that it wastes, for an absent key.
    double waste = 0;
    // The shares of the files that it asks, summed.
    double shares = 0;
    // log2(1 / share) of the key's file.
    double share_bits = 0;
  };

  // What is taken to lie beneath a file, where nothing is known.
  struct Unseen {
    double fan_out;  // Its keys, over the file's.
    FilterCost cost;
  };

  struct Totals {
    double keys = 0;
    double bits = 0;
  };

  // Whether a compaction's output holds the key with this hash. It may say yes
  // in error.
  using Holds = std::function<bool(uint64_t hash)>;

  // Whether `file` shows that most of the keys pictured in its range are gone.
  bool ShowsCollapse(const FileOutline& file) const;

  // Infers older files beneath `file`, where it must have some and none is
  // known. Returns whether it did.
  bool AssumeBeneath(const FileOutline& file, const Unseen& unseen);

  // Drops the inputs of a compaction that wrote `range`.
  void Replace(const FilePlace& place, const KeyRange& range,
               const Holds& holds);
  void Add(const FileOutline& file, const FilterCost& cost);

  Beneath Under(const FileOutline& file) const;
  Shape Measure() const;
  // Without the files that `file` is about to replace.
  Totals TotalsBesides(const FileOutline& file) const;
  size_t Marks() const;

 private:
  template <typename Visit>
  void ForEachRun(const Visit& visit) const {
    for (const SortedRun& run : level0_) visit(0, run);
    for (const auto& [level, run] : levels_) visit(level, run);
  }
  // Before the file's filter exists, and so before Replace() can ask it.
  std::vector<const SortedRun*> LikelyInputs(const FileOutline& file) const;
  void AddMarks(SortedRun& run, const FileOutline& file, const Mark& whole);
  bool HasLevelAbove(int level) const;

  std::deque<SortedRun> level0_;  // Oldest first.
  std::map<int, SortedRun> levels_;
  uint64_t files_ = 0;
  int flushes_ = 0;
  // The first compaction took flushes to the bottom, so nothing older is
  // hidden.
  bool whole_ = false;
  // Where the first flushes overlap. Writes that spread over a range now
  // probably did so before, so only there are older files assumed.
  std::optional<KeyRange> old_ground_;
};

}  // namespace aleph::internal

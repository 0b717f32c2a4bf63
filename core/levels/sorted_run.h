// One sorted run as the tree's picture holds it: marks along the key space.
//
//   file 7: a ──── f ──── k ──── m        file 9: r ──── t ──── w ──── z
//
// A mark is a real key, and stands for an equal share of its file's keys. A
// lookup asks the run's filter if it falls between two marks of one file.

#pragma once

#include <cstdint>
#include <iterator>
#include <map>
#include <string>

#include "core/levels/key_sample.h"

namespace aleph::internal {

// What a file's filter got.
struct FilterCost {
  double rate = 0;
  double bits_per_key = 0;
  // Its keys, over those and the keys beneath it, when it was written.
  double share = 1;
};

struct Mark {
  uint64_t file;
  uint64_t hash;
  double keys;
  FilterCost cost;
  // The file was never seen: it is inferred from one that lay above it.
  bool assumed;
  // A compaction that would have read it has written its range.
  bool passed = false;
};

class SortedRun {
 public:
  using Marks = std::multimap<std::string, Mark>;

  const Marks& marks() const { return marks_; }
  double Keys() const { return marks_.empty() ? 0 : keys_; }

  void Add(const std::string& key, const Mark& mark) {
    marks_.emplace(key, mark);
    keys_ += mark.keys;
  }

  // A mark of the file that a lookup of `key` would ask, or null.
  const Mark* FileAt(const std::string& key) const {
    const auto after = marks_.lower_bound(key);
    if (after == marks_.end()) return nullptr;
    const bool inside = after->first == key ||
                        (after != marks_.begin() &&
                         std::prev(after)->second.file == after->second.file);
    return inside ? &after->second : nullptr;
  }

  double KeysIn(const KeyRange& range) const {
    double keys = 0;
    const auto end = marks_.upper_bound(range.last);
    for (auto at = marks_.lower_bound(range.first); at != end; ++at) {
      keys += at->second.keys;
    }
    return keys;
  }

  // Removes each mark in `range` for which remove(key, mark) is true.
  template <typename Predicate>
  void RemoveIf(const KeyRange& range, const Predicate& remove) {
    const auto end = marks_.upper_bound(range.last);
    for (auto at = marks_.lower_bound(range.first); at != end;) {
      if (remove(at->first, at->second)) {
        keys_ -= at->second.keys;
        at = marks_.erase(at);
      } else {
        ++at;
      }
    }
  }

  // Notes that a compaction out of this run wrote `range`, and removes the
  // files that such compactions have now passed from end to end.
  void Pass(const KeyRange& range) {
    auto first = marks_.lower_bound(range.first);
    const auto stop = marks_.upper_bound(range.last);
    if (first == stop) return;
    for (auto at = first; at != stop; ++at) at->second.passed = true;
    while (first != marks_.begin() &&
           std::prev(first)->second.file == first->second.file) {
      --first;
    }
    while (first != marks_.end() && first->first <= range.last) {
      auto end = first;
      bool passed = true;
      double keys = 0;
      for (; end != marks_.end() && end->second.file == first->second.file;
           ++end) {
        passed = passed && end->second.passed;
        keys += end->second.keys;
      }
      if (passed) keys_ -= keys;
      first = passed ? marks_.erase(first, end) : end;
    }
  }

 private:
  Marks marks_;
  double keys_ = 0;
};

}  // namespace aleph::internal

// The key ranges that each level of a column family has files in. It tells a
// new file whether older keys lie beneath it.

#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace aleph::internal {

// Keys are ordered byte by byte, and a range includes both its ends.
// Thread-safe. Add() throws std::bad_alloc.
class LevelRanges {
 public:
  void Add(int level, std::string_view first, std::string_view last);

  // Whether the range meets one of `level`, or of a deeper level.
  bool Overlaps(int level, std::string_view first, std::string_view last) const;

 private:
  // The first key of each range, by its last. The ranges are disjoint.
  using Ranges = std::map<std::string, std::string, std::less<>>;

  mutable std::mutex mutex_;
  std::map<int, Ranges> levels_;
};

}  // namespace aleph::internal

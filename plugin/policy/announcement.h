// How `alephlistener` tells the filter policy and `alephscan` about a new SST
// file. RocksDB calls the listener, and then creates the file's filter builder
// and collectors on the same thread.

#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "core/levels/level_ranges.h"
#include "core/levels/tracker.h"

namespace aleph::internal {

struct Announcement {
  std::optional<std::string> family;  // Empty between files.
  // Null if the listener cannot follow the job that writes the file.
  std::shared_ptr<Tracker> tracker;
  uint64_t number = 0;
  int job = 0;
  // Whether so many files have no filter that they could be the last level.
  bool lacks_filters = false;
  // Set by a policy that uses rates by level.
  bool taken = false;

  // Null if the listener has not listed the family's files.
  std::shared_ptr<LevelRanges> ranges = nullptr;
  bool flush = false;
  bool ranges_taken = false;  // Set by `alephscan`.
};

using AnnouncementFinder = Announcement& (*)();

// If a process has two copies of the plugin, the later one takes the earlier
// one's function, so that either's listener reaches either's policy.
inline std::atomic<AnnouncementFinder> announcement_finder{
    []() -> Announcement& {
      thread_local Announcement file;
      return file;
    }};

inline Announcement& ThisThreadsFile() { return announcement_finder.load()(); }

}  // namespace aleph::internal

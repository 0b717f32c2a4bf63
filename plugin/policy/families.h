// Finds the Tracker of the column family that a new SST file belongs to.
//
// With `alephlistener`, the listener says which it is. Without, RocksDB names
// the file's family but not its database, so families are told apart by their
// name and their database's logger.

#pragma once

#include <rocksdb/filter_policy.h>
#include <rocksdb/options.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "core/levels/block_sizes.h"
#include "core/levels/tracker.h"
#include "plugin/compat/version.h"
#include "plugin/policy/recently_used.h"

namespace aleph::internal {

// Thread-safe. Each policy has one.
class Families {
 public:
  struct Found {
    // Null if every file is to get one rate, for the reason in `why_not`.
    std::shared_ptr<Tracker> tracker;
    const char* why_not;
  };

  // Also fills in `file` from the context. Throws std::bad_alloc.
  Found Find(const rocks::FilterBuildingContext& context, Output& file);

  // A database is opening a family with this policy.
  void NoteOpen(const rocks::ColumnFamilyOptions& family) noexcept;

  // RocksDB is saving the policy in an OPTIONS file. It does so whenever a
  // family is created or dropped, and gives the policy no other sign of that.
  void NoteSave() noexcept { ++saves_; }

  // Of all the families together, for a file whose own has none to go by.
  BlockSizes block_sizes;

 private:
  struct Inferred {
    std::shared_ptr<Tracker> tracker;
    // The values of `saves_` at the latest flush, and at the latest bottommost
    // filter, which proves that optimize_filters_for_hits is off.
    uint64_t flushed_at = 0;
    std::optional<uint64_t> last_level_filtered_at;
  };

  Found Infer(const rocks::FilterBuildingContext& context, const Output& file);

  std::atomic<uint64_t> saves_{0};
  std::mutex mutex_;
  RecentlyUsed<std::pair<const rocks::Logger*, std::string>, Inferred>
      inferred_;
  // These two are of all families that have been opened, since RocksDB does not
  // name them then.
  std::optional<int> least_trigger_;
  std::optional<bool> all_for_hits_;
};

}  // namespace aleph::internal

// Tracks the memtables of one factory. It sums the statistics of live and freed
// memtables, and remembers the last notice written to the LOG for each column
// family, so that the notice is not repeated for every memtable.

#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <unordered_set>
#include <utility>

#include "aleph/memtable.h"
#include "plugin/memtable/key_filter.h"

namespace aleph::internal {

// Thread-safe. It is updated only when a memtable is created or freed, or a
// database is opened. Lookups and inserts never take its mutex.
class MemTableTracker {
 public:
  // `filter` must stay alive until Remove(). Throws std::bad_alloc.
  void Add(const FamilyId& family, const KeyFilter& filter) {
    const std::lock_guard lock(mutex_);
    families_[family].filters.insert(&filter);
    if (last_emptied_ == family) last_emptied_.reset();
  }

  void Remove(const FamilyId& family, const KeyFilter& filter) noexcept {
    const std::lock_guard lock(mutex_);
    auto& filters = families_.find(family)->second.filters;
    filters.erase(&filter);
    if (filters.empty()) SetLastEmptied(family);
    Accumulate(filter.Stats(), &freed_);
    freed_.bytes = 0;
  }

  // Call this when a database is opened. Its logger may have the same address
  // as a closed database's logger, and their FamilyIds would then be equal.
  void ForgetClosedFamilies() noexcept {
    const std::lock_guard lock(mutex_);
    SetLastEmptied(std::nullopt);
  }

  // Returns true unless `notice` is the last notice logged for `family`, and
  // records it as the last. `notice` must be a string literal, because it is
  // compared by address. The family must have a live memtable.
  bool ShouldLog(const FamilyId& family, const char* notice) noexcept {
    const std::lock_guard lock(mutex_);
    auto& last_notice = families_.find(family)->second.last_notice;
    return std::exchange(last_notice, notice) != notice;
  }

  MemTableStats Total() const {
    const std::lock_guard lock(mutex_);
    MemTableStats total = freed_;
    for (const auto& [id, family] : families_) {
      for (const KeyFilter* filter : family.filters) {
        Accumulate(filter->Stats(), &total);
      }
    }
    return total;
  }

 private:
  struct Entry {
    std::unordered_set<const KeyFilter*> filters;
    const char* last_notice = nullptr;
  };

  static void Accumulate(const MemTableStats& one, MemTableStats* total) {
    total->lookups += one.lookups;
    total->lookups_skipped += one.lookups_skipped;
    total->seeks += one.seeks;
    total->seeks_skipped += one.seeks_skipped;
    total->entries += one.entries;
    total->expansions += one.expansions;
    total->bytes += one.bytes;
  }

  void SetLastEmptied(const std::optional<FamilyId>& family) {
    if (last_emptied_) families_.erase(*last_emptied_);
    last_emptied_ = family;
  }

  mutable std::mutex mutex_;
  std::map<FamilyId, Entry> families_;
  // The family whose only memtable was freed most recently. It keeps its entry
  // in families_, because recovery frees a family's only memtable just before
  // it creates the next.
  std::optional<FamilyId> last_emptied_;
  // Totals of the memtables that have been freed. `bytes` is always 0.
  MemTableStats freed_;
};

}  // namespace aleph::internal

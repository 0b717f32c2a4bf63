// Adds up the statistics of one factory's memtables, alive or freed.

#pragma once

#include <mutex>
#include <unordered_set>

#include "aleph/memtable.h"
#include "plugin/memtable/key_filter.h"

namespace aleph::internal {

// Thread-safe. Reads and writes never come here, only the start and end of a
// memtable.
class Ledger {
 public:
  // `filter` must stay alive until Close(). Throws std::bad_alloc.
  void Open(const KeyFilter& filter) {
    const std::lock_guard lock(mutex_);
    open_.insert(&filter);
  }

  void Close(const KeyFilter& filter) noexcept {
    const std::lock_guard lock(mutex_);
    open_.erase(&filter);
    Accumulate(filter.Stats(), &closed_);
    closed_.bytes = 0;
  }

  MemTableStats Total() const {
    const std::lock_guard lock(mutex_);
    MemTableStats total = closed_;
    for (const KeyFilter* filter : open_) Accumulate(filter->Stats(), &total);
    return total;
  }

 private:
  static void Accumulate(const MemTableStats& one, MemTableStats* total) {
    total->lookups += one.lookups;
    total->lookups_skipped += one.lookups_skipped;
    total->seeks += one.seeks;
    total->seeks_skipped += one.seeks_skipped;
    total->entries += one.entries;
    total->expansions += one.expansions;
    total->bytes += one.bytes;
  }

  mutable std::mutex mutex_;
  std::unordered_set<const KeyFilter*> open_;
  MemTableStats closed_;
};

}  // namespace aleph::internal

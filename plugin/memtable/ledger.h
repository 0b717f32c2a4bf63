// What a factory remembers of its memtables: their statistics, alive or freed,
// and what each column family has been told in the LOG.

#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <unordered_set>
#include <utility>

#include "aleph/memtable.h"
#include "plugin/memtable/key_filter.h"

namespace aleph::internal {

// Thread-safe. Reads and writes never come here, only the start and end of a
// memtable.
class Ledger {
 public:
  // `filter` must stay alive until Close(). Throws std::bad_alloc.
  void Open(const FamilyId& family, const KeyFilter& filter) {
    const std::lock_guard lock(mutex_);
    families_[family].filters.insert(&filter);
    if (idle_ == family) idle_.reset();
  }

  void Close(const FamilyId& family, const KeyFilter& filter) noexcept {
    const std::lock_guard lock(mutex_);
    auto& filters = families_.find(family)->second.filters;
    filters.erase(&filter);
    if (filters.empty()) SetIdle(family);
    Accumulate(filter.Stats(), &closed_);
    closed_.bytes = 0;
  }

  // A database is being opened. Its logger may get a closed one's address.
  void ForgetClosedFamilies() noexcept {
    const std::lock_guard lock(mutex_);
    SetIdle(std::nullopt);
  }

  // Records that the LOG is to get `notice`, a literal, about a family that has
  // an open memtable. False if that was the last one that it got.
  bool IsNews(const FamilyId& family, const char* notice) noexcept {
    const std::lock_guard lock(mutex_);
    auto& last_notice = families_.find(family)->second.last_notice;
    return std::exchange(last_notice, notice) != notice;
  }

  MemTableStats Total() const {
    const std::lock_guard lock(mutex_);
    MemTableStats total = closed_;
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

  void SetIdle(const std::optional<FamilyId>& family) {
    if (idle_) families_.erase(*idle_);
    idle_ = family;
  }

  mutable std::mutex mutex_;
  std::map<FamilyId, Entry> families_;
  // The last family to be left with no memtable. It keeps its entry, because
  // recovery frees a family's only memtable just before it makes the next.
  std::optional<FamilyId> idle_;
  MemTableStats closed_;
};

}  // namespace aleph::internal

// The memtable's filter: a growing table (core/table/table.h) that many threads
// can insert into and query at once. Nothing throws, readers take no lock, and
// nothing is allocated for the first few keys.
//
// One pocket is split for every Shape::load entries, so memory stays
// proportional to the key count and no insert does much work. shape.h derives
// the false-positive rate.
//
// A writer locks one pocket. A writer that allocates slots or splits a pocket
// also holds growth_mutex_, which it locks before the pocket.
//
// Proof that a key whose Insert() has returned is never missed. Suppose that
// the insert happens before the query, and that the query answers "no".
//
//  1. The reader found its pocket unlocked, at the depth that it expected. A
//     split changes that depth before it unlocks, and publishes the right child
//     only when it is complete, so the hash belonged to this pocket.
//  2. The reader's acquire load of the state word read the insert's own release
//     store or a later one, and each writer since had acquired the lock. So the
//     reader's later loads see the pocket as that unlock left it, or newer.
//  3. Any newer word, in the pocket or in a chunk that the pocket has since
//     returned to the pool, was stored with release by a thread that had locked
//     the pocket, or had taken growth_mutex_ after the pocket was locked. If an
//     acquire load had seen such a word, the reader's second load of the state
//     word would have seen the lock or a higher write count. It saw neither, so
//     the reader scanned one consistent state of the pocket.
//  4. In every consistent state, the pocket that the hash belongs to matches it
//     or is crowded: a split keeps every match, and a writer skips a hash only
//     if it saw a match while holding the lock. If the insert ran out of
//     memory, it set failed_. So the query cannot have answered "no".
//
// A reader that fails one of these checks answers "may match". Its loads are
// safe even while a writer runs: chunks are reused but not freed before the
// destructor, and every chunk id that a pocket has ever held stays valid.

#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <mutex>

#include "core/concurrent/paged_directory.h"
#include "core/concurrent/pocket_lock.h"
#include "core/concurrent/shape.h"
#include "core/concurrent/shared_store.h"
#include "core/table/table.h"

namespace aleph::internal {

using SharedTable = Table<SharedStore, PagedDirectory<SharedStore::Pocket>>;

// Tests replace `Lock` to show that they notice broken synchronisation.
template <typename Lock>
class BasicConcurrentFilter {
 public:
  // `rate` is from Shape::kMinRate to Shape::kMaxRate. Calls to
  // memory->Allocate() never overlap, and only the destructor calls
  // memory->Free().
  BasicConcurrentFilter(double rate, MemorySource* memory)
      : shape_(Shape::For(rate)), table_(shape_.width, memory) {}

  // Prefetches the pocket that Insert() or MayContain() will read for `hash`.
  void Prefetch(uint64_t hash) const {
    Store::Prefetch(*table_.Locate(hash).pocket);
  }

  // Returns whether an entry was added. None is added for a hash that already
  // matches.
  bool Insert(uint64_t hash) {
    if (Failed()) return false;
    Result result = TryInsert(hash, false);
    if (result == Result::kNeedsSlots) {
      const std::lock_guard<std::mutex> guard(growth_mutex_);
      result = TryInsert(hash, true);
      if (result == Result::kNeedsSlots || !Grow()) {
        failed_.store(true, std::memory_order_release);
      }
      bytes_.store(table_.Bytes(), std::memory_order_relaxed);
    }
    return result == Result::kAdded;
  }

  bool MayContain(uint64_t hash) const {
    const Place place = table_.Locate(hash);
    Store::Prefetch(*place.pocket);
    const uint32_t state = Lock::BeginRead(*place.pocket);
    return Matches(place, hash) || !Lock::ReadWasClean(*place.pocket, state) ||
           Store::DepthOf(state) != place.depth ||
           (state & Store::kCrowded) != 0 || Failed();
  }

  // The number of expansions, including one that is in progress.
  int Expansions() const {
    return table_.Depth() + (table_.Expanding() ? 1 : 0);
  }
  // All bytes taken from the MemorySource, including those no longer in use.
  size_t MemoryUsage() const { return bytes_.load(std::memory_order_relaxed); }
  // After an allocation has failed, every hash matches.
  bool Failed() const { return failed_.load(std::memory_order_acquire); }
  // Must not be used while another thread inserts.
  const SharedTable& table() const { return table_; }

 private:
  using Store = SharedStore;
  using Place = SharedTable::Place;

  enum class Result { kAdded, kCovered, kNeedsSlots };

  bool Matches(Place place, uint64_t hash) const {
    return table_.store().Matches(*place.pocket, hash << place.depth);
  }

  // Locks the pocket that `hash` belongs to, retrying if a split intervenes.
  Place LockOwner(uint64_t hash) {
    for (;;) {
      const Place place = table_.Locate(hash);
      if (Store::DepthOf(Lock::Lock(*place.pocket)) == place.depth) {
        return place;
      }
      Lock::Unlock(*place.pocket, false);
    }
  }

  // If `may_grow` is true, the caller must hold growth_mutex_.
  Result TryInsert(uint64_t hash, bool may_grow) {
    const Place place = LockOwner(hash);
    auto& pocket = *place.pocket;
    Result result = Result::kCovered;
    bool wrote = false;
    if (Store::Crowded(pocket) || Matches(place, hash)) {
      // Nothing to add.
    } else if (Store::Size(pocket) == Store::kMaxEntries) {
      Store::MarkCrowded(pocket);
      wrote = true;
    } else if (Store::NeedsSlots(pocket) &&
               !(may_grow && table_.store().ReserveSlots(pocket))) {
      result = Result::kNeedsSlots;
    } else {
      const int length = std::min(
          place.depth + Store::kRunBits + 8 * shape_.width - 1, kMaxPrefixBits);
      table_.store().Insert(pocket, MakePrefix(hash, length) << place.depth);
      result = Result::kAdded;
      wrote = true;
    }
    Lock::Unlock(pocket, wrote);
    return result;
  }

  // Splits one pocket if the table is too full. This runs whenever a pocket
  // claims kChunkSlots more slots, and one split makes room for more entries
  // than that. Requires growth_mutex_. Returns false if memory has run out.
  bool Grow() {
    // There is no entry counter for inserts to contend on. Estimate the entries
    // from the slots claimed, of which each pocket leaves half a chunk unused
    // on average.
    const size_t pockets = PocketCount();
    const size_t claimed = table_.store().ClaimedSlots();
    const size_t entries =
        claimed - std::min(claimed, pockets * Store::kChunkSlots / 2);
    if (static_cast<double>(entries) <=
        shape_.load * static_cast<double>(pockets)) {
      return true;
    }
    const Place parent = LockOwner(table_.NextToSplit());
    const bool split = table_.SplitNext(shape_.width);
    Lock::Unlock(*parent.pocket, split);
    return split;
  }

  // The 2^depth pockets, plus one for each that the current expansion has
  // split.
  size_t PocketCount() const {
    const int depth = table_.Depth();
    return (size_t{1} << depth) + (table_.NextToSplit() >> 1 >> (63 - depth));
  }

  const Shape shape_;
  std::atomic<bool> failed_{false};
  SharedTable table_;
  std::mutex growth_mutex_;
  std::atomic<size_t> bytes_{0};
};

using ConcurrentFilter = BasicConcurrentFilter<PocketLock>;

}  // namespace aleph::internal

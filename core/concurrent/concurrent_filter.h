// The growing table for many threads: the memtable's filter. Nothing throws,
// readers take no lock, and nothing is allocated for the first few keys.
//
// It splits one pocket for every so many entries, so memory follows the key
// count and no insert does much work. shape.h shows how that keeps the rate.
//
// Writers lock one pocket. Whoever needs more slots or splits a pocket holds
// growth_mutex_ as well, and takes it first.
//
// Why a key whose Insert() has returned is never missed. Suppose that the
// insert happens before the query, and that the query answers "no".
//
//  1. The reader found its pocket unlocked, at the depth that it expected. A
//     split changes that depth before it unlocks, and publishes the right
//     child only when it is complete, so this pocket owned the hash.
//  2. That acquire load of the state word read the insert's own release store
//     or a later one, and each writer since had acquired the lock. So the
//     reader's later loads see the pocket as that unlock left it, or newer.
//  3. Any newer word, in the pocket or in a chunk that it has since given up,
//     was stored with release by a thread that had locked the pocket, or had
//     taken growth_mutex_ after it was locked. Had an acquire load seen one,
//     the reader's second load of the state word would have seen the lock or a
//     higher count. It saw neither, so the scan was of one consistent pocket.
//  4. Every consistent pocket that owns the hash matches it or is crowded: a
//     split keeps every match, and a writer skips a hash only on a match that
//     it saw under the lock. If the insert got no memory, it set failed_.
//
// A reader that fails a check answers "may match". Its loads are safe
// meanwhile: chunks are recycled but not freed before the destructor, and every
// id that a pocket has held names one.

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
  // `rate` is within Shape's limits. Calls to memory->Allocate() never overlap.
  // Only the destructor frees.
  BasicConcurrentFilter(double rate, MemorySource* memory)
      : shape_(Shape::For(rate)), table_(shape_.width, memory) {}

  // Starts loading what Insert() or MayContain() will touch.
  void Prefetch(uint64_t hash) const {
    Store::Prefetch(*table_.Locate(hash).pocket);
  }

  // Returns whether it added an entry: a hash that matches needs none.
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

  // Those begun.
  int Expansions() const {
    return table_.Depth() + (table_.Expanding() ? 1 : 0);
  }
  // Everything taken from the memory source, retired storage included.
  size_t MemoryUsage() const { return bytes_.load(std::memory_order_relaxed); }
  // After an allocation has failed, every hash matches.
  bool Failed() const { return failed_.load(std::memory_order_acquire); }
  // Not to be read while another thread inserts.
  const SharedTable& table() const { return table_; }

 private:
  using Store = SharedStore;
  using Place = SharedTable::Place;

  enum class Result { kAdded, kCovered, kNeedsSlots };

  bool Matches(Place place, uint64_t hash) const {
    return table_.store().Matches(*place.pocket, hash << place.depth);
  }

  Place LockOwner(uint64_t hash) {
    for (;;) {
      const Place place = table_.Locate(hash);
      if (Store::DepthOf(Lock::Lock(*place.pocket)) == place.depth) {
        return place;
      }
      Lock::Unlock(*place.pocket, false);
    }
  }

  // `may_grow` requires growth_mutex_.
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

  // Splits a pocket if the table is too full. One is enough, since it makes
  // room for more entries than a claim of slots brings. Requires growth_mutex_.
  // False when memory has run out.
  bool Grow() {
    // Inserts share no counter. Entries are reckoned from the slots claimed, of
    // which a pocket has half a chunk's worth to spare on average.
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

  // Each pocket before the next to split has become two.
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

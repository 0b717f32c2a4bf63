// The library's table: a multiset of hash prefixes of any length, in pockets
// that split and join one at a time. The owner decides when they do.
//
// Read as a number, an encoded hash prefix is the midpoint of the hashes that
// it matches. It belongs to the slot run of that midpoint, and is stored in one
// of four ways:
//
//  - In a slot, if it is at least as long as the slot run's address.
//  - As a void prefix, if it is shorter and so spans several slot runs. Each of
//    those runs gets a zero slot, which matches every hash, so a query still
//    reads only one run. The midpoint is the first hash of one of the runs, so
//    that run's zero slot identifies the prefix, and the slot's counter holds
//    its copies. With 4 address bits, the prefix 10 spans runs 1000 to 1011,
//    and is counted in run 1010.
//  - In the overflow set, if its pocket or slot run is at its cap. Every pocket
//    that it overlaps is marked crowded, and an operation on a crowded pocket
//    searches the overflow set too.
//  - As the pending insert, if it was the last one given to AddDeferred(). The
//    next add stores it, by which time its pocket has been prefetched, so an
//    insert does not stall on memory. Every method takes the pending insert
//    into account.
//
// When a void prefix is removed, its zero slots stay behind, stale, until
// Sweep() reaches them. Until then, a query that meets a zero slot checks that
// a void prefix really covers the hash, so answers are exact.
//
// A method that throws std::bad_alloc leaves the multiset as it was.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/library/flat_directory.h"
#include "core/library/packed_store.h"
#include "core/library/prefix_set.h"

namespace aleph::internal {

// What Add() does if a hash prefix in the table covers the new one.
enum class IfCovered {
  kAdd,    // Adds the new prefix anyway.
  kCount,  // Counts it on the longest covering prefix, unless that is void.
  kDrop,   // Adds nothing.
};

class PrefixTable {
 public:
  using Pocket = PackedPocket;

  PrefixTable();
  PrefixTable(const PrefixTable&) = delete;
  PrefixTable& operator=(const PrefixTable&) = delete;
  ~PrefixTable();

  bool MayContain(uint64_t hash) const {
    return ALEPH_UNLIKELY(pending_.Matches(hash)) || query_(this, hash);
  }

  template <bool kToChange>
  ALEPH_INLINE void Prefetch(uint64_t hash) const {
    const Place place = directory_.Locate(hash);
    place.pocket->Prefetch<kToChange>(hash << place.depth);
  }

  // `known` is a hash prefix with all the bits that the caller has. Adds it,
  // truncated to `length` bits. `rule` applies if an entry covers `known` at
  // its full length. Returns false if the rule dropped it.
  bool Add(uint64_t known, int length, uint64_t copies, IfCovered rule) {
    StorePending();
    return add_(this, known, Shorten(known, length), copies, rule);
  }
  // Like Add() for one copy of a hash, but only makes it the pending insert.
  // `rule` must not be kDrop.
  void AddDeferred(uint64_t hash, int length, IfCovered rule) {
    StorePending();
    pending_ = {hash | 1, MakePrefix(hash, length), rule};
  }
  // Removes one copy of a prefix that is in the table.
  void Remove(uint64_t prefix);

  // The longest prefix in the table that covers `prefix`, or zero.
  uint64_t LongestCover(uint64_t prefix) const;
  // A longer hash prefix in the table that `prefix` covers and that is in the
  // same slot run, or zero.
  uint64_t AnyInside(uint64_t prefix) const;

  // Calls visit(prefix, copies) once for each distinct hash prefix, in
  // ascending order.
  template <typename Visit>
  void ForEachPrefix(const Visit& visit) const {
    uint64_t pending = PendingStoredAs();
    ForEachStored([&](uint64_t prefix, uint64_t copies) {
      if (ALEPH_UNLIKELY(pending != 0 && pending <= prefix)) {
        if (pending == prefix) {
          ++copies;
        } else {
          visit(pending, 1);
        }
        pending = 0;
      }
      visit(prefix, copies);
    });
    if (pending != 0) visit(pending, 1);
  }

  // Splits one pocket into two, whose slots are wide enough for hash prefixes
  // of `length` bits.
  void SplitNext(int length);
  // Joins the two pockets of the last split, with `length` as in SplitNext().
  // May truncate hash prefixes to `longest` bits, which must be long enough
  // that none becomes void.
  void JoinNext(int length, int longest);

  bool HasStaleSlots() const { return !stale_.empty(); }
  // Removes stale zero slots from up to `runs` slot runs.
  void Sweep(size_t runs) noexcept;

  // The number of distinct hash prefixes. It is one too high if the pending
  // insert is a repeat.
  uint64_t entries() const { return entries_ + pending_.Count(); }
  uint64_t copies() const { return copies_ + pending_.Count(); }
  // The exact entries and copies for each length of hash prefix.
  struct Counts {
    LengthCounts entries;
    LengthCounts copies;
  };
  Counts CountByLength() const;

  const FlatDirectory& directory() const { return directory_; }
  size_t Bytes() const;
  // PackedStore::Work(), plus the number of slot runs swept.
  uint64_t Work() const { return store_.Work() + swept_; }

 private:
  using Place = FlatDirectory::Place;
  struct QueryRoutine;
  struct AddRoutine;

  // The location of one slot run. Any change to the table invalidates it.
  struct RunLocation {
    Pocket* pocket;
    int depth;
    size_t number;
    Pocket::Run run;

    int AddressBits() const { return depth + Pocket::kRunBits; }
    bool HasZeroSlot() const {
      return run.size != 0 && pocket->Slot(run.begin) == 0;
    }
  };

  // A slot, and the prefix in it. The prefix is zero if there is no such slot.
  struct Found {
    uint64_t prefix;
    size_t slot;
  };

  struct PendingInsert {
    uint64_t Count() const { return prefix != 0 ? 1 : 0; }
    bool Matches(uint64_t hash) const {
      return prefix != 0 && internal::Matches(prefix, hash);
    }

    uint64_t known = 0;
    uint64_t prefix = 0;  // Zero if no insert is pending.
    IfCovered rule = IfCovered::kAdd;
  };

  struct HashRange {
    uint64_t first;
    uint64_t last;
  };

  template <typename Kernel>
  ALEPH_INLINE static RunLocation LocateRunIn(Place place, uint64_t hash) {
    const uint64_t local = hash << place.depth;
    return {place.pocket, place.depth, Pocket::RunNumber(local),
            place.pocket->RunOf<Kernel>(local)};
  }
  static bool HasRoom(const RunLocation& location) {
    return location.pocket->size < Pocket::kMaxSlots &&
           location.run.size < Pocket::kMaxRunSlots;
  }

  // Like ForEachPrefix(), but leaves out the pending insert.
  template <typename Visit>
  void ForEachStored(const Visit& visit) const {
    auto other = overflow_.copies().begin();
    const auto visit_overflow_to = [&](uint64_t last) {
      for (; other != overflow_.copies().end() && other->first <= last;
           ++other) {
        visit(other->first, other->second);
      }
    };
    std::array<CountedPrefix, PackedStore::kMaxEntries> entries;
    VisitPockets(directory_, [&](uint64_t range, const Pocket& pocket) {
      const size_t count = PackedStore::Read(pocket, range, entries.data());
      for (size_t i = 0; i < count; ++i) {
        visit_overflow_to(entries[i].prefix);
        if (entries[i].copies != 0) visit(entries[i].prefix, entries[i].copies);
      }
    });
    visit_overflow_to(kAllBits);
  }

  void StorePending() {
    if (pending_.prefix == 0) return;
    add_(this, pending_.known, pending_.prefix, 1, pending_.rule);
    pending_.prefix = 0;
  }
  uint64_t PendingStoredAs() const;
  // Like LongestCover(), but leaves out the pending insert.
  uint64_t LongestStoredCover(uint64_t prefix) const;

  [[gnu::noinline]] bool MatchesSlowPath(uint64_t hash) const;
  RunLocation LocateRun(uint64_t hash) const;
  static Found LongestInRun(const RunLocation& location, uint64_t prefix);
  uint64_t LongestVoidCover(uint64_t prefix, int below) const;

  [[gnu::noinline]] bool AddSlowPath(uint64_t known, uint64_t prefix,
                                     uint64_t copies, IfCovered rule,
                                     Pocket::Run run);
  void AddExactly(uint64_t prefix, uint64_t copies);
  void AddSlot(uint64_t prefix, uint64_t copies);
  void AddVoid(uint64_t prefix, uint64_t copies);
  void Widen(uint64_t prefix);
  void RefillFromOverflow(uint64_t range) noexcept;
  void UpdateCounts(uint64_t prefix, int64_t entries, int64_t copies) {
    entries_ += entries;
    copies_ += copies;
    by_length_.entries[Length(prefix)] += entries;
    by_length_.copies[Length(prefix)] += copies;
  }

  bool (*query_)(const PrefixTable*, uint64_t);
  bool (*add_)(PrefixTable*, uint64_t, uint64_t, uint64_t, IfCovered);
  PendingInsert pending_;
  // The ranges of hashes that may have stale zero slots.
  std::vector<HashRange> stale_;
  PackedStore store_;
  FlatDirectory directory_;
  PrefixSet overflow_;
  uint64_t swept_ = 0;
  uint64_t entries_ = 0;
  uint64_t copies_ = 0;
  Counts by_length_{};
};

}  // namespace aleph::internal

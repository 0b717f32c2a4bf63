// A multiset of prefixes of any length, in pockets that split and join one at a
// time. Its owner decides when they do.
//
// Read as a hash, a prefix is the midpoint of the hashes that it matches, and
// it lives in the run of that hash. It is kept in one of four ways:
//
//  - In a slot, if it is at least as long as the run's address.
//  - If it is shorter, it is void and spans several runs. Each has a zero slot,
//    which matches everything, so a query still reads one run. The prefix is
//    the first hash of one of those runs, so that run's zero slot names it, and
//    its copies are that slot's counter. With 4 address bits, the prefix 10
//    spans runs 1000 to 1011, and is counted in run 1010.
//  - In the overflow, if its pocket or run is at the cap. The pockets that it
//    touches are marked crowded, and calls that reach them look there too.
//  - Waiting, if AddSoon() was given it last. Its pocket loads meanwhile, so an
//    insert does not wait for memory. Every method allows for it.
//
// When a void prefix goes, its zero slots are stale until Sweep() reaches them.
// Meanwhile a query looks up the prefix behind one, so answers are exact.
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

// What Add() does with a prefix that one in the table covers.
enum class IfCovered {
  kAdd,    // Adds it as it is.
  kCount,  // Adds its copies to the longest cover, unless that is void.
  kDrop,   // Nothing.
};

class PrefixTable {
 public:
  using Pocket = PackedPocket;

  PrefixTable();
  PrefixTable(const PrefixTable&) = delete;
  PrefixTable& operator=(const PrefixTable&) = delete;
  ~PrefixTable();

  bool MayContain(uint64_t hash) const {
    return ALEPH_UNLIKELY(waiting_.Matches(hash)) || query_(this, hash);
  }

  template <bool kToChange>
  ALEPH_INLINE void Prefetch(uint64_t hash) const {
    const Place place = directory_.Locate(hash);
    place.pocket->Prefetch<kToChange>(hash << place.depth);
  }

  // Adds `known` cut to `length` bits, unless the rule finds a cover of `known`
  // itself. False if it was dropped.
  bool Add(uint64_t known, int length, uint64_t copies, IfCovered rule) {
    AddWaiting();
    return add_(this, known, Shorten(known, length), copies, rule);
  }
  // The same for one copy of a hash, with a rule that drops none.
  void AddSoon(uint64_t hash, int length, IfCovered rule) {
    AddWaiting();
    waiting_ = {hash | 1, MakePrefix(hash, length), rule};
  }
  // Removes one copy of a prefix that is in the table.
  void Remove(uint64_t prefix);

  // The longest prefix in the table that covers `prefix`, or zero.
  uint64_t LongestCover(uint64_t prefix) const;
  // A longer one that `prefix` covers and that shares its run, or zero.
  uint64_t AnyInside(uint64_t prefix) const;

  // Calls visit(prefix, copies) once for each, in ascending order.
  template <typename Visit>
  void ForEachPrefix(const Visit& visit) const {
    uint64_t waiting = WaitingAs();
    ForEachPlaced([&](uint64_t prefix, uint64_t copies) {
      if (ALEPH_UNLIKELY(waiting != 0 && waiting <= prefix)) {
        if (waiting == prefix) {
          ++copies;
        } else {
          visit(waiting, 1);
        }
        waiting = 0;
      }
      visit(prefix, copies);
    });
    if (waiting != 0) visit(waiting, 1);
  }

  // Splits one pocket into two, with slots for new prefixes of `length` bits.
  void SplitNext(int length);
  // Undoes the last split. It may cut prefixes to `longest` bits, which must
  // not make them void.
  void JoinNext(int length, int longest);

  bool HasStaleSlots() const { return !stale_.empty(); }
  // Clears the stale slots of this many runs.
  void Sweep(size_t runs) noexcept;

  // Distinct prefixes, which is one too many if the waiting one is a repeat.
  uint64_t entries() const { return entries_ + waiting_.Count(); }
  uint64_t copies() const { return copies_ + waiting_.Count(); }
  // Both for each length, and exact.
  struct Counts {
    LengthCounts entries;
    LengthCounts copies;
  };
  Counts CountByLength() const;

  const FlatDirectory& directory() const { return directory_; }
  size_t Bytes() const;
  // Slots moved or written, and runs swept, so far.
  uint64_t Work() const { return store_.Work() + swept_; }

 private:
  using Place = FlatDirectory::Place;
  struct QueryRoutine;
  struct AddRoutine;

  // A run, as found for one hash or prefix. Any change to the table outdates
  // it.
  struct Spot {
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

  struct Waiting {
    uint64_t Count() const { return prefix != 0 ? 1 : 0; }
    bool Matches(uint64_t hash) const {
      return prefix != 0 && internal::Matches(prefix, hash);
    }

    uint64_t known = 0;
    uint64_t prefix = 0;  // Zero if none waits.
    IfCovered rule = IfCovered::kAdd;
  };

  struct HashRange {
    uint64_t first;
    uint64_t last;
  };

  template <typename Kernel>
  ALEPH_INLINE static Spot SpotIn(Place place, uint64_t hash) {
    const uint64_t local = hash << place.depth;
    return {place.pocket, place.depth, Pocket::RunNumber(local),
            place.pocket->RunOf<Kernel>(local)};
  }
  static bool HasRoom(const Spot& spot) {
    return spot.pocket->size < Pocket::kMaxSlots &&
           spot.run.size < Pocket::kMaxRunSlots;
  }

  template <typename Visit>
  void ForEachPlaced(const Visit& visit) const {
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

  void AddWaiting() {
    if (waiting_.prefix == 0) return;
    add_(this, waiting_.known, waiting_.prefix, 1, waiting_.rule);
    waiting_.prefix = 0;
  }
  uint64_t WaitingAs() const;
  uint64_t LongestPlacedCover(uint64_t prefix) const;

  [[gnu::noinline]] bool MatchesCarefully(uint64_t hash) const;
  Spot SpotOf(uint64_t hash) const;
  static Found LongestInRun(const Spot& spot, uint64_t prefix);
  uint64_t LongestVoidCover(uint64_t prefix, int below) const;

  [[gnu::noinline]] bool AddCarefully(uint64_t known, uint64_t prefix,
                                      uint64_t copies, IfCovered rule,
                                      Pocket::Run run);
  void AddExactly(uint64_t prefix, uint64_t copies);
  void AddSlot(uint64_t prefix, uint64_t copies);
  void AddVoid(uint64_t prefix, uint64_t copies);
  void Widen(uint64_t prefix);
  void Readmit(uint64_t range) noexcept;
  void Tally(uint64_t prefix, int64_t entries, int64_t copies) {
    entries_ += entries;
    copies_ += copies;
    by_length_.entries[Length(prefix)] += entries;
    by_length_.copies[Length(prefix)] += copies;
  }

  bool (*query_)(const PrefixTable*, uint64_t);
  bool (*add_)(PrefixTable*, uint64_t, uint64_t, uint64_t, IfCovered);
  Waiting waiting_;
  // Where zero slots may have outlived their use.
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

// PrefixTable: queries, adding and removing.

#include "core/library/prefix_table.h"

#include <algorithm>
#include <new>

#include "core/kernels/dispatch.h"

namespace aleph::internal {

struct PrefixTable::QueryRoutine {
  template <typename Kernel>
  ALEPH_INLINE static bool Run(const PrefixTable* table, uint64_t hash) {
    const Place place = table->directory_.Locate(hash);
    const Pocket& pocket = *place.pocket;
    const uint64_t local = hash << place.depth;
    if (ALEPH_UNLIKELY(pocket.crowded != 0 || table->HasStaleSlots())) {
      return table->MatchesCarefully(hash);
    }
    pocket.Prefetch<false>(local);
    return pocket.Matches<Kernel>(pocket.RunOf<Kernel>(local), local);
  }
};

// The common case: a prefix that is new to its run, and fits a slot.
struct PrefixTable::AddRoutine {
  template <typename Kernel>
  ALEPH_INLINE static bool Run(PrefixTable* table, uint64_t known,
                               uint64_t prefix, uint64_t copies,
                               IfCovered rule) {
    const Place place = table->directory_.Locate(known);
    Pocket& pocket = *place.pocket;
    const Spot spot = SpotIn<Kernel>(place, known);
    const unsigned slot_bits = Length(prefix) - spot.AddressBits();
    if (ALEPH_UNLIKELY(
            copies != 1 || slot_bits >= pocket.width || pocket.crowded != 0 ||
            !HasRoom(spot) ||
            pocket.Matches<Kernel>(spot.run, known << place.depth))) {
      return table->AddCarefully(known, prefix, copies, rule, spot.run);
    }
    const uint64_t local = prefix << place.depth;
    table->store_.Insert(pocket, pocket.LowerBound<Kernel>(spot.run, local),
                         local);
    table->Tally(prefix, 1, 1);
    return true;
  }
};

PrefixTable::PrefixTable()
    : query_(Dispatch<QueryRoutine>()),
      add_(Dispatch<AddRoutine>()),
      directory_(store_.Make(nullptr, 0, 0, 0)) {}

PrefixTable::~PrefixTable() {
  VisitPockets(directory_, [&](uint64_t /*range*/, const Pocket& pocket) {
    store_.Free(pocket);
  });
}

size_t PrefixTable::Bytes() const {
  return sizeof(*this) + directory_.Bytes() + store_.Bytes() +
         overflow_.Bytes() + stale_.capacity() * sizeof(HashRange);
}

bool PrefixTable::MatchesCarefully(uint64_t hash) const {
  return LongestCover(MakePrefix(hash, kMaxPrefixBits)) != 0;
}

PrefixTable::Spot PrefixTable::SpotOf(uint64_t hash) const {
  return SpotIn<PortableKernel>(directory_.Locate(hash), hash);
}

// The longest cover of `prefix` among the slots of its run, the zero one aside.
PrefixTable::Found PrefixTable::LongestInRun(const Spot& spot,
                                             uint64_t prefix) {
  const uint64_t address = prefix & HighBits(spot.AddressBits());
  Found best = {0, 0};
  for (size_t slot = spot.run.begin; slot < spot.run.begin + spot.run.size;
       ++slot) {
    const uint64_t value = spot.pocket->Slot(slot);
    const uint64_t entry = address | value >> spot.AddressBits();
    if (value != 0 && Covers(entry, prefix) &&
        Longer(entry, best.prefix) == entry) {
      best = {entry, slot};
    }
  }
  return best;
}

// The prefix that the waiting copy will be counted on, or zero.
uint64_t PrefixTable::WaitingAs() const {
  if (waiting_.prefix == 0 || waiting_.rule == IfCovered::kAdd) {
    return waiting_.prefix;
  }
  const uint64_t cover = LongestPlacedCover(waiting_.known);
  const bool counts =
      cover != 0 && Length(cover) >= SpotOf(waiting_.known).AddressBits();
  return counts ? cover : waiting_.prefix;
}

PrefixTable::Counts PrefixTable::CountByLength() const {
  Counts counts = by_length_;
  if (const uint64_t prefix = WaitingAs()) {
    counts.entries[Length(prefix)] +=
        LongestPlacedCover(prefix) != prefix ? 1 : 0;
    ++counts.copies[Length(prefix)];
  }
  return counts;
}

uint64_t PrefixTable::LongestCover(uint64_t prefix) const {
  const uint64_t cover = LongestPlacedCover(prefix);
  return waiting_.prefix != 0 && Covers(waiting_.prefix, prefix)
             ? Longer(cover, waiting_.prefix)
             : cover;
}

uint64_t PrefixTable::LongestPlacedCover(uint64_t prefix) const {
  const Spot spot = SpotOf(prefix);
  uint64_t cover = LongestInRun(spot, prefix).prefix;
  if (cover == 0 && spot.HasZeroSlot()) {
    cover = LongestVoidCover(prefix, spot.AddressBits());
  }
  return spot.pocket->crowded != 0
             ? Longer(cover, overflow_.LongestCover(prefix))
             : cover;
}

uint64_t PrefixTable::AnyInside(uint64_t prefix) const {
  const Spot spot = SpotOf(prefix);
  const uint64_t address = prefix & HighBits(spot.AddressBits());
  for (size_t slot = spot.run.begin; slot < spot.run.begin + spot.run.size;
       ++slot) {
    const uint64_t value = spot.pocket->Slot(slot);
    const uint64_t entry = address | value >> spot.AddressBits();
    if (value != 0 && entry != prefix && Covers(prefix, entry)) return entry;
  }
  return 0;
}

// `run` is that of `known`, and `prefix` is what would be kept of it.
bool PrefixTable::AddCarefully(uint64_t known, uint64_t prefix, uint64_t copies,
                               IfCovered rule, Pocket::Run run) {
  if (rule != IfCovered::kAdd) {
    const auto [pocket, depth] = directory_.Locate(known);
    const Spot spot = {pocket, depth, Pocket::RunNumber(known << depth), run};
    const Found found = LongestInRun(spot, known);
    const bool complete =
        spot.pocket->crowded == 0 && (found.prefix != 0 || !spot.HasZeroSlot());
    const uint64_t cover = complete ? found.prefix : LongestPlacedCover(known);
    if (cover != 0 && rule == IfCovered::kDrop) return false;
    if (cover != 0 && cover == found.prefix) {
      store_.AddToCounter(*spot.pocket, spot.number, found.slot,
                          static_cast<int64_t>(copies));
      Tally(cover, 0, static_cast<int64_t>(copies));
      return true;
    }
    if (cover != 0 && Length(cover) >= spot.AddressBits()) prefix = cover;
  }
  AddExactly(prefix, copies);
  return true;
}

void PrefixTable::AddExactly(uint64_t prefix, uint64_t copies) {
  const Spot spot = SpotOf(prefix);
  const Found found = LongestInRun(spot, prefix);
  const bool overflowed = spot.pocket->crowded != 0 && overflow_.Has(prefix);
  const auto added = static_cast<int64_t>(copies);
  if (prefix == found.prefix) {
    store_.AddToCounter(*spot.pocket, spot.number, found.slot, added);
    Tally(prefix, 0, added);
  } else if (!overflowed && Length(prefix) < spot.AddressBits()) {
    AddVoid(prefix, copies);
  } else if (!overflowed && HasRoom(spot)) {
    AddSlot(prefix, copies);
    Tally(prefix, 1, added);
  } else {
    Tally(prefix, overflow_.Add(prefix, copies) ? 1 : 0, added);
    spot.pocket->crowded = 1;
  }
}

// For a prefix that is not void, has no slot, and has room for one.
void PrefixTable::AddSlot(uint64_t prefix, uint64_t copies) {
  Widen(prefix);
  const Spot spot = SpotOf(prefix);
  Pocket& pocket = *spot.pocket;
  const uint64_t local = prefix << spot.depth;
  const size_t slot = store_.Insert(
      pocket, pocket.LowerBound<PortableKernel>(spot.run, local), local);
  if (copies == 1) return;
  try {
    store_.AddToCounter(pocket, spot.number, slot,
                        static_cast<int64_t>(copies - 1));
  } catch (const std::bad_alloc&) {
    store_.Erase(pocket, spot.number, slot);
    throw;
  }
}

void PrefixTable::Remove(uint64_t prefix) {
  if (prefix == waiting_.prefix) {
    waiting_ = {};
    return;
  }
  const Spot spot = SpotOf(prefix);
  Pocket& pocket = *spot.pocket;
  const bool is_void = Length(prefix) < spot.AddressBits();
  if (is_void) stale_.push_back({FirstHash(prefix), LastHash(prefix)});

  bool gone = false;
  if (pocket.crowded != 0 && overflow_.Has(prefix)) {
    gone = overflow_.Remove(prefix, 1) == 0;
    pocket.crowded = overflow_.Touches(MakePrefix(prefix, spot.depth)) ? 1 : 0;
  } else if (is_void) {
    gone = store_.AddToCounter(pocket, spot.number, spot.run.begin, -1) == 0;
  } else {
    const size_t slot = LongestInRun(spot, prefix).slot;
    gone = PackedStore::Counter(pocket, spot.number, slot) == 0;
    if (gone) {
      store_.Erase(pocket, spot.number, slot);
    } else {
      store_.AddToCounter(pocket, spot.number, slot, -1);
    }
  }
  if (is_void && !gone) stale_.pop_back();
  Tally(prefix, gone ? -1 : 0, -1);
}

}  // namespace aleph::internal

// The methods of PrefixTable that query, add and remove. resizing.cc and
// void_prefixes.cc have the rest.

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
      return table->MatchesSlowPath(hash);
    }
    pocket.Prefetch<false>(local);
    return pocket.Matches<Kernel>(pocket.RunOf<Kernel>(local), local);
  }
};

// The fast path of Add(): one copy of a hash prefix that fits in a slot and
// that nothing in its slot run matches.
struct PrefixTable::AddRoutine {
  template <typename Kernel>
  ALEPH_INLINE static bool Run(PrefixTable* table, uint64_t known,
                               uint64_t prefix, uint64_t copies,
                               IfCovered rule) {
    const Place place = table->directory_.Locate(known);
    Pocket& pocket = *place.pocket;
    const RunLocation location = LocateRunIn<Kernel>(place, known);
    const unsigned slot_bits = Length(prefix) - location.AddressBits();
    if (ALEPH_UNLIKELY(
            copies != 1 || slot_bits >= pocket.width || pocket.crowded != 0 ||
            !HasRoom(location) ||
            pocket.Matches<Kernel>(location.run, known << place.depth))) {
      return table->AddSlowPath(known, prefix, copies, rule, location.run);
    }
    const uint64_t local = prefix << place.depth;
    table->store_.Insert(pocket, pocket.LowerBound<Kernel>(location.run, local),
                         local);
    table->UpdateCounts(prefix, 1, 1);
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

bool PrefixTable::MatchesSlowPath(uint64_t hash) const {
  return LongestCover(MakePrefix(hash, kMaxPrefixBits)) != 0;
}

PrefixTable::RunLocation PrefixTable::LocateRun(uint64_t hash) const {
  return LocateRunIn<PortableKernel>(directory_.Locate(hash), hash);
}

// The longest hash prefix in the slot run that covers `prefix`, ignoring the
// zero slot.
PrefixTable::Found PrefixTable::LongestInRun(const RunLocation& location,
                                             uint64_t prefix) {
  const uint64_t address = prefix & HighBits(location.AddressBits());
  Found best = {0, 0};
  for (size_t slot = location.run.begin;
       slot < location.run.begin + location.run.size; ++slot) {
    const uint64_t value = location.pocket->Slot(slot);
    const uint64_t entry = address | value >> location.AddressBits();
    if (value != 0 && Covers(entry, prefix) &&
        Longer(entry, best.prefix) == entry) {
      best = {entry, slot};
    }
  }
  return best;
}

// The hash prefix that the pending insert will be stored as or counted on, or
// zero if none is pending.
uint64_t PrefixTable::PendingStoredAs() const {
  if (pending_.prefix == 0 || pending_.rule == IfCovered::kAdd) {
    return pending_.prefix;
  }
  const uint64_t cover = LongestStoredCover(pending_.known);
  const bool counts =
      cover != 0 && Length(cover) >= LocateRun(pending_.known).AddressBits();
  return counts ? cover : pending_.prefix;
}

PrefixTable::Counts PrefixTable::CountByLength() const {
  Counts counts = by_length_;
  if (const uint64_t prefix = PendingStoredAs()) {
    counts.entries[Length(prefix)] +=
        LongestStoredCover(prefix) != prefix ? 1 : 0;
    ++counts.copies[Length(prefix)];
  }
  return counts;
}

uint64_t PrefixTable::LongestCover(uint64_t prefix) const {
  const uint64_t cover = LongestStoredCover(prefix);
  return pending_.prefix != 0 && Covers(pending_.prefix, prefix)
             ? Longer(cover, pending_.prefix)
             : cover;
}

uint64_t PrefixTable::LongestStoredCover(uint64_t prefix) const {
  const RunLocation location = LocateRun(prefix);
  uint64_t cover = LongestInRun(location, prefix).prefix;
  if (cover == 0 && location.HasZeroSlot()) {
    cover = LongestVoidCover(prefix, location.AddressBits());
  }
  return location.pocket->crowded != 0
             ? Longer(cover, overflow_.LongestCover(prefix))
             : cover;
}

uint64_t PrefixTable::AnyInside(uint64_t prefix) const {
  const RunLocation location = LocateRun(prefix);
  const uint64_t address = prefix & HighBits(location.AddressBits());
  for (size_t slot = location.run.begin;
       slot < location.run.begin + location.run.size; ++slot) {
    const uint64_t value = location.pocket->Slot(slot);
    const uint64_t entry = address | value >> location.AddressBits();
    if (value != 0 && entry != prefix && Covers(prefix, entry)) return entry;
  }
  return 0;
}

// Handles every case that AddRoutine does not. `run` is the slot run of
// `known`, and `prefix` is `known` truncated to the length to be stored.
bool PrefixTable::AddSlowPath(uint64_t known, uint64_t prefix, uint64_t copies,
                              IfCovered rule, Pocket::Run run) {
  if (rule != IfCovered::kAdd) {
    const auto [pocket, depth] = directory_.Locate(known);
    const RunLocation location = {pocket, depth,
                                  Pocket::RunNumber(known << depth), run};
    const Found found = LongestInRun(location, known);
    const bool complete = location.pocket->crowded == 0 &&
                          (found.prefix != 0 || !location.HasZeroSlot());
    const uint64_t cover = complete ? found.prefix : LongestStoredCover(known);
    if (cover != 0 && rule == IfCovered::kDrop) return false;
    if (cover != 0 && cover == found.prefix) {
      store_.AddToCounter(*location.pocket, location.number, found.slot,
                          static_cast<int64_t>(copies));
      UpdateCounts(cover, 0, static_cast<int64_t>(copies));
      return true;
    }
    if (cover != 0 && Length(cover) >= location.AddressBits()) prefix = cover;
  }
  AddExactly(prefix, copies);
  return true;
}

// Adds `prefix` itself, whether or not another entry covers it.
void PrefixTable::AddExactly(uint64_t prefix, uint64_t copies) {
  const RunLocation location = LocateRun(prefix);
  const Found found = LongestInRun(location, prefix);
  const bool overflowed =
      location.pocket->crowded != 0 && overflow_.Has(prefix);
  const auto added = static_cast<int64_t>(copies);
  if (prefix == found.prefix) {
    store_.AddToCounter(*location.pocket, location.number, found.slot, added);
    UpdateCounts(prefix, 0, added);
  } else if (!overflowed && Length(prefix) < location.AddressBits()) {
    AddVoid(prefix, copies);
  } else if (!overflowed && HasRoom(location)) {
    AddSlot(prefix, copies);
    UpdateCounts(prefix, 1, added);
  } else {
    UpdateCounts(prefix, overflow_.Add(prefix, copies) ? 1 : 0, added);
    location.pocket->crowded = 1;
  }
}

// Requires that `prefix` is not void and has no slot yet, and that its pocket
// and slot run are under their caps.
void PrefixTable::AddSlot(uint64_t prefix, uint64_t copies) {
  Widen(prefix);
  const RunLocation location = LocateRun(prefix);
  Pocket& pocket = *location.pocket;
  const uint64_t local = prefix << location.depth;
  const size_t slot = store_.Insert(
      pocket, pocket.LowerBound<PortableKernel>(location.run, local), local);
  if (copies == 1) return;
  try {
    store_.AddToCounter(pocket, location.number, slot,
                        static_cast<int64_t>(copies - 1));
  } catch (const std::bad_alloc&) {
    store_.Erase(pocket, location.number, slot);
    throw;
  }
}

void PrefixTable::Remove(uint64_t prefix) {
  if (prefix == pending_.prefix) {
    pending_ = {};
    return;
  }
  const RunLocation location = LocateRun(prefix);
  Pocket& pocket = *location.pocket;
  const bool is_void = Length(prefix) < location.AddressBits();
  if (is_void) stale_.push_back({FirstHash(prefix), LastHash(prefix)});

  bool gone = false;
  if (pocket.crowded != 0 && overflow_.Has(prefix)) {
    gone = overflow_.Remove(prefix, 1) == 0;
    pocket.crowded =
        overflow_.Touches(MakePrefix(prefix, location.depth)) ? 1 : 0;
  } else if (is_void) {
    gone = store_.AddToCounter(pocket, location.number, location.run.begin,
                               -1) == 0;
  } else {
    const size_t slot = LongestInRun(location, prefix).slot;
    gone = PackedStore::Counter(pocket, location.number, slot) == 0;
    if (gone) {
      store_.Erase(pocket, location.number, slot);
    } else {
      store_.AddToCounter(pocket, location.number, slot, -1);
    }
  }
  if (is_void && !gone) stale_.pop_back();
  UpdateCounts(prefix, gone ? -1 : 0, -1);
}

}  // namespace aleph::internal

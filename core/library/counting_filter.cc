// The methods of CountingFilter that handle single keys and resizing.
// merging.cc has the rest.

#include "core/library/counting_filter.h"

#include <algorithm>
#include <cmath>
#include <new>
#include <stdexcept>
#include <string>

namespace aleph::internal {
namespace {

// How many slot runs each insert or delete sweeps for stale zero slots. A new
// key's hash prefix spans at most this many.
constexpr size_t kSweptRuns = 16;
// The table halves when that would leave it under three quarters full, so that
// many calls pass before it has to resize again.
constexpr double kHalveBelow = 0.75 / 2;
// Pockets start to split when the table is this full, a little before the
// generation ends, so that their slots are ready for the next generation's
// longer hash prefixes. A full pocket has at least 640 keys, so the last 1/256
// of the capacity allows more than two inserts for each split.
constexpr double kSplitAbove = 1 - 1.0 / 256;

}  // namespace

CountingFilter::CountingFilter(double rate, uint64_t expected_keys)
    : CountingFilter(Schedule::ForRate(rate, expected_keys), 0) {}

CountingFilter::CountingFilter(const RegimeOptions& options)
    : CountingFilter(Schedule(options), 0) {}

// A key that is inserted again after an expansion would get a longer hash
// prefix than it got the first time. With a target, the repeat is counted on
// the old prefix instead. A regime specifies the length of every new
// fingerprint, so there the longer prefix is added.
CountingFilter::CountingFilter(const Schedule& schedule, int generation)
    : table_(std::make_unique<PrefixTable>()),
      schedule_(schedule),
      repeat_rule_(schedule.HasTarget() ? IfCovered::kCount : IfCovered::kAdd) {
  SetGeneration(generation);
  FinishUpkeep();
}

void CountingFilter::RefuseMoreKeys() {
  throw std::length_error("aleph: a filter holds at most 2^62 keys");
}

void CountingFilter::InsertPrefetched(uint64_t hash) {
  RequireRoomFor(1);
  PrepareToAdd();
  table_->AddDeferred(hash, prefix_bits_, repeat_rule_);
  used_ += 1;  // A new prefix is never shorter than a slot's address.
}

void CountingFilter::Insert(uint64_t hash) {
  table_->Prefetch<true>(hash);
  InsertPrefetched(hash);
}

void CountingFilter::Insert(const uint64_t* hashes, size_t count) {
  constexpr size_t kAhead = 2;
  for (size_t i = 0; i < count + kAhead; ++i) {
    if (i < count) table_->Prefetch<true>(hashes[i]);
    if (i >= kAhead) InsertPrefetched(hashes[i - kAhead]);
  }
}

bool CountingFilter::InsertIfAbsent(uint64_t hash) {
  table_->Prefetch<true>(hash);
  if (Count() >= kMaxCount && !MayContain(hash)) RefuseMoreKeys();
  deduplicated_ = true;
  PrepareToAdd();
  return Add(MakePrefix(hash, kMaxPrefixBits), prefix_bits_, 1,
             IfCovered::kDrop);
}

void CountingFilter::MayContain(const uint64_t* hashes, size_t count,
                                bool* results) const {
  for (size_t i = 0; i < count; ++i) table_->Prefetch<false>(hashes[i]);
  for (size_t i = 0; i < count; ++i) results[i] = MayContain(hashes[i]);
}

bool CountingFilter::Remove(uint64_t hash) {
  const uint64_t prefix = PrefixToChange(hash, "Remove");
  if (prefix == 0) return false;
  RemovePrefix(prefix);
  // Finish one halving before starting the next. Otherwise new hash prefixes
  // could become much shorter than the table's addresses, and each would span
  // many slot runs.
  if (SlotsTaken() < kHalveBelow * capacity_ && generation_ > 0 &&
      ResizeDone()) {
    SetGeneration(generation_ - 1);
  }
  try {
    DoUpkeepStep();
  } catch (const std::bad_alloc&) {
    // The key has been removed, so do not report a failure. A later call will
    // resize the table.
  }
  return true;
}

bool CountingFilter::Rejuvenate(uint64_t hash) {
  if (!deduplicated_) PrepareToAdd();
  const uint64_t prefix = PrefixToChange(hash, "Rejuvenate");
  if (prefix == 0) return false;
  if (Length(prefix) < prefix_bits_) {
    // Add before removing, so that the key still matches if the allocation
    // fails.
    Add(MakePrefix(hash, kMaxPrefixBits), prefix_bits_, 1, IfCovered::kAdd);
    RemovePrefix(prefix);
  }
  return true;
}

void CountingFilter::Expand() {
  SetGeneration(generation_ + 1);
  FinishUpkeep();
}

void CountingFilter::Shrink() {
  const int smallest =
      schedule_.GenerationFor(SlotsWanted(Count(), table_->entries()));
  SetGeneration(generation_);
  for (FinishUpkeep(); generation_ > smallest; FinishUpkeep()) {
    SetGeneration(generation_ - 1);
  }
}

// The longest stored hash prefix that matches `hash`, or zero if none does.
// Throws, naming `method`, if this filter does not allow deletes.
uint64_t CountingFilter::PrefixToChange(uint64_t hash,
                                        const char* method) const {
  if (deduplicated_) {
    throw std::logic_error(
        std::string("aleph: ") + method +
        "() could lose another key, since InsertIfAbsent() or Union() has let "
        "this filter's keys share fingerprints");
  }
  table_->Prefetch<true>(hash);
  return table_->LongestCover(MakePrefix(hash, kMaxPrefixBits));
}

bool CountingFilter::Add(uint64_t known, int length, uint64_t copies,
                         IfCovered rule) {
  if (!table_->Add(known, length, copies, rule)) return false;
  if (!schedule_.HasTarget()) {
    used_ += static_cast<double>(copies) *
             SlotsSpanned(std::min(Length(known), length));
  }
  return true;
}

void CountingFilter::RemovePrefix(uint64_t prefix) {
  table_->Remove(prefix);
  if (table_->HasStaleSlots()) adds_until_upkeep_ = 0;
  if (!schedule_.HasTarget()) used_ -= SlotsSpanned(Length(prefix));
}

// With a target, a hash prefix is never added inside the range of a shorter
// one, unless that one is void. So the rates of the prefixes simply add up. In
// a regime, prefixes of one length are disjoint, and those of different lengths
// overlap at random.
double CountingFilter::ExpectedRate() const {
  const LengthCounts counts = table_->CountByLength().entries;
  double rate = 0;
  for (int length = 0; length <= kMaxPrefixBits; ++length) {
    const auto entries = static_cast<double>(counts[length]);
    rate +=
        std::ldexp(entries, -length) * (schedule_.HasTarget() ? 1 : 1 - rate);
  }
  return std::min(rate, 1.0);
}

FilterStats CountingFilter::Stats() const {
  const auto whole = [](double slots) {
    return static_cast<uint64_t>(std::min(slots, 0x1p63));
  };
  const int address_bits = schedule_.AddressBits(generation_);
  return {generation_, uint64_t{1} << address_bits,
          whole(UsedSlots(kMaxPrefixBits)), whole(UsedSlots(address_bits)),
          prefix_bits_ - address_bits};
}

// The slots that a hash prefix of `length` bits takes in a textbook Aleph
// Filter: 1, doubled for each bit that it is shorter than a slot's address.
double CountingFilter::SlotsSpanned(int length) const {
  return static_cast<double>(
      int64_t{1} << std::max(schedule_.AddressBits(generation_) - length, 0));
}

// The textbook slots taken by hash prefixes of up to `longest` bits. In a
// regime, each copy of a key takes slots of its own, as in the published
// design. The result is a double because it can exceed 2^64.
double CountingFilter::UsedSlots(int longest) const {
  const PrefixTable::Counts both = table_->CountByLength();
  const LengthCounts& counts =
      schedule_.HasTarget() ? both.entries : both.copies;
  double slots = 0;
  for (int length = 0; length <= longest; ++length) {
    slots += static_cast<double>(counts[length]) * SlotsSpanned(length);
  }
  return slots;
}

void CountingFilter::SetGeneration(int generation) {
  if (schedule_.AddressBits(generation) > Schedule::kMaxAddressBits) {
    throw std::length_error("aleph: a filter has at most 2^46 slots");
  }
  adds_until_upkeep_ = 0;
  generation_ = generation;
  prefix_bits_ = schedule_.PrefixBits(generation);
  depth_ = schedule_.Depth(generation);
  split_bits_ = prefix_bits_;
  capacity_ = schedule_.Capacity(generation);
  used_ = UsedSlots(kMaxPrefixBits);
}

// Called before each key is added. Starts the next generation when the table is
// full, and does one step of any resizing or sweeping that is due.
void CountingFilter::PrepareToAdd() {
  if (!ALEPH_UNLIKELY(adds_until_upkeep_ == 0)) {
    --adds_until_upkeep_;
    return;
  }
  if (SlotsTaken() + 1 > capacity_) SetGeneration(generation_ + 1);
  if (SlotsTaken() > kSplitAbove * capacity_) {
    depth_ = schedule_.Depth(generation_ + 1);
    split_bits_ = schedule_.PrefixBits(generation_ + 1);
  }
  skip_resize_ = !skip_resize_;
  if (skip_resize_) {
    table_->Sweep(kSweptRuns);
  } else {
    DoUpkeepStep();
  }
  // If no work is left, skip these checks until the table could next need to
  // split. Each added key takes at most two slots: see SlotsWanted().
  if (ResizeDone() && !table_->HasStaleSlots()) {
    adds_until_upkeep_ = static_cast<uint64_t>(
        std::max(kSplitAbove * capacity_ - 1 - SlotsTaken(), 0.0) / 2);
  }
}

// Sweeps a few slot runs, and splits or joins at most one pocket.
void CountingFilter::DoUpkeepStep() {
  table_->Sweep(kSweptRuns);
  if (table_->directory().Depth() < depth_) {
    table_->SplitNext(split_bits_);
  } else if (!ResizeDone()) {
    table_->JoinNext(prefix_bits_, LongestKept());
  }
}

void CountingFilter::FinishUpkeep() {
  table_->Sweep(SIZE_MAX);
  while (!ResizeDone()) DoUpkeepStep();
}

}  // namespace aleph::internal

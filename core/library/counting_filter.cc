// CountingFilter: one key at a time, and resizing.

#include "core/library/counting_filter.h"

#include <algorithm>
#include <cmath>
#include <new>
#include <stdexcept>
#include <string>

namespace aleph::internal {
namespace {

// The runs that each insert or delete sweeps: the most that a new key spans.
constexpr size_t kSweptRuns = 16;
// A table halves when that leaves it three quarters full, so that many calls
// pass before it resizes again.
constexpr double kHalveBelow = 0.75 / 2;
// Pockets begin to split a little before the generation ends, so that they are
// ready for its longer prefixes. A full pocket has 640 keys or more, so this
// leaves over two calls for each split.
constexpr double kSplitAbove = 1 - 1.0 / 256;

}  // namespace

CountingFilter::CountingFilter(double rate, uint64_t expected_keys)
    : CountingFilter(Schedule::ForRate(rate, expected_keys), 0) {}

CountingFilter::CountingFilter(const RegimeOptions& options)
    : CountingFilter(Schedule(options), 0) {}

// A key that comes again after an expansion has a longer prefix than it had.
// With a target, it is counted on the old one. A regime promises the new
// length.
CountingFilter::CountingFilter(const Schedule& schedule, int generation)
    : table_(std::make_unique<PrefixTable>()),
      schedule_(schedule),
      repeat_rule_(schedule.HasTarget() ? IfCovered::kCount : IfCovered::kAdd) {
  SetGeneration(generation);
  Settle();
}

void CountingFilter::InsertPrefetched(uint64_t hash) {
  PrepareToAdd();
  table_->AddSoon(hash, prefix_bits_, repeat_rule_);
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
  // One halving at a time: new prefixes must stay about as long as an address.
  if (SlotsTaken() < kHalveBelow * capacity_ && generation_ > 0 && Settled()) {
    SetGeneration(generation_ - 1);
  }
  try {
    Advance();
  } catch (const std::bad_alloc&) {
    // The key is gone all the same, and a later call resizes the table.
  }
  return true;
}

bool CountingFilter::Rejuvenate(uint64_t hash) {
  if (!deduplicated_) PrepareToAdd();
  const uint64_t prefix = PrefixToChange(hash, "Rejuvenate");
  if (prefix == 0) return false;
  if (Length(prefix) < prefix_bits_) {
    // In this order, a failed allocation leaves the key covered.
    Add(MakePrefix(hash, kMaxPrefixBits), prefix_bits_, 1, IfCovered::kAdd);
    RemovePrefix(prefix);
  }
  return true;
}

void CountingFilter::Expand() {
  SetGeneration(generation_ + 1);
  Settle();
}

void CountingFilter::Shrink() {
  const int smallest =
      schedule_.GenerationFor(SlotsWanted(Count(), table_->entries()));
  SetGeneration(generation_);
  for (Settle(); generation_ > smallest; Settle()) {
    SetGeneration(generation_ - 1);
  }
}

// The longest prefix that matches, or zero.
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
    used_ +=
        static_cast<double>(copies) * Span(std::min(Length(known), length));
  }
  return true;
}

void CountingFilter::RemovePrefix(uint64_t prefix) {
  table_->Remove(prefix);
  if (table_->HasStaleSlots()) calm_adds_ = 0;
  if (!schedule_.HasTarget()) used_ -= Span(Length(prefix));
}

// With a target, no prefix is added under a shorter one that is not void, so
// their rates add up. In a regime, those of one length are disjoint, and those
// of different lengths overlap by chance.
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

// The slots that the papers give to a prefix of `length`.
double CountingFilter::Span(int length) const {
  return static_cast<double>(
      int64_t{1} << std::max(schedule_.AddressBits(generation_) - length, 0));
}

// The slots of prefixes of up to `longest` bits. In a regime, each copy has its
// own, as in the papers. A double, because the sum can pass 2^64.
double CountingFilter::UsedSlots(int longest) const {
  const PrefixTable::Counts both = table_->CountByLength();
  const LengthCounts& counts =
      schedule_.HasTarget() ? both.entries : both.copies;
  double slots = 0;
  for (int length = 0; length <= longest; ++length) {
    slots += static_cast<double>(counts[length]) * Span(length);
  }
  return slots;
}

void CountingFilter::SetGeneration(int generation) {
  if (schedule_.AddressBits(generation) > Schedule::kMaxAddressBits) {
    throw std::length_error("aleph: a filter has at most 2^46 slots");
  }
  calm_adds_ = 0;
  generation_ = generation;
  prefix_bits_ = schedule_.PrefixBits(generation);
  depth_ = schedule_.Depth(generation);
  split_bits_ = prefix_bits_;
  capacity_ = schedule_.Capacity(generation);
  used_ = UsedSlots(kMaxPrefixBits);
}

void CountingFilter::PrepareToAdd() {
  if (!ALEPH_UNLIKELY(calm_adds_ == 0)) {
    --calm_adds_;
    return;
  }
  if (SlotsTaken() + 1 > capacity_) SetGeneration(generation_ + 1);
  if (SlotsTaken() > kSplitAbove * capacity_) {
    depth_ = schedule_.Depth(generation_ + 1);
    split_bits_ = schedule_.PrefixBits(generation_ + 1);
  }
  resting_ = !resting_;
  if (resting_) {
    table_->Sweep(kSweptRuns);
  } else {
    Advance();
  }
  // An added key takes two slots at most: see SlotsWanted().
  if (Settled() && !table_->HasStaleSlots()) {
    calm_adds_ = static_cast<uint64_t>(
        std::max(kSplitAbove * capacity_ - 1 - SlotsTaken(), 0.0) / 2);
  }
}

// Does one call's share of sweeping and resizing.
void CountingFilter::Advance() {
  table_->Sweep(kSweptRuns);
  if (table_->directory().Depth() < depth_) {
    table_->SplitNext(split_bits_);
  } else if (!Settled()) {
    table_->JoinNext(prefix_bits_, LongestKept());
  }
}

void CountingFilter::Settle() {
  table_->Sweep(SIZE_MAX);
  while (!Settled()) Advance();
}

}  // namespace aleph::internal

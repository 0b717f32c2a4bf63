// CountingFilter: taking in another filter.

#include <algorithm>
#include <stdexcept>

#include "core/library/counting_filter.h"

namespace aleph::internal {

bool CountingFilter::Merge(const CountingFilter& other) {
  if (other.Count() > kMaxCount - std::min(Count(), kMaxCount)) {
    throw std::length_error("aleph: a merged filter holds at most 2^62 keys");
  }
  if (&other == this) {
    CountingFilter copy(schedule_, generation_);
    table_->ForEachPrefix([&](uint64_t prefix, uint64_t copies) {
      copy.AddPrefix(prefix, copies);
    });
    return Merge(copy);
  }
  deduplicated_ = deduplicated_ || other.deduplicated_;
  GrowFor(other, other.Count());
  const int longest = LongestMerged();
  other.table_->ForEachPrefix([&](uint64_t prefix, uint64_t copies) {
    Add(prefix, longest, copies, repeat_rule_);
  });
  return WithinTarget();
}

bool CountingFilter::Union(const CountingFilter& other) {
  deduplicated_ = true;
  if (&other == this) return WithinTarget();
  GrowFor(other, 0);
  const int longest = LongestMerged();
  other.table_->ForEachPrefix([&](uint64_t prefix, uint64_t /*copies*/) {
    if (!Add(prefix, longest, 1, IfCovered::kDrop)) return;
    // The same key may be here with a longer prefix, which is now needless.
    if (const uint64_t inside = table_->AnyInside(Shorten(prefix, longest))) {
      RemovePrefix(inside);
    }
  });
  return WithinTarget();
}

// Prefixes arrive in hash order, and would crowd a table that grew as they
// came. `copies` of them are added for certain, and any that is not covered.
void CountingFilter::GrowFor(const CountingFilter& other, uint64_t copies) {
  const auto generation_for = [&](uint64_t fresh) {
    return schedule_.GenerationFor(SlotsWanted(
        Count() + std::max(copies, fresh), table_->entries() + fresh));
  };
  uint64_t fresh = other.table_->entries();
  // A regime keeps a covered prefix, if it keeps the key at all.
  if (generation_for(fresh) > generation_ &&
      (copies == 0 || schedule_.HasTarget())) {
    other.table_->ForEachPrefix([&](uint64_t prefix, uint64_t /*copies*/) {
      const uint64_t cover = table_->LongestCover(prefix);
      const bool in_a_slot =
          cover != 0 && Length(cover) > depth_ + 1 + PackedPocket::kRunBits;
      fresh -= in_a_slot ? 1 : 0;
    });
  }
  SetGeneration(std::max(generation_, generation_for(fresh)));
  Settle();
}

// Two bits more than a new key's, so that cutting adds little to the rate.
int CountingFilter::LongestMerged() const {
  return std::min(LongestKept() + 2, kMaxPrefixBits);
}

bool CountingFilter::WithinTarget() const {
  return !schedule_.HasTarget() || ExpectedRate() <= schedule_.target().rate;
}

}  // namespace aleph::internal

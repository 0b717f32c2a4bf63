// The methods of CountingFilter that merge another filter into this one.

#include <algorithm>

#include "core/library/counting_filter.h"

namespace aleph::internal {

bool CountingFilter::Merge(const CountingFilter& other) {
  RequireRoomFor(other.Count());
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
  if (&other != this) RequireRoomFor(other.table_->entries());
  deduplicated_ = true;
  if (&other == this) return WithinTarget();
  GrowFor(other, 0);
  const int longest = LongestMerged();
  other.table_->ForEachPrefix([&](uint64_t prefix, uint64_t /*copies*/) {
    if (!Add(prefix, longest, 1, IfCovered::kDrop)) return;
    // This filter may hold the same key under a longer hash prefix. The prefix
    // just added covers that one, so remove it.
    if (const uint64_t inside = table_->AnyInside(Shorten(prefix, longest))) {
      RemovePrefix(inside);
    }
  });
  return WithinTarget();
}

// Expands the table to its final size before a merge. The other filter's hash
// prefixes arrive in hash order, so they would overflow the first pockets of a
// table that grew only as they came. `copies` is the number of keys that are
// certain to be added: all for Merge(), and 0 for Union(), which adds only
// those that do not match yet.
void CountingFilter::GrowFor(const CountingFilter& other, uint64_t copies) {
  const auto generation_for = [&](uint64_t fresh) {
    return schedule_.GenerationFor(SlotsWanted(
        Count() + std::max(copies, fresh), table_->entries() + fresh));
  };
  uint64_t fresh = other.table_->entries();
  // Leave out the hash prefixes that this filter already covers, since they
  // take no new slot. The exception is Merge() in a regime, which stores them
  // anyway.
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
  FinishUpkeep();
}

// The length that merged hash prefixes are truncated to: two bits more than a
// new key gets, so that truncating adds little to the false-positive rate.
int CountingFilter::LongestMerged() const {
  return std::min(LongestKept() + 2, kMaxPrefixBits);
}

bool CountingFilter::WithinTarget() const {
  return !schedule_.HasTarget() || ExpectedRate() <= schedule_.target().rate;
}

}  // namespace aleph::internal

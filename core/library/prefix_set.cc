#include "core/library/prefix_set.h"

namespace aleph::internal {

bool PrefixSet::Add(uint64_t prefix, uint64_t copies) {
  markers_ |= Marker(prefix);
  return (copies_[prefix] += copies) == copies;
}

void PrefixSet::Absorb(Copies&& entries) noexcept {
  for (const auto& entry : entries) markers_ |= Marker(entry.first);
  copies_.merge(entries);
}

uint64_t PrefixSet::Remove(uint64_t prefix, uint64_t copies) {
  const auto it = copies_.find(prefix);
  const uint64_t left = it->second -= copies;
  if (left == 0) copies_.erase(it);
  return left;
}

uint64_t PrefixSet::LongestCover(uint64_t prefix) const {
  for (uint64_t markers = markers_ & -Marker(prefix); markers != 0;
       markers &= markers - 1) {
    const uint64_t cover = MakePrefix(prefix, Length(markers));
    if (Has(cover)) return cover;
  }
  return 0;
}

bool PrefixSet::Touches(uint64_t range) const {
  const auto next = copies_.upper_bound(FirstHash(range));
  return (next != copies_.end() && next->first <= LastHash(range)) ||
         LongestCover(range) != 0;
}

size_t PrefixSet::Bytes() const {
  // A std::map node: three pointers, a colour, the key and value, and malloc's
  // overhead.
  constexpr size_t kNodeBytes = 64;
  return copies_.size() * kNodeBytes;
}

}  // namespace aleph::internal

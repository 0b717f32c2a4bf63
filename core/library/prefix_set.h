// A multiset of hash prefixes in a search tree. PrefixTable uses it for the
// entries that do not fit in their pockets.

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

#include "core/table/prefix.h"

namespace aleph::internal {

class PrefixSet {
 public:
  using Copies = std::map<uint64_t, uint64_t>;

  // Returns whether the prefix is new.
  bool Add(uint64_t prefix, uint64_t copies);
  // Moves `entries` into the set without allocating. None may be in the set
  // already.
  void Absorb(Copies&& entries) noexcept;
  // Removes `copies` copies, which the set must have, and returns how many
  // remain.
  uint64_t Remove(uint64_t prefix, uint64_t copies);

  bool Has(uint64_t prefix) const { return copies_.count(prefix) != 0; }
  // The longest hash prefix in the set that covers `prefix`, or zero. Takes one
  // lookup for each length that has been added.
  uint64_t LongestCover(uint64_t prefix) const;
  // Whether any hash prefix in the set overlaps `range`.
  bool Touches(uint64_t range) const;

  const Copies& copies() const { return copies_; }
  size_t Bytes() const;

 private:
  Copies copies_;
  // The OR of the markers of all hash prefixes ever added: one bit for each
  // length.
  uint64_t markers_ = 0;
};

}  // namespace aleph::internal

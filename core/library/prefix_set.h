// A multiset of whole prefixes in a search tree, for those that no pocket has
// room for.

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
  // Moves in prefixes that are all new, without allocating.
  void Absorb(Copies&& entries) noexcept;
  // Takes copies that the set has, and returns how many remain.
  uint64_t Remove(uint64_t prefix, uint64_t copies);

  bool Has(uint64_t prefix) const { return copies_.count(prefix) != 0; }
  // The longest that covers `prefix`, or zero. One lookup for each length in
  // use.
  uint64_t LongestCover(uint64_t prefix) const;
  // Whether any hash of `range` is matched.
  bool Touches(uint64_t range) const;

  const Copies& copies() const { return copies_; }
  size_t Bytes() const;

 private:
  Copies copies_;
  // The markers of every prefix added so far, and so their lengths.
  uint64_t markers_ = 0;
};

}  // namespace aleph::internal

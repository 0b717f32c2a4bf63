// The array of a Table's pockets, arranged so that no pocket ever moves.
//
// When a pocket splits, its left child takes its place. The right children of
// one expansion form a new tier. Tier 0 is the first pocket, and tier n has
// 2^(n-1) pockets.
//
// At() may run concurrently with Reserve(), for pockets reserved earlier.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/bits.h"
#include "core/table/region.h"

namespace aleph::internal {

inline constexpr int kMaxTier = 39;

// Allocates each tier in one piece, which suits a table that splits all its
// pockets at once.
template <typename Pocket>
class Directory {
 public:
  explicit Directory(MemorySource* memory) : region_(memory) {}

  ALEPH_INLINE Pocket* At(int tier, uint64_t index) const {
    return tiers_[tier] + index;
  }

  // Returns uninitialised memory for the next pocket, or null if memory has run
  // out.
  void* Reserve(int tier, uint64_t index) {
    if (tiers_[tier] == nullptr) {
      tiers_[tier] = reinterpret_cast<Pocket*>(
          region_.Allocate(sizeof(Pocket) << (tier - 1)));
    }
    return tiers_[tier] == nullptr ? nullptr : At(tier, index);
  }

  // Frees every tier. Afterwards the directory may only be destroyed.
  void Free() { region_.FreeAfter(nullptr); }

 private:
  Pocket root_{};
  std::array<Pocket*, kMaxTier + 1> tiers_{&root_};
  Region region_;
};

}  // namespace aleph::internal

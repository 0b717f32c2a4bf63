// Where a table keeps its pockets.
//
// A pocket that splits keeps its place as the left child, and the right
// children of one expansion form a new level. So no pocket ever moves. Level 0
// is the first pocket, and level n has 2^(n-1).
//
// At() may race with Reserve(), for pockets that were reserved before.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/bits.h"
#include "core/table/region.h"

namespace aleph::internal {

inline constexpr int kMaxLevel = 39;

// Allocates a level in one piece, which suits a table that expands all at once.
template <typename Pocket>
class Directory {
 public:
  explicit Directory(MemorySource* memory) : region_(memory) {}

  ALEPH_INLINE Pocket* At(int level, uint64_t index) const {
    return levels_[level] + index;
  }

  // Uninitialised memory for the next pocket, or null if there is none.
  void* Reserve(int level, uint64_t index) {
    if (levels_[level] == nullptr) {
      levels_[level] = reinterpret_cast<Pocket*>(
          region_.Allocate(sizeof(Pocket) << (level - 1)));
    }
    return levels_[level] == nullptr ? nullptr : At(level, index);
  }

  size_t Bytes() const { return region_.Bytes(); }

 private:
  Pocket root_{};
  std::array<Pocket*, kMaxLevel + 1> levels_{&root_};
  Region region_;
};

}  // namespace aleph::internal

// The pockets of the library's table, in hash order. While the table resizes
// they are in two arrays: the pockets before a boundary hash are in the deep
// array, with one more address bit than those in the shallow array.
//
//   deep     000 001 010 011 --- --- --- ---
//   shallow  --      --      10      11
//                            ^ the boundary
//
// Unlike core/table/directory.h, this moves pockets, which is safe because the
// library has no concurrent readers during a write. In return, finding a pocket
// takes one shift, and memory can be freed when the table shrinks.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "core/library/packed_pocket.h"
#include "core/table/prefix.h"

namespace aleph::internal {

class FlatDirectory {
 public:
  struct Place {
    PackedPocket* pocket;
    int depth;
  };

  explicit FlatDirectory(const PackedPocket& first) : tiers_{NewTier(0)} {
    *Locate(0).pocket = first;
  }

  // The depth of the shallow pockets, and whether there are deep ones.
  int Depth() const { return tiers_[kShallow].depth; }
  bool Resizing() const { return boundary_ != 0; }
  size_t Bytes() const {
    return (Resizing() ? 3 : 1) * sizeof(PackedPocket) << Depth();
  }

  ALEPH_INLINE Place Locate(uint64_t hash) const {
    const Tier& tier = tiers_[hash < boundary_ ? kDeep : kShallow];
    return {tier.At(hash), tier.depth};
  }

  // The hash ranges that the next Split() and Join() work on. Joining requires
  // a table of at least two pockets.
  uint64_t NextToSplit() const { return MakePrefix(boundary_, Depth()); }
  uint64_t NextToJoin() const {
    return MakePrefix(boundary_ - 1, Depth() - (Resizing() ? 0 : 1));
  }

  // Both may throw std::bad_alloc, and then change nothing.
  void Split(const PackedPocket& left, const PackedPocket& right) {
    const uint64_t range = NextToSplit();
    if (!Resizing()) tiers_[kDeep] = NewTier(Depth() + 1);
    *tiers_[kDeep].At(FirstHash(range)) = left;
    *tiers_[kDeep].At(LastHash(range)) = right;
    boundary_ = LastHash(range) + 1;
    if (!Resizing()) tiers_[kShallow] = std::move(tiers_[kDeep]);
  }

  void Join(const PackedPocket& joined) {
    const uint64_t range = NextToJoin();
    if (!Resizing()) {
      tiers_[kDeep] = std::exchange(tiers_[kShallow], NewTier(Depth() - 1));
    }
    *tiers_[kShallow].At(range) = joined;
    boundary_ = FirstHash(range);
    if (!Resizing()) tiers_[kDeep] = {};
  }

 private:
  static constexpr size_t kShallow = 0;
  static constexpr size_t kDeep = 1;

  struct Tier {
    PackedPocket* At(uint64_t hash) const {
      return &pockets[hash >> 1 >> shift];
    }

    std::unique_ptr<PackedPocket[]> pockets;
    int depth = 0;
    int shift = 0;
  };

  // The pockets are left uninitialised, so that this takes constant time.
  static Tier NewTier(int depth) {
    return {
        std::unique_ptr<PackedPocket[]>(new PackedPocket[size_t{1} << depth]),
        depth, 63 - depth};
  }

  uint64_t boundary_ = 0;
  std::array<Tier, 2> tiers_;
};

}  // namespace aleph::internal

// The pockets of the library's table, in hash order. While it resizes they are
// in two arrays: those before a boundary have one more bit of depth.
//
//   deep     000 001 010 011 --- --- --- ---
//   shallow  --      --      10      11
//                            ^ the boundary
//
// Unlike Table's directory it moves pockets, which no reader here can notice.
// In return a pocket is found with one shift, and memory can be given back.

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

  explicit FlatDirectory(const PackedPocket& first) : levels_{NewLevel(0)} {
    *Locate(0).pocket = first;
  }

  // The depth of the shallow pockets, and whether there are deep ones.
  int Depth() const { return levels_[kShallow].depth; }
  bool Resizing() const { return boundary_ != 0; }
  size_t Bytes() const {
    return (Resizing() ? 3 : 1) * sizeof(PackedPocket) << Depth();
  }

  ALEPH_INLINE Place Locate(uint64_t hash) const {
    const Level& level = levels_[hash < boundary_ ? kDeep : kShallow];
    return {level.At(hash), level.depth};
  }

  // The ranges that Split() and Join() work on. Join() needs two pockets.
  uint64_t NextToSplit() const { return MakePrefix(boundary_, Depth()); }
  uint64_t NextToJoin() const {
    return MakePrefix(boundary_ - 1, Depth() - (Resizing() ? 0 : 1));
  }

  // Both may throw std::bad_alloc, and then change nothing.
  void Split(const PackedPocket& left, const PackedPocket& right) {
    const uint64_t range = NextToSplit();
    if (!Resizing()) levels_[kDeep] = NewLevel(Depth() + 1);
    *levels_[kDeep].At(FirstHash(range)) = left;
    *levels_[kDeep].At(LastHash(range)) = right;
    boundary_ = LastHash(range) + 1;
    if (!Resizing()) levels_[kShallow] = std::move(levels_[kDeep]);
  }

  void Join(const PackedPocket& joined) {
    const uint64_t range = NextToJoin();
    if (!Resizing()) {
      levels_[kDeep] = std::exchange(levels_[kShallow], NewLevel(Depth() - 1));
    }
    *levels_[kShallow].At(range) = joined;
    boundary_ = FirstHash(range);
    if (!Resizing()) levels_[kDeep] = {};
  }

 private:
  static constexpr size_t kShallow = 0;
  static constexpr size_t kDeep = 1;

  struct Level {
    PackedPocket* At(uint64_t hash) const {
      return &pockets[hash >> 1 >> shift];
    }

    std::unique_ptr<PackedPocket[]> pockets;
    int depth = 0;
    int shift = 0;
  };

  // Uninitialised, so that it takes no time.
  static Level NewLevel(int depth) {
    return {
        std::unique_ptr<PackedPocket[]>(new PackedPocket[size_t{1} << depth]),
        depth, 63 - depth};
  }

  uint64_t boundary_ = 0;
  std::array<Level, 2> levels_;
};

}  // namespace aleph::internal

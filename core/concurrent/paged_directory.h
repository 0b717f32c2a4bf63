// A directory (core/table/directory.h) that allocates each tier in up to 32
// pages. A table that splits its pockets one at a time then has only about 1/32
// more pockets allocated than in use.

#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "core/table/directory.h"

namespace aleph::internal {

template <typename Pocket>
class PagedDirectory {
 public:
  explicit PagedDirectory(MemorySource* memory) : region_(memory) {}

  ALEPH_INLINE Pocket* At(int tier, uint64_t index) const {
    const int bits = PageBits(tier);
    return tiers_[tier][index >> bits] + (index & LowBits(bits));
  }

  // Returns uninitialised memory for the next pocket, or null if memory has run
  // out.
  void* Reserve(int tier, uint64_t index) {
    const int bits = PageBits(tier);
    const size_t pockets = size_t{1} << (tier - 1);
    if (tiers_[tier] == nullptr) {
      const size_t pages = CeilDiv(pockets, size_t{1} << bits);
      tiers_[tier] = Allocate<Pocket*>(pages);
      if (tiers_[tier] == nullptr) return nullptr;
      std::fill_n(tiers_[tier], pages, nullptr);
    }
    Pocket*& page = tiers_[tier][index >> bits];
    if (page == nullptr) {
      page = Allocate<Pocket>(std::min(pockets, size_t{1} << bits));
    }
    return page == nullptr ? nullptr : At(tier, index);
  }

  size_t Bytes() const { return region_.Bytes(); }

 private:
  // A page holds 2^PageBits() of the tier's 2^(tier - 1) pockets. Small tiers
  // use pages of 4 pockets, to limit the overhead of allocations.
  static int PageBits(int tier) {
    constexpr int kPageCountBits = 5;
    constexpr int kSmallPageBits = 2;
    return std::max(tier - 1 - kPageCountBits, kSmallPageBits);
  }

  template <typename T>
  T* Allocate(size_t count) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
    return reinterpret_cast<T*>(region_.Allocate(count * sizeof(T)));
  }

  Pocket root_{};
  Pocket* root_page_ = &root_;
  std::array<Pocket**, kMaxTier + 1> tiers_{&root_page_};
  Region region_;
};

}  // namespace aleph::internal

// A directory (core/table/directory.h) that allocates each level in up to 32
// pages. A table that splits its pockets gradually then holds about 1/32 more
// of them than it uses.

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

  ALEPH_INLINE Pocket* At(int level, uint64_t index) const {
    const int bits = PageBits(level);
    return levels_[level][index >> bits] + (index & LowBits(bits));
  }

  // Uninitialised memory for the next pocket, or null if there is none.
  void* Reserve(int level, uint64_t index) {
    const int bits = PageBits(level);
    const size_t pockets = size_t{1} << (level - 1);
    if (levels_[level] == nullptr) {
      const size_t pages = CeilDiv(pockets, size_t{1} << bits);
      levels_[level] = Allocate<Pocket*>(pages);
      if (levels_[level] == nullptr) return nullptr;
      std::fill_n(levels_[level], pages, nullptr);
    }
    Pocket*& page = levels_[level][index >> bits];
    if (page == nullptr) {
      page = Allocate<Pocket>(std::min(pockets, size_t{1} << bits));
    }
    return page == nullptr ? nullptr : At(level, index);
  }

  size_t Bytes() const { return region_.Bytes(); }

 private:
  // A page has 2^PageBits() of the level's 2^(level - 1) pockets. Small
  // levels have pages of 4, since each allocation has its overhead.
  static int PageBits(int level) {
    constexpr int kPageCountBits = 5;
    constexpr int kSmallPageBits = 2;
    return std::max(level - 1 - kPageCountBits, kSmallPageBits);
  }

  template <typename T>
  T* Allocate(size_t count) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
    return reinterpret_cast<T*>(region_.Allocate(count * sizeof(T)));
  }

  Pocket root_{};
  Pocket* root_page_ = &root_;
  std::array<Pocket**, kMaxLevel + 1> levels_{&root_page_};
  Region region_;
};

}  // namespace aleph::internal

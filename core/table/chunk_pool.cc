#include "core/table/chunk_pool.h"

#include <algorithm>

namespace aleph::internal {

bool ChunkPool::Grow() {
  if (count_ == kNone >> kPlaceBits) return false;
  char** allocations = allocations_.load(std::memory_order_relaxed);
  constexpr uint32_t kFirstTable = 8;
  if (count_ == 0 || (count_ >= kFirstTable && (count_ & (count_ - 1)) == 0)) {
    auto* larger = reinterpret_cast<char**>(
        region_.Allocate(std::max(kFirstTable, 2 * count_) * sizeof(char*)));
    if (larger == nullptr) return false;
    allocations = std::copy_n(allocations, count_, larger) - count_;
    allocations_.store(allocations, std::memory_order_release);
  }

  // The pool doubles until an allocation has 64 chunks. From 4,096 chunks on,
  // each allocation adds at most 1/64, which bounds the memory that is
  // allocated but unused.
  const size_t chunks = std::min<size_t>(
      std::max(std::clamp<size_t>(capacity_, 2, 64), capacity_ / 64),
      kMaxChunks);
  char* allocation = region_.Allocate(chunks * chunk_bytes_);
  if (allocation == nullptr) return false;
  while (next_unused_ != unused_end_) PushFree(next_unused_++);
  allocations[count_] = allocation;
  next_unused_ = count_++ << kPlaceBits;
  unused_end_ = next_unused_ + static_cast<ChunkId>(chunks);
  capacity_ += chunks;
  return true;
}

void ChunkPool::FreeOutside(Subset kept) {
  char* const* allocations = allocations_.load(std::memory_order_relaxed);
  uint32_t left = count_;
  // The region also holds the allocation lists, which match no entry and are
  // kept.
  region_.FreeIf([&](const char* allocation) {
    return left != 0 && allocation == allocations[left - 1] &&
           !kept.Contains(--left << kPlaceBits);
  });
}

}  // namespace aleph::internal

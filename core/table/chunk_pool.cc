#include "core/table/chunk_pool.h"

#include <algorithm>

namespace aleph::internal {

// The pool doubles until an allocation has 64 chunks. From 4,096 chunks on,
// each allocation adds at most 1/64, which bounds the memory that is allocated
// but unused.
size_t ChunkPool::NextAllocation(size_t capacity) {
  return std::min<size_t>(
      std::max(std::clamp<size_t>(capacity, 2, 64), capacity / 64), kMaxChunks);
}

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

  const size_t chunks = NextAllocation(capacity_);
  char* allocation = region_.Allocate(chunks * chunk_bytes_);
  if (allocation == nullptr) return false;
  while (next_unused_ != unused_end_) PushFree(next_unused_++);
  allocations[count_] = allocation;
  next_unused_ = count_++ << kPlaceBits;
  unused_end_ = next_unused_ + static_cast<ChunkId>(chunks);
  capacity_ += chunks;
  return true;
}

ChunkPool::Subset ChunkPool::SubsetFor(size_t bytes) const {
  uint32_t allocations = 0;
  for (size_t chunks = 0; allocations < count_ && chunks * chunk_bytes_ < bytes;
       ++allocations) {
    chunks += NextAllocation(chunks);
  }
  return {allocations};
}

void ChunkPool::FreeOutside(Subset kept) {
  char* const* allocations = allocations_.load(std::memory_order_relaxed);
  region_.FreeAfter(kept.allocations == 0 ? nullptr
                                          : allocations[kept.allocations - 1]);
}

}  // namespace aleph::internal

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

  // Allocations double while the pool is tiny; later each adds 1/64 at most,
  // which bounds the memory held ahead of need.
  const size_t chunks = std::min<size_t>(
      std::max(std::clamp<size_t>(capacity_, 2, 64), capacity_ / 64),
      kMostChunks);
  char* allocation = region_.Allocate(chunks * chunk_bytes_);
  if (allocation == nullptr) return false;
  while (fresh_ != fresh_end_) PushFree(fresh_++);
  allocations[count_] = allocation;
  fresh_ = count_++ << kPlaceBits;
  fresh_end_ = fresh_ + static_cast<ChunkId>(chunks);
  capacity_ += chunks;
  return true;
}

void ChunkPool::FreeOutside(Share kept) {
  char* const* allocations = allocations_.load(std::memory_order_relaxed);
  uint32_t left = count_;
  // The region's other allocations are the lists of these.
  region_.FreeIf([&](const char* allocation) {
    return left != 0 && allocation == allocations[left - 1] &&
           !kept.Holds(--left << kPlaceBits);
  });
}

}  // namespace aleph::internal

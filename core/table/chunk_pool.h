// A pool of equal-sized chunks of memory, identified by 32-bit ids. There is
// one size because all pockets grow at the same pace: with several sizes, most
// freed chunks would be too small for any pocket to reuse.
//
// At() may run concurrently with the other methods: a chunk stays readable
// after Give(), and so does an allocation list that Grow() has replaced. The
// other methods need exclusive access.

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "core/table/region.h"

namespace aleph::internal {

using ChunkId = uint32_t;

class ChunkPool {
 public:
  // `chunk_bytes` is a multiple of 8.
  ChunkPool(size_t chunk_bytes, MemorySource* memory)
      : chunk_bytes_(chunk_bytes), region_(memory) {}

  // Makes sure that `count` calls of Take() will succeed. False when memory
  // has run out.
  bool Reserve(size_t count) {
    while (capacity_ - in_use_ < count) {
      if (!Grow()) return false;
    }
    return true;
  }

  ChunkId Take() {
    ++in_use_;
    if (free_ == kNone) return next_unused_++;
    const ChunkId id = free_;
    free_ = static_cast<ChunkId>(__atomic_load_n(Link(id), __ATOMIC_RELAXED));
    return id;
  }

  void Give(ChunkId id) {
    --in_use_;
    PushFree(id);
  }

  // kChunkBytes must equal the constructor's `chunk_bytes`. As a constant, it
  // saves a multiplication.
  template <size_t kChunkBytes>
  char* At(ChunkId id) const {
    return Address(id, kChunkBytes);
  }

  size_t Bytes() const { return region_.Bytes(); }

  // The oldest allocations. The others then lie side by side in the heap, so
  // once they are freed, malloc can reuse them for one large request.
  struct Subset {
    bool Contains(ChunkId id) const { return id >> kPlaceBits < allocations; }

    uint32_t allocations;
  };
  // The smallest subset that has at least `bytes`, or else the whole pool.
  Subset SubsetFor(size_t bytes) const;
  // Frees every allocation that is not in `kept`. Afterwards the pool may only
  // be destroyed.
  void FreeOutside(Subset kept);

 private:
  // The low kPlaceBits bits of an id are the chunk's position in its
  // allocation. The other bits are the allocation's number.
  static constexpr int kPlaceBits = 10;
  static constexpr ChunkId kMaxChunks = 1 << kPlaceBits;
  static constexpr ChunkId kNone = ~ChunkId{0};

  char* Address(ChunkId id, size_t chunk_bytes) const {
    return allocations_.load(std::memory_order_acquire)[id >> kPlaceBits] +
           id % kMaxChunks * chunk_bytes;
  }
  uint64_t* Link(ChunkId id) const {
    return reinterpret_cast<uint64_t*>(Address(id, chunk_bytes_));
  }
  void PushFree(ChunkId id) {
    // A lock-free reader may still be reading this chunk, and
    // concurrent_filter.h requires that every store it can see is a release.
    __atomic_store_n(Link(id), uint64_t{free_}, __ATOMIC_RELEASE);
    free_ = id;
  }
  // The chunks in the allocation that follows the first `capacity` chunks.
  static size_t NextAllocation(size_t capacity);
  bool Grow();

  std::atomic<char**> allocations_{nullptr};
  size_t chunk_bytes_;
  Region region_;
  size_t capacity_ = 0;
  size_t in_use_ = 0;
  uint32_t count_ = 0;
  ChunkId free_ = kNone;
  // The range of ids in the newest allocation that Take() has never returned.
  ChunkId next_unused_ = 0;
  ChunkId unused_end_ = 0;
};

}  // namespace aleph::internal

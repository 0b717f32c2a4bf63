// Chunks of one size, named by 32-bit ids. Pockets all grow together, so with
// several sizes most free memory would be of a size that nobody wants.
//
// At() may race with the other methods: a chunk stays readable after it
// is given back, and so does an outgrown list of allocations. The other methods
// need exclusive access.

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
    if (free_ == kNone) return fresh_++;
    const ChunkId id = free_;
    free_ = static_cast<ChunkId>(__atomic_load_n(Link(id), __ATOMIC_RELAXED));
    return id;
  }

  void Give(ChunkId id) {
    --in_use_;
    PushFree(id);
  }

  // kChunkBytes repeats the constructor's argument, as a constant.
  template <size_t kChunkBytes>
  char* At(ChunkId id) const {
    return Address(id, kChunkBytes);
  }

  size_t Bytes() const { return region_.Bytes(); }

  // Some of every 16 allocations, and so some of the chunks of every age.
  struct Share {
    bool Holds(ChunkId id) const {
      return (id >> kPlaceBits) % 16 < sixteenths;
    }

    size_t sixteenths;
  };
  static Share ShareOf(size_t part, size_t whole) {
    return {16 * part / (whole + 1) + 1};
  }
  // Leaves the pool fit only to be destroyed.
  void FreeOutside(Share kept);

 private:
  // An id is an allocation's number and then this many bits of position in it.
  static constexpr int kPlaceBits = 10;
  static constexpr ChunkId kMostChunks = 1 << kPlaceBits;
  static constexpr ChunkId kNone = ~ChunkId{0};

  char* Address(ChunkId id, size_t chunk_bytes) const {
    return allocations_.load(std::memory_order_acquire)[id >> kPlaceBits] +
           id % kMostChunks * chunk_bytes;
  }
  uint64_t* Link(ChunkId id) const {
    return reinterpret_cast<uint64_t*>(Address(id, chunk_bytes_));
  }
  void PushFree(ChunkId id) {
    // Release, like every store that a late reader of this chunk may meet.
    __atomic_store_n(Link(id), uint64_t{free_}, __ATOMIC_RELEASE);
    free_ = id;
  }
  bool Grow();

  std::atomic<char**> allocations_{nullptr};
  size_t chunk_bytes_;
  Region region_;
  size_t capacity_ = 0;
  size_t in_use_ = 0;
  uint32_t count_ = 0;
  ChunkId free_ = kNone;
  // The newest allocation's chunks that were never taken.
  ChunkId fresh_ = 0;
  ChunkId fresh_end_ = 0;
};

}  // namespace aleph::internal

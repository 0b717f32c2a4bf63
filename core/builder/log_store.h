// The SST builder's Store (core/table/table.h gives the interface), for a table
// that is written once and then read in one pass. A pocket is a single unsorted
// slot run in a linked list of 64-byte chunks, so an insert writes one slot and
// shifts nothing.

#pragma once

#include <array>
#include <cstdint>

#include "core/table/chunk_pool.h"
#include "core/table/table.h"

namespace aleph::internal {

class LogStore {
 public:
  static constexpr int kRunBits = 0;
  // A pocket's cap. It fills a whole number of chunks at every slot width up to
  // kMaxWidth bytes.
  static constexpr size_t kMaxEntries = 480;
  static constexpr int kMaxWidth = 7;
  static constexpr size_t kChunkBytes = 64;

  struct Pocket {
    ChunkId last;  // The only chunk that may have room.
    uint16_t size;
    uint8_t room;  // Free slots in `last`.
    uint8_t width : 4;
    bool crowded : 1;
  };

  LogStore(int /*width*/, MemorySource* memory) : pool_(kChunkBytes, memory) {}

  static bool Crowded(const Pocket& pocket) { return pocket.crowded; }

  // Adds a chunk to a pocket that has no free slot. Returns false if memory has
  // run out.
  bool Extend(Pocket& pocket) {
    if (!pool_.Reserve(1)) return false;
    Link(pocket);
    pocket.room = static_cast<uint8_t>(kSlotBytes / pocket.width);
    return true;
  }

  ALEPH_INLINE void Prefetch(const Pocket& pocket) const {
    if (pocket.size != 0) __builtin_prefetch(Chunk(pocket.last), 1);
  }

  // Requires a free slot.
  template <int kWidth>
  ALEPH_INLINE void Append(Pocket& pocket, uint64_t entry) {
    ++pocket.size;
    PutSlot<kWidth>(Chunk(pocket.last) + size_t{--pocket.room} * kWidth, entry);
  }

  size_t Read(const Pocket& pocket, uint64_t* entries) const;
  bool Reserve(const Contents& left, const Contents& right) {
    return pool_.Reserve(
        (left.count + right.count) / (kSlotBytes / left.width) + 2);
  }
  // Truncates entries that are too long for contents.width.
  void Write(Pocket& pocket, const Contents& contents);

  // Calls visit(memory) for each of the pocket's chunks that is in `subset`.
  // The visitor may overwrite the chunk.
  template <typename Visit>
  void ForEachChunk(const Pocket& pocket, ChunkPool::Subset subset,
                    const Visit& visit) {
    // A branch on membership would often be mispredicted, so the chunks are
    // collected without one.
    std::array<char*, kMaxEntries / (kSlotBytes / kMaxWidth) + 1> found;
    size_t count = 0;
    ChunkId id = pocket.last;
    for (size_t chunks = Chunks(pocket); chunks > 0; --chunks) {
      found[count] = Chunk(id);
      count += subset.Contains(id) ? 1 : 0;
      id = Previous(id);
    }
    for (size_t i = 0; i < count; ++i) visit(found[i]);
  }
  ChunkPool::Subset SubsetFor(size_t bytes) const {
    return pool_.SubsetFor(bytes);
  }
  void FreeChunksOutside(ChunkPool::Subset kept) { pool_.FreeOutside(kept); }

  // Prefetches the chunks of up to kPrefetchPockets pockets, following their
  // lists in parallel. Following one list alone would stall on a cache miss at
  // every chunk.
  static constexpr size_t kPrefetchPockets = 16;
  void PrefetchChunks(const Pocket* const* pockets, size_t count) const;

 private:
  // A chunk holds slots, which are filled from last to first, followed by the
  // id of the pocket's previous chunk.
  static constexpr size_t kSlotBytes = kChunkBytes - sizeof(ChunkId);

  char* Chunk(ChunkId id) const { return pool_.At<kChunkBytes>(id); }
  ChunkId Previous(ChunkId id) const {
    return Load<ChunkId>(Chunk(id) + kSlotBytes);
  }
  static size_t Chunks(const Pocket& pocket) {
    return pocket.size == 0 ? 0
                            : CeilDiv(pocket.size, kSlotBytes / pocket.width);
  }
  char* Link(Pocket& pocket) {
    const ChunkId id = pool_.Take();
    char* chunk = Chunk(id);
    Put(chunk + kSlotBytes, pocket.last);
    pocket.last = id;
    return chunk;
  }

  ChunkPool pool_;
};

}  // namespace aleph::internal

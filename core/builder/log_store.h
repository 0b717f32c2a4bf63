// Pockets for a table that is written once and then read in one pass: the SST
// builder's. A pocket is a single run in a chain of cache lines, so an insert
// is one store and nothing is ever shifted. table.h states the interface.

#pragma once

#include <array>
#include <cstdint>

#include "core/table/chunk_pool.h"
#include "core/table/table.h"

namespace aleph::internal {

class LogStore {
 public:
  static constexpr int kRunBits = 0;
  // Slots are at most 7 bytes, and this is a whole number of chunks at each of
  // those widths.
  static constexpr size_t kMaxEntries = 480;
  static constexpr int kMaxWidth = 7;
  static constexpr size_t kChunkBytes = 64;

  struct Pocket {
    ChunkId last;  // The only chunk that may have room.
    uint16_t size;
    uint8_t room;
    uint8_t width : 4;
    bool crowded : 1;
  };

  LogStore(int /*width*/, MemorySource* memory) : pool_(kChunkBytes, memory) {}

  static bool Crowded(const Pocket& pocket) { return pocket.crowded; }
  size_t Bytes() const { return pool_.Bytes(); }

  // Gives a pocket that has no room a new chunk. False when memory has run
  // out.
  bool Extend(Pocket& pocket) {
    if (!pool_.Reserve(1)) return false;
    Link(pocket);
    pocket.room = static_cast<uint8_t>(kSlotBytes / pocket.width);
    return true;
  }

  ALEPH_INLINE void Prefetch(const Pocket& pocket) const {
    if (pocket.size != 0) __builtin_prefetch(Chunk(pocket.last), 1);
  }

  // Requires room.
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
  // Cuts prefixes that are too long for the new width.
  void Write(Pocket& pocket, const Contents& contents);

  // Calls visit(memory) for those of a pocket's chunks that are in `share`. It
  // may overwrite them.
  template <typename Visit>
  void ForEachChunk(const Pocket& pocket, ChunkPool::Share share,
                    const Visit& visit) {
    // Which they are is a coin toss, so they are listed without a branch.
    std::array<char*, kMaxEntries / (kSlotBytes / kMaxWidth) + 1> found;
    size_t count = 0;
    ChunkId id = pocket.last;
    for (size_t chunks = Chunks(pocket); chunks > 0; --chunks) {
      found[count] = Chunk(id);
      count += share.Holds(id) ? 1 : 0;
      id = Previous(id);
    }
    for (size_t i = 0; i < count; ++i) visit(found[i]);
  }
  void FreeChunksOutside(ChunkPool::Share kept) { pool_.FreeOutside(kept); }

  // Loads the chains of several pockets into the cache side by side. Read one
  // at a time, a chain waits for memory at every link.
  static constexpr size_t kWarmPockets = 16;
  void Warm(const Pocket* const* pockets, size_t count) const;

 private:
  // A chunk is slots, filled from the end, and then the previous chunk's id.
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

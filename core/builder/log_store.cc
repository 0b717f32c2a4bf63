#include "core/builder/log_store.h"

#include <algorithm>
#include <array>

namespace aleph::internal {

size_t LogStore::Read(const Pocket& pocket, uint64_t* entries) const {
  if (pocket.size == 0) return 0;
  WithWidth(pocket.width, [&](auto width) {
    constexpr size_t kSlots = kSlotBytes / width;
    uint64_t* out = entries;
    const uint64_t* const end = entries + pocket.size;
    const char* chunk = Chunk(pocket.last);
    for (size_t i = pocket.room; i < kSlots; ++i) {
      *out++ = LoadSlot<width>(chunk + i * width);
    }
#pragma GCC unroll 1
    while (out != end) {
      chunk = Chunk(Load<ChunkId>(chunk + kSlotBytes));
#pragma GCC unroll 30
      for (size_t i = 0; i < kSlots; ++i) {
        *out++ = LoadSlot<width>(chunk + i * width);
      }
    }
  });
  return pocket.size;
}

void LogStore::Write(Pocket& pocket, const Contents& contents) {
  for (size_t chunks = Chunks(pocket); chunks > 0; --chunks) {
    const ChunkId id = pocket.last;
    pocket.last = Previous(id);
    pool_.Give(id);
  }
  pocket.size = static_cast<uint16_t>(contents.count);
  pocket.room = 0;
  pocket.width = contents.width & 0xf;
  pocket.crowded = contents.crowded;
  WithWidth(contents.width, [&](auto width) {
    constexpr size_t kSlots = kSlotBytes / width;
    const uint64_t* entries = contents.entries;
    for (size_t left = contents.count; left > 0;) {
      char* chunk = Link(pocket);
      const size_t room = kSlots - std::min(left, kSlots);
      for (size_t i = room; i < kSlots; ++i) {
        PutSlot<width>(chunk + i * width, Shorten(*entries++, 8 * width - 1));
      }
      left -= kSlots - room;
      pocket.room = static_cast<uint8_t>(room);
    }
  });
}

void LogStore::PrefetchChunks(const Pocket* const* pockets,
                              size_t count) const {
  std::array<ChunkId, kPrefetchPockets> ids{};
  std::array<size_t, kPrefetchPockets> chunks{};
  size_t longest = 0;
  for (size_t i = 0; i < count; ++i) {
    ids[i] = pockets[i]->last;
    chunks[i] = Chunks(*pockets[i]);
    longest = std::max(longest, chunks[i]);
  }
  for (size_t link = 0; link < longest; ++link) {
    for (size_t i = 0; i < count; ++i) {
      if (link >= chunks[i]) continue;
      if (link > 0) ids[i] = Previous(ids[i]);
      __builtin_prefetch(Chunk(ids[i]));
    }
  }
}

}  // namespace aleph::internal

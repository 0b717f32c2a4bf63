// A MemorySource that allocates from one of RocksDB's arenas.

#pragma once

#include <cstddef>
#include <exception>

#include "core/memory_source.h"
#include "plugin/compat/memtable_internals.h"

namespace aleph::internal {

// The filter uses the memtable's arena because a WriteBufferManager counts no
// other memory. The arena is freed only with the memtable, so a reader can
// still safely read storage that the filter has passed to Free().
class ArenaSource final : public MemorySource {
 public:
  explicit ArenaSource(rocks::Allocator* arena) : arena_(arena) {}

  void* Allocate(size_t bytes) noexcept override {
    try {
      return arena_->AllocateAligned(bytes);
    } catch (const std::exception&) {
      return nullptr;
    }
  }

  void Free(void*, size_t) noexcept override {}

 private:
  rocks::Allocator* const arena_;
};

}  // namespace aleph::internal

// Memory from one of RocksDB's arenas.

#pragma once

#include <cstddef>
#include <exception>

#include "core/memory_source.h"
#include "plugin/compat/memtable_internals.h"

namespace aleph::internal {

// The memtable's arena is the only memory that a WriteBufferManager counts. It
// is freed with the memtable and no sooner, so a late reader is always safe.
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

// The allocator interface of the SST builder's and the memtable's tables.

#pragma once

#include <cstddef>

namespace aleph::internal {

class MemorySource {
 public:
  virtual ~MemorySource() = default;

  // Returns memory aligned to at least 8 bytes, or null.
  virtual void* Allocate(size_t bytes) noexcept = 0;
  virtual void Free(void* memory, size_t bytes) noexcept = 0;
};

// A source that uses the non-throwing operator new. Thread-safe.
MemorySource& Heap();

}  // namespace aleph::internal

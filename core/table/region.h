// A group of allocations from a MemorySource, which the destructor frees
// together.

#pragma once

#include <cstddef>

#include "core/memory_source.h"

namespace aleph::internal {

class Region {
 public:
  explicit Region(MemorySource* memory) : memory_(memory) {}
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() { FreeAfter(nullptr); }

  // Returns uninitialised memory, or null. It is aligned to 8 bytes, or to a
  // cache line if large, and the 8 bytes after it are readable.
  char* Allocate(size_t bytes);

  // Frees the allocations that are newer than `kept`, or all if that is null.
  void FreeAfter(const char* kept);

  // The bytes held from the MemorySource, headers and padding included.
  size_t Bytes() const { return bytes_; }

 private:
  struct Header {
    Header* previous;
    size_t bytes;
  };

  static char* StartOf(Header* header);

  MemorySource* memory_;
  Header* last_ = nullptr;
  size_t bytes_ = 0;
};

}  // namespace aleph::internal

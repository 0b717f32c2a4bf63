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
  ~Region();

  // Returns uninitialised memory, or null. It is aligned to 8 bytes, or to a
  // cache line if large, and the 8 bytes after it are readable.
  char* Allocate(size_t bytes);

  // Frees each allocation for which `unwanted(allocation)` is true. Visits the
  // newest first.
  template <typename Unwanted>
  void FreeIf(const Unwanted& unwanted) {
    for (Header** link = &last_; *link != nullptr;) {
      Header* header = *link;
      if (unwanted(StartOf(header))) {
        *link = header->previous;
        bytes_ -= header->bytes;
        memory_->Free(header, header->bytes);
      } else {
        link = &header->previous;
      }
    }
  }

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

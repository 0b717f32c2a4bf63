#include "core/table/region.h"

#include <algorithm>
#include <cstdint>
#include <new>
#include <utility>

namespace aleph::internal {

namespace {

// Aligning to a cache line wastes up to 56 bytes, so only large allocations are
// aligned.
size_t AlignmentFor(size_t bytes) { return bytes >= 8192 ? 64 : 8; }

}  // namespace

char* Region::Allocate(size_t bytes) {
  const size_t total = sizeof(Header) + bytes + AlignmentFor(bytes);
  void* memory = memory_->Allocate(total);
  if (memory == nullptr) return nullptr;
  last_ = new (memory) Header{last_, total};
  bytes_ += total;
  return StartOf(last_);
}

char* Region::StartOf(Header* header) {
  // The alignment is not stored. Subtracting the header and 64 bytes of padding
  // recovers the requested size of a large allocation, and less than the
  // requested size of a small one, so AlignmentFor() answers as it did in
  // Allocate().
  const size_t alignment = AlignmentFor(
      std::max(header->bytes, sizeof(Header) + 64) - sizeof(Header) - 64);
  char* start = reinterpret_cast<char*>(header + 1);
  return start + (-reinterpret_cast<uintptr_t>(start) & (alignment - 1));
}

void Region::FreeAfter(const char* kept) {
  while (last_ != nullptr && StartOf(last_) != kept) {
    Header* header = std::exchange(last_, last_->previous);
    bytes_ -= header->bytes;
    memory_->Free(header, header->bytes);
  }
}

}  // namespace aleph::internal

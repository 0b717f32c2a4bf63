// Where the Sealer and a layout's writer put a block.
//
//   [front: wide list, index] [tail: the rest of the body] [trailer]
//
// The front is written in any order, and the tail from first byte to last. This
// class writes both in place. A subclass can take the tail through a window, so
// that the whole block need not be allocated until the end.

#pragma once

#include <cstddef>
#include <cstdint>

#include "core/bits.h"

namespace aleph::internal {

class BlockOutput {
 public:
  // `block` has BlockPlan::Bytes() bytes, aligned to 8.
  BlockOutput(char* block, size_t front_bytes)
      : front_(block), window_(block + front_bytes) {}
  BlockOutput(const BlockOutput&) = delete;
  BlockOutput& operator=(const BlockOutput&) = delete;
  virtual ~BlockOutput() = default;

  char* Front() const { return front_; }

  // Room for up to BlockPlan::most_claim bytes at `offset` in the tail. All
  // before that offset is final.
  ALEPH_INLINE char* Claim(size_t offset, size_t bytes) {
    if (ALEPH_UNLIKELY(offset + bytes > window_end_)) Drain(offset);
    return window_ + (offset - window_begin_);
  }

  // The front and the tail in one buffer of `size` bytes. Null if memory has
  // run out.
  virtual char* Gather(size_t /*tail_bytes*/, size_t /*size*/) {
    return front_;
  }

 protected:
  // Moves the window on to within 64 bytes of `offset`.
  virtual void Drain(size_t /*offset*/) {}

  char* front_;
  char* window_;
  size_t window_begin_ = 0;
  size_t window_end_ = SIZE_MAX;  // The window holds the tail up to here.
};

}  // namespace aleph::internal

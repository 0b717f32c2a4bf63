// The destination that the Sealer and a LayoutWriter write a filter block to.
//
//   [front: wide list, index] [tail: the rest of the body] [trailer]
//
// The front is written in any order, and the tail from first byte to last. This
// class writes both directly to the block's buffer. A subclass may instead hold
// only a sliding window of the tail, so that the block's buffer need not be
// allocated until the end.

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

  // Returns where to write `bytes` bytes, at most BlockPlan::max_claim_bytes,
  // at `offset` in the tail. The caller must not change any byte before
  // `offset` afterwards.
  ALEPH_INLINE char* Claim(size_t offset, size_t bytes) {
    if (ALEPH_UNLIKELY(offset + bytes > window_end_)) Drain(offset);
    return window_ + (offset - window_begin_);
  }

  // Returns a buffer of `size` bytes that starts with the front and the tail,
  // or null if memory has run out.
  virtual char* Gather(size_t /*tail_bytes*/, size_t /*size*/) {
    return front_;
  }

 protected:
  // Slides the window forward, so that it starts at most 64 bytes before
  // `offset`.
  virtual void Drain(size_t /*offset*/) {}

  char* front_;
  char* window_;
  size_t window_begin_ = 0;
  size_t window_end_ = SIZE_MAX;  // The window holds the tail up to here.
};

}  // namespace aleph::internal

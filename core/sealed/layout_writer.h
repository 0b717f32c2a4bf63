// What is asked of a layout: a plan, and then one part at a time.

#pragma once

#include <cstddef>
#include <cstdint>

#include "core/sealed/block_output.h"
#include "core/sealed/trailer.h"

namespace aleph::internal {

struct PlanRequest {
  uint64_t cells;
  double rate;
  // How often a query shares its cell with a key: at most half of `rate`.
  double collision_rate;
  int cell_bits;
  // The cells that are the second or later of one short prefix.
  uint64_t extra_cells = 0;
  // The most cells that one prefix gives.
  uint64_t longest_span = 1;
  // With 1, the layout takes version 2 only for a block that is too small to
  // carry version 1's fixed bytes.
  uint8_t least_version = 1;
};

// What a body seems to hold, from a few of its bytes.
struct BodyEstimate {
  double cells;
  double rate;
};

struct BlockPlan {
  Trailer trailer;
  uint64_t cells = 0;
  // The most that the body can take, and what at least 19 in 20 stay within.
  size_t body_bytes = 0;
  size_t likely_body_bytes = 0;
  // The start of the body, which is written in any order.
  size_t index_bytes = 0;
  // The most that the writer claims of the rest at once.
  size_t most_claim = 0;
  // A part with more cells than this matches everything.
  size_t max_part_cells = 0;
  // A prefix that spans more than 2^narrow_bits cells goes in the wide list.
  int narrow_bits = 0;
  // The rate aimed at, beyond what the table's own prefixes match.
  double rate = 0;

  // Likewise for the whole block.
  size_t Bytes() const { return body_bytes + OtherBytes(); }
  size_t LikelyBytes() const { return likely_body_bytes + OtherBytes(); }

  size_t FrontBytes() const { return size_t{8} * trailer.wide + index_bytes; }

 private:
  size_t OtherBytes() const {
    return size_t{8} * trailer.wide + TrailerBytes(trailer);
  }
};

// Writes up to plan.body_bytes, and may scribble where the trailer will be.
// Parts come in order, each exactly once.
class LayoutWriter {
 public:
  // A cell is given as its place in the part. Cells come in any order, and may
  // repeat.
  virtual void Write(const uint64_t* cells, size_t count) = 0;
  virtual void WriteMatchAll() = 0;

  // Returns the bytes used after the index. May lower the layout's own fields
  // of the trailer.
  virtual size_t Finish(Trailer& trailer) = 0;

 protected:
  // A writer owns nothing, and goes with the memory that it lies in.
  ~LayoutWriter() = default;
};

}  // namespace aleph::internal

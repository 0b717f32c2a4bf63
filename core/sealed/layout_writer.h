// The interface for writing a layout: first the layout turns a PlanRequest into
// a BlockPlan, and then its LayoutWriter encodes one part at a time. sealer.h
// explains cells and parts.

#pragma once

#include <cstddef>
#include <cstdint>

#include "core/sealed/block_output.h"
#include "core/sealed/trailer.h"

namespace aleph::internal {

struct PlanRequest {
  uint64_t cells;
  double rate;
  // The probability that an absent key has the same cell as a key that was
  // added. At most half of `rate`.
  double collision_rate;
  int cell_bits;
  // A hash prefix shorter than a cell gives several cells. This counts all but
  // the first cell of each such prefix.
  uint64_t extra_cells = 0;
  // The most cells that any one hash prefix gives.
  uint64_t longest_span = 1;
  // The lowest format version allowed. With 1, the layout still uses version 2
  // for a block so small that version 1's fixed overhead would matter.
  uint8_t min_version = 1;
};

// A block body's cells and false-positive rate, estimated from a few of its
// bytes.
struct BodyEstimate {
  double cells;
  double rate;
};

struct BlockPlan {
  Trailer trailer;
  uint64_t cells = 0;
  // The body's maximum size, and a size that at least 19 bodies in 20 stay
  // within.
  size_t body_bytes = 0;
  size_t likely_body_bytes = 0;
  // The size of the index, which starts the body and is written in any order.
  size_t index_bytes = 0;
  // The most bytes that the writer requests in one call of
  // BlockOutput::Claim().
  size_t max_claim_bytes = 0;
  // A part with more cells than this matches everything.
  size_t max_part_cells = 0;
  // A hash prefix that spans more than 2^narrow_bits cells goes in the wide
  // list.
  int narrow_bits = 0;
  // The planned false-positive rate, in addition to the rate of the table's own
  // hash prefixes.
  double rate = 0;

  // The maximum size and the likely size of the whole block.
  size_t Bytes() const { return body_bytes + OtherBytes(); }
  size_t LikelyBytes() const { return likely_body_bytes + OtherBytes(); }

  size_t FrontBytes() const { return size_t{8} * trailer.wide + index_bytes; }

 private:
  size_t OtherBytes() const {
    return size_t{8} * trailer.wide + TrailerBytes(trailer);
  }
};

// Writes a body of up to plan.body_bytes, and may overwrite the bytes where the
// trailer will go. Each part gets one call of Write() or WriteMatchAll(), in
// order.
class LayoutWriter {
 public:
  // Writes the next part. Each cell is given as its position inside the part
  // (Scaled::fraction). Cells may come in any order, and may repeat.
  virtual void Write(const uint64_t* cells, size_t count) = 0;
  virtual void WriteMatchAll() = 0;

  // Returns the bytes written after the index. May lower the trailer's
  // layout-specific fields.
  virtual size_t Finish(Trailer& trailer) = 0;

 protected:
  // A writer owns no resources. The Sealer frees its memory without calling a
  // destructor.
  ~LayoutWriter() = default;
};

}  // namespace aleph::internal

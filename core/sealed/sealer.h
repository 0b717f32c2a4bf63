// Seals a table: converts its hash prefixes into an immutable filter block, in
// one pass in hash order.
//
// A block stores cells. A cell is a hash truncated to the block's `cell_bits`
// bits. The range of hashes is divided into equal parts, and the layout encodes
// the cells of each part together.
//
// A hash prefix shorter than a cell matches several cells, and all of them are
// written, or else the prefix goes in the wide list (wide_list.h). So a block
// has no false negatives, whatever the lengths of the prefixes.

#pragma once

#include <cstdint>

#include "core/bits.h"
#include "core/sealed/layout_writer.h"
#include "core/table/region.h"

namespace aleph::internal {

class Sealer {
 public:
  // `depth` is the lowest depth of any pocket. `output` must outlive the
  // sealer.
  Sealer(const BlockPlan& plan, int depth, BlockOutput& output,
         MemorySource* memory);

  // False if the constructor ran out of memory. Call nothing else in that case.
  bool Ready() const { return writer_ != nullptr; }

  // Call once for each pocket, in hash order. `prefixes` lie inside `range`. If
  // `crowded`, the block will match every hash in `range`.
  void AddPocket(uint64_t range, bool crowded, const uint64_t* prefixes,
                 size_t count);

  // Returns the size of the block, or 0 if the output has run out of memory.
  size_t Finish();

 private:
  // The cells collected so far for one part. Only the parts that overlap the
  // current pocket are open, and they are kept in a ring buffer.
  struct Part {
    uint64_t* next;
    uint64_t* end;
    bool crowded;
  };
  struct OpenParts {
    Part& Of(uint64_t part) const { return ring[part & mask]; }

    Part* ring;
    uint64_t mask;
    uint64_t parts;
  };

  uint64_t PartOf(uint64_t hash) const;
  uint64_t* FirstCell(const Part& part) const {
    return part.end - plan_.max_part_cells;
  }
  ALEPH_INLINE void AddCell(const OpenParts& open, uint64_t cell) const {
    const Scaled place = Scale(cell, open.parts);
    Part& part = open.Of(place.part);
    if (ALEPH_UNLIKELY(part.next == part.end)) DropRepeatedCells(part);
    *part.next++ = place.fraction;
  }
  size_t AddToTwoParts(const uint64_t* prefixes, size_t count);
  void AddShortPrefix(uint64_t prefix);
  void DropRepeatedCells(Part& part) const;
  void WritePartsBefore(uint64_t end);

  const BlockPlan plan_;
  BlockOutput& output_;
  Region scratch_;
  LayoutWriter* writer_ = nullptr;  // Constructed in scratch_.
  OpenParts open_{};
  uint64_t next_part_ = 0;
  uint64_t wide_count_ = 0;
};

}  // namespace aleph::internal

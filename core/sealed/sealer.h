// The walk from a table's entries to a layout's cells, in one ordered pass.
//
// An entry stands for an interval of hashes, and every cell in that interval
// is written. That is why a sealed block has no false negative, whatever the
// length of the entry.

#pragma once

#include <cstdint>

#include "core/bits.h"
#include "core/sealed/layout_writer.h"
#include "core/table/region.h"

namespace aleph::internal {

class Sealer {
 public:
  // No pocket is shallower than `depth`. `output` must outlive the sealer.
  Sealer(const BlockPlan& plan, int depth, BlockOutput& output,
         MemorySource* memory);

  // False if there was no memory to work in; then call nothing else.
  bool Ready() const { return writer_ != nullptr; }

  // Takes the pockets in hash order, each once, with prefixes inside `range`.
  // A crowded pocket matches all of its range.
  void AddPocket(uint64_t range, bool crowded, const uint64_t* prefixes,
                 size_t count);

  // Returns the size of the block, or 0 if the output has run out of memory.
  size_t Finish();

 private:
  // The parts that the current pocket overlaps are open: they collect cells.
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
  void AddShortPrefix(uint64_t prefix);
  void DropRepeatedCells(Part& part) const;
  void WritePartsBefore(uint64_t end);

  const BlockPlan plan_;
  BlockOutput& output_;
  Region scratch_;
  LayoutWriter* writer_ = nullptr;  // In scratch_.
  OpenParts open_{};
  uint64_t next_part_ = 0;
  uint64_t wide_count_ = 0;
};

}  // namespace aleph::internal

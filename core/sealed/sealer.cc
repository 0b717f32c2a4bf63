#include "core/sealed/sealer.h"

#include <new>
#include <type_traits>

#include "core/sealed/layouts.h"
#include "core/sealed/wide_list.h"
#include "core/table/prefix.h"

namespace aleph::internal {

Sealer::Sealer(const BlockPlan& plan, int depth, BlockOutput& output,
               MemorySource* memory)
    : plan_(plan), output_(output), scratch_(memory) {
  uint64_t ring = 2;
  while (ring < (uint64_t{plan.trailer.parts} >> depth) + 2) ring *= 2;
  WithLayout(
      LayoutOf(plan.trailer.kind).value_or(Layout{}), [&](auto description) {
        using Writer = typename decltype(description)::Writer;
        static_assert(std::is_trivially_destructible_v<Writer>);
        const size_t ring_bytes =
            ring * (sizeof(Part) + 8 * plan.max_part_cells);
        char* scratch = scratch_.Allocate(ring_bytes + sizeof(Writer) +
                                          Writer::ScratchBytes(plan));
        if (scratch == nullptr) return;

        open_ = {reinterpret_cast<Part*>(scratch), ring - 1,
                 plan.trailer.parts};
        auto* cells = reinterpret_cast<uint64_t*>(open_.ring + ring);
        for (uint64_t i = 0; i < ring; ++i) {
          open_.Of(i) = {cells, cells + plan.max_part_cells, false};
          cells += plan.max_part_cells;
        }
        scratch += ring_bytes;
        writer_ = new (scratch) Writer(plan, output_, scratch + sizeof(Writer));
      });
}

void Sealer::AddPocket(uint64_t range, bool crowded, const uint64_t* prefixes,
                       size_t count) {
  WritePartsBefore(PartOf(FirstHash(range)));
  if (crowded) {
    for (uint64_t part = next_part_; part <= PartOf(LastHash(range)); ++part) {
      open_.Of(part).crowded = true;
    }
  }
  const uint64_t cell_mask = HighBits(plan_.trailer.cell_bits);
  const OpenParts open = open_;  // A copy, so that it stays in registers.
  for (size_t i = 0; i < count; ++i) {
    if (ALEPH_UNLIKELY((prefixes[i] & ~cell_mask) == 0)) {
      AddShortPrefix(prefixes[i]);
    } else {
      AddCell(open, prefixes[i] & cell_mask);
    }
  }
}

size_t Sealer::Finish() {
  WritePartsBefore(plan_.trailer.parts);
  FinishWideList(reinterpret_cast<uint64_t*>(output_.Front()), wide_count_,
                 plan_.trailer.wide);
  Trailer trailer = plan_.trailer;
  const size_t tail_bytes = writer_->Finish(trailer);
  const size_t size = plan_.FrontBytes() + tail_bytes + TrailerBytes(trailer);
  char* block = output_.Gather(tail_bytes, size);
  if (block == nullptr) return 0;
  WriteTrailer(trailer, block, size);
  return size;
}

uint64_t Sealer::PartOf(uint64_t hash) const {
  return Scale(hash & HighBits(plan_.trailer.cell_bits), plan_.trailer.parts)
      .part;
}

void Sealer::AddShortPrefix(uint64_t prefix) {
  const int cell_bits = plan_.trailer.cell_bits;
  // A zero, or more wide prefixes than were planned, can only come from a
  // corrupted table.
  if (prefix == 0) return;
  const int missing = cell_bits - Length(prefix);
  if (missing <= plan_.narrow_bits) {
    for (uint64_t i = 0; i >> missing == 0; ++i) {
      AddCell(open_, FirstHash(prefix) | i << (64 - cell_bits));
    }
  } else if (wide_count_ < plan_.trailer.wide) {
    Put(output_.Front() + 8 * wide_count_++, prefix);
  } else {
    for (uint64_t i = 0; i <= open_.mask; ++i) open_.Of(i).crowded = true;
  }
}

void Sealer::DropRepeatedCells(Part& part) const {
  uint64_t* cells = FirstCell(part);
  const size_t kept =
      part.crowded ? 0 : DropRepeats(cells, plan_.max_part_cells);
  // If under a sixteenth of the room was freed, let the part match everything.
  // Otherwise it could be sorted again for every few cells added.
  if (kept > plan_.max_part_cells * 15 / 16) part.crowded = true;
  part.next = part.crowded ? cells : cells + kept;
}

void Sealer::WritePartsBefore(uint64_t end) {
  for (; next_part_ < end; ++next_part_) {
    Part& part = open_.Of(next_part_);
    uint64_t* cells = FirstCell(part);
    if (part.crowded) {
      writer_->WriteMatchAll();
    } else {
      writer_->Write(cells, part.next - cells);
    }
    part = {cells, part.end, false};
  }
}

}  // namespace aleph::internal

#include "core/sealed/sealer.h"

#include <algorithm>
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
  size_t i = PartOf(LastHash(range)) <= next_part_ + 1
                 ? AddToTwoParts(prefixes, count)
                 : 0;
  for (; i < count; ++i) {
    if (ALEPH_UNLIKELY((prefixes[i] & ~cell_mask) == 0)) {
      AddShortPrefix(prefixes[i]);
    } else {
      AddCell(open, prefixes[i] & cell_mask);
    }
  }
}

// The quick way for a pocket that lies in the next two parts, as it does in the
// compact layout: both ends stay in registers. Stops at a hash prefix that is
// shorter than a cell, or where a part could fill up. Returns how many it
// added.
size_t Sealer::AddToTwoParts(const uint64_t* prefixes, size_t count) {
  Part& first = open_.Of(next_part_);
  Part& second = open_.Of(next_part_ + 1);
  count = std::min<size_t>(
      count, std::min(first.end - first.next, second.end - second.next));
  const uint64_t cell_mask = HighBits(plan_.trailer.cell_bits);
  const uint64_t parts = open_.parts;
  const uint64_t first_part = next_part_;
  uint64_t* const first_cells = first.next;
  uint64_t* const second_cells = second.next;
  size_t added = 0;
  size_t in_second = 0;
  for (; added < count && (prefixes[added] & ~cell_mask) != 0; ++added) {
    // Write to both parts and advance only one, to avoid a branch.
    const Scaled place = Scale(prefixes[added] & cell_mask, parts);
    first_cells[added - in_second] = second_cells[in_second] = place.fraction;
    in_second += (place.part - first_part) & 1;
  }
  first.next += added - in_second;
  second.next += in_second;
  return added;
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

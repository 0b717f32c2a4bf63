#include "core/sealed/compact_writer.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/kernels/dispatch.h"

namespace aleph::internal {
namespace {

// An equation covers 63 rows after its start, so a segment needs one more tile
// than its rows fill.
uint64_t SegmentTiles(uint64_t rows) {
  return rows == 0 ? 0 : CeilDiv(rows, 64) + 1;
}

uint64_t ResultBytes(const BlockPlan& plan) {
  return CeilDiv(CompactShape::From(plan.trailer).columns + 1, 8);
}

}  // namespace

// The cells in a full segment have a standard deviation of 128, or 256 if every
// hash prefix gives four cells. Allowing an eighth above the mean is eight
// standard deviations even then.
uint64_t CompactWriter::MaxSegmentTiles(const BlockPlan& plan) {
  const uint64_t parts =
      std::min<uint64_t>(plan.trailer.parts, CompactShape::kSegmentParts);
  const uint64_t rows = std::min(parts * kPartCells * 9 / 8, plan.cells);
  return SegmentTiles(rows + parts * kSpareRows + kMaxRetryRows);
}

size_t CompactWriter::ScratchBytes(const BlockPlan& plan) {
  return 64 * MaxSegmentTiles(plan) * (sizeof(uint64_t) + ResultBytes(plan));
}

// Adds a part's equations to the band and returns true, or adds none and
// returns false if they are inconsistent.
struct CompactWriter::Eliminate {
  // Equations of earlier parts can have their pivots in up to this many of this
  // part's first rows.
  static constexpr size_t kQueuedRows = 63;
  static constexpr size_t kMaxEquations =
      kQueuedRows + kMaxPartCells + PortableKernel::kPaddingEquations;

  template <typename Kernel>
  ALEPH_INLINE static bool Run(CompactWriter* writer, const uint64_t* cells,
                               size_t count, uint64_t rows) {
    uint64_t* const coefficients =
        writer->coefficients_ + writer->segment_rows_;
    const auto results = [&](uint64_t byte) {
      return writer->Results(byte) + writer->segment_rows_;
    };
    const uint64_t result_bytes = writer->result_bytes_;
    alignas(64) std::array<uint64_t, kMaxEquations> terms;
    alignas(64) std::array<uint64_t, kMaxEquations> heads;

    // Put the equations already in those rows first, shifted as if they started
    // in row 0, so that they keep their pivots.
    size_t queued = 0;
    for (size_t row = 0; writer->segment_rows_ != 0 && row < kQueuedRows;
         ++row) {
      terms[queued] = coefficients[row] << row;
      heads[queued] = uint64_t{results(0)[row]} << 32;
      for (uint64_t byte = 1; byte < result_bytes; ++byte) {
        heads[queued] |= uint64_t{results(byte)[row]} << (32 + 8 * byte);
      }
      queued += coefficients[row] & 1;
    }
    SortByStart(cells, count, rows, &terms[queued], &heads[queued]);
    const size_t end = queued + count;
    std::fill_n(&terms[end], Kernel::kPaddingEquations, 0);
    std::fill_n(&heads[end], Kernel::kPaddingEquations, Kernel::kNoHead);
    Kernel::Eliminate(terms.data(), heads.data(), end);

    // An equation reduced to no coefficients is redundant if its results are
    // zero too, and inconsistent otherwise.
    uint64_t unmet = 0;
    for (size_t i = queued; i < end; ++i) {
      unmet |= heads[i] & -uint64_t{terms[i] == 0};
    }
    if ((unmet >> 32 & LowBits(writer->shape_.columns + 1)) != 0) return false;

    uint8_t* const low_results = results(0);
    for (size_t i = queued; i < end; ++i) {
      const uint64_t own = terms[i];
      const uint64_t head = heads[i];
      if (ALEPH_UNLIKELY(own == 0)) continue;
      const uint64_t row = (head & Kernel::kNoHead) + __builtin_ctzll(own);
      coefficients[row] = own >> __builtin_ctzll(own);
      low_results[row] = static_cast<uint8_t>(head >> 32);
      for (uint64_t byte = 1; byte < result_bytes; ++byte) {
        results(byte)[row] = static_cast<uint8_t>(head >> (32 + 8 * byte));
      }
    }
    return true;
  }

  // Computes the cells' equations, sorted by start row with a counting sort.
  // One multiplication gives the running sums of four 16-bit counters.
  ALEPH_INLINE static void SortByStart(const uint64_t* cells, size_t count,
                                       uint64_t rows, uint64_t* terms,
                                       uint64_t* heads) {
    std::array<uint16_t, kMaxPartCells + kSpareRows + kMaxRetryRows + 3> next;
    std::array<uint16_t, kMaxPartCells> starts;
    std::array<uint16_t, kMaxPartCells> ranks;
    std::fill_n(next.data(), rows + 3, 0);
    for (size_t i = 0; i < count; ++i) {
      starts[i] = static_cast<uint16_t>(Equation::Of(cells[i], rows).start);
    }
    for (size_t i = 0; i < count; ++i) ranks[i] = next[starts[i]]++;
    uint64_t before = 0;
    for (size_t row = 0; row < rows; row += 4) {
      char* counters = reinterpret_cast<char*>(&next[row]);
      const uint64_t sums = Load<uint64_t>(counters) * 0x0001'0001'0001'0001;
      Put(counters, (sums << 16) + before * 0x0001'0001'0001'0001);
      before += sums >> 48;
    }
    for (size_t i = 0; i < count; ++i) {
      const Equation equation = Equation::Of(cells[i], rows);
      const size_t at = next[starts[i]] + ranks[i];
      terms[at] = equation.coefficients;
      heads[at] = uint64_t{equation.result} << 32 | starts[i];
    }
  }
};

// Back-substitutes the segment into its tiles, from the last row up.
struct CompactWriter::Solve {
  template <typename Kernel>
  ALEPH_INLINE static void Run(const CompactWriter* writer, uint64_t tiles) {
    const CompactShape shape = writer->shape_;
    std::array<uint64_t, CompactShape::kMaxColumns + 1> solved{};
    for (uint64_t tile = tiles; tile-- > 0;) {
      const uint64_t columns = shape.Columns(writer->segment_tile_ + tile);
      for (uint64_t first = 0; first < columns; first += 8) {
        Kernel::Substitute(writer->coefficients_ + 64 * tile,
                           writer->Results(first / 8) + 64 * tile,
                           &solved[first],
                           std::min<uint64_t>(columns - first, 8));
      }
      std::memcpy(writer->Tiles(writer->segment_tile_ + tile), solved.data(),
                  8 * columns);
    }
  }
};

CompactWriter::CompactWriter(const BlockPlan& plan, BlockOutput& output,
                             char* band)
    : shape_(CompactShape::From(plan.trailer)),
      trailer_(plan.trailer),
      planned_cells_(plan.cells),
      band_rows_(64 * MaxSegmentTiles(plan)),
      first_tiles_(output.Front() + size_t{8} * trailer_.wide),
      first_rows_(first_tiles_ + CompactShape::BaseBytes(trailer_)),
      output_(output),
      max_tile_bytes_(plan.body_bytes - plan.index_bytes),
      coefficients_(reinterpret_cast<uint64_t*>(band)),
      results_(reinterpret_cast<uint8_t*>(coefficients_ + band_rows_)),
      result_bytes_(ResultBytes(plan)) {
  std::memset(band, 0, ScratchBytes(plan));
}

// The false-positive rate depends on the fraction of parts that lie before the
// extra column starts. If keys repeat, the first parts can take far fewer rows
// than planned, which would put too many parts there. In that case, start the
// extra column at the current row.
void CompactWriter::AdjustExtraColumn() {
  const uint64_t row = 64 * segment_tile_ + segment_rows_;
  const uint64_t extra_row = 64 * shape_.first_extra_tile;
  if (row >= extra_row) return;
  const uint64_t planned_row =
      part_ * (planned_cells_ / trailer_.parts + kSpareRows) +
      part_ / CompactShape::kSegmentParts * kSegmentRows;
  if (planned_row >= extra_row &&
      static_cast<double>(extra_row - row) >
          kQueueRows + 3 * std::sqrt(static_cast<double>(planned_row))) {
    shape_.first_extra_tile = row / 64;
  }
}

void CompactWriter::Write(const uint64_t* cells, size_t count) {
  AdjustExtraColumn();
  const uint64_t queue =
      segment_rows_ == 0 ? std::min<uint64_t>(count, kQueueRows) : 0;
  for (uint64_t more = 0; more <= kMaxRetryRows;
       more += std::max<uint64_t>(more, 1)) {
    const uint64_t rows = count + kSpareRows - queue + more;
    const uint64_t tiles = SegmentTiles(segment_rows_ + rows);
    if (64 * tiles > band_rows_ ||
        shape_.Offset(segment_tile_ + tiles) > max_tile_bytes_) {
      break;
    }
    if (Dispatch<Eliminate>()(this, cells, count, rows)) {
      EndPart(rows);
      return;
    }
  }
  WriteMatchAll();
}

void CompactWriter::EndPart(uint64_t rows) {
  char* entry = first_rows_ + CompactShape::RowEntryOffset(part_);
  Put(entry, static_cast<uint16_t>(segment_rows_));
  segment_rows_ += rows;
  Put(entry + 2, static_cast<uint16_t>(segment_rows_));
  const uint64_t segment = part_++ / CompactShape::kSegmentParts;
  const bool last = part_ == trailer_.parts;
  if (part_ % CompactShape::kSegmentParts != 0 && !last) return;

  const uint64_t tiles = SegmentTiles(segment_rows_);
  if (first_tiles_ != first_rows_) {
    Put(first_tiles_ + 4 * segment, static_cast<uint32_t>(segment_tile_));
  }
  Dispatch<Solve>()(this, tiles);
  if (last) return;
  std::fill_n(coefficients_, 64 * tiles, 0);
  std::fill_n(results_, result_bytes_ * band_rows_, 0);
  segment_tile_ += tiles;
  segment_rows_ = 0;
}

char* CompactWriter::Tiles(uint64_t tile) const {
  const uint64_t begin = shape_.Offset(segment_tile_);
  const uint64_t end =
      shape_.Offset(segment_tile_ + SegmentTiles(segment_rows_));
  return output_.Claim(begin, end - begin) + (shape_.Offset(tile) - begin);
}

uint64_t CompactWriter::CutLastTiles() {
  uint64_t row = 64 * SegmentTiles(segment_rows_) - 1;
  while (row > 0 && coefficients_[row] == 0) --row;
  const uint64_t tile = segment_tile_ + row / 64;
  const uint64_t columns = shape_.Columns(tile);
  if (row % 64 >= CompactShape::kMaxCutRows) return shape_.Offset(tile + 1);
  const uint64_t bytes = CeilDiv((row % 64 + 1) * columns, 8);
  const uint64_t rows = shape_.RowsIn(tile, bytes);

  char* const out = Tiles(tile);
  std::array<char, size_t{8} * (CompactShape::kMaxColumns + 1)> packed{};
  for (uint64_t column = 0; column < columns; ++column) {
    char* at = &packed[column * rows / 8];
    Put(at, Load<uint64_t>(at) | Load<uint64_t>(out + 8 * column)
                                     << column * rows % 8);
  }
  std::memcpy(out, packed.data(), bytes);
  return shape_.Offset(tile) + bytes;
}

size_t CompactWriter::Finish(Trailer& trailer) {
  shape_.To(trailer);
  return trailer_.version == 2 && segment_rows_ != 0
             ? CutLastTiles()
             : shape_.Offset(segment_tile_ + SegmentTiles(segment_rows_));
}

}  // namespace aleph::internal

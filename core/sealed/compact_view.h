// The compact layout, as a query reads it. docs/formats.md gives every byte.
//
//   [first tile of each segment] [first row of each part] [tiles]
//
// The tiles are the solution of a banded linear system over GF(2), as in a
// Ribbon filter (Dillinger and Walzer, 2021): for every cell that was added,
// the 64 rows from its start, weighted by its coefficients, sum to its result.
// Each part has as many rows as it had cells, so next to none are spare.

#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "core/bits.h"
#include "core/sealed/trailer.h"

namespace aleph::internal {

struct CompactShape {
  // A segment is a system of its own.
  static constexpr uint64_t kSegmentParts = 64;
  static constexpr uint64_t kMaxColumns = 31;

  static CompactShape From(const Trailer& trailer) {
    return {trailer.layout_word, trailer.layout_byte};
  }
  void To(Trailer& trailer) const {
    trailer.layout_word = static_cast<uint32_t>(first_extra_tile);
    trailer.layout_byte = static_cast<uint8_t>(columns);
  }

  static uint64_t Segments(uint64_t parts) {
    return CeilDiv(parts, kSegmentParts);
  }
  // Each segment's list of first rows ends with one more entry.
  static uint64_t RowEntryOffset(uint64_t part) {
    return 2 * (part + part / kSegmentParts);
  }
  // In version 2 a lone segment does not store its first tile, which is 0.
  static uint64_t BaseBytes(const Trailer& trailer) {
    const uint64_t segments = Segments(trailer.parts);
    return segments == 1 && trailer.version == 2 ? 0 : 4 * segments;
  }
  static uint64_t IndexBytes(const Trailer& trailer) {
    return BaseBytes(trailer) + 2 * (trailer.parts + Segments(trailer.parts));
  }

  // A tile is 64 rows, stored as one word per column.
  uint64_t Columns(uint64_t tile) const { return columns + 1 + IfNarrow(tile); }
  uint64_t Offset(uint64_t tile) const {
    return 8 * (tile * columns + ((tile - first_extra_tile) & ~IfNarrow(tile)));
  }
  // All ones before the extra column, or else zero. A comparison would become a
  // branch, and the hash decides which way it goes.
  uint64_t IfNarrow(uint64_t tile) const {
    return -((tile - first_extra_tile) >> 63);
  }

  // The rows of a tile with `bytes` left for it: version 2 cuts the last one
  // short. A column of up to kMostCutRows is one load at any bit offset.
  static constexpr uint64_t kMostCutRows = 56;
  uint64_t RowsIn(uint64_t tile, uint64_t bytes) const {
    if (bytes >= 8 * Columns(tile)) return 64;
    return std::min<uint64_t>(
        static_cast<uint32_t>(8 * bytes) / static_cast<uint32_t>(Columns(tile)),
        kMostCutRows);
  }

  // Later tiles have one more column, for a fractional number of bits.
  uint64_t first_extra_tile;
  uint64_t columns;
};

struct Equation {
  // `cell` is its place in a part of `rows` rows.
  ALEPH_INLINE static Equation Of(uint64_t cell, uint64_t rows) {
    const uint64_t folded = cell ^ cell >> 32;
    const Scaled product = Scale(folded, 0x9e3779b97f4a7c15);
    const uint64_t mixed = product.part ^ product.fraction;
    return {(folded * 0xd1b54a32d192ed03 >> 32) * rows >> 32, mixed | 1,
            static_cast<uint32_t>(mixed * 0xaef17502108ef2d9 >> 32)};
  }

  uint64_t start;
  uint64_t coefficients;
  uint32_t result;
};

class CompactView {
 public:
  // The trailer must follow `body`. False if they cannot belong together.
  bool Open(std::string_view body, const Trailer& trailer);

  // The rows before the end of the last part.
  double RowsUsed(uint64_t parts) const {
    const uint64_t last = CompactShape::Segments(parts) - 1;
    return 64.0 * Load<uint32_t>(first_tiles_ + 4 * last) +
           Load<uint16_t>(first_rows_ +
                          CompactShape::RowEntryOffset(parts - 1) + 2);
  }

  // What is left to do once the index has been read. If `words` is null, that
  // is ContainsSlowly().
  struct Probe {
    const char* words;
    uint64_t first_terms;
    uint64_t second_terms;
    uint32_t result;
    uint32_t columns;
  };

  std::string_view Index(const Trailer& trailer) const {
    return {first_rows_, CompactShape::RowEntryOffset(trailer.parts)};
  }

  // Two guesses, neither of which waits for the part's first row. The first is
  // out by a few hundred bytes in a block of 1M keys, which is enough to start
  // looking up the page. The second takes parts to have 4 tiles each, and is
  // out by about one.
  ALEPH_INLINE void PrefetchGuess(uint64_t hash, Scaled cell) const {
    const auto tiles = reinterpret_cast<uintptr_t>(tiles_);
    PrefetchAddress(tiles + Scale(hash, size_).part);
    const uintptr_t guess =
        tiles + shape_.Offset(FirstTile(cell.part) +
                              cell.part % CompactShape::kSegmentParts * 4 +
                              Equation::Of(cell.fraction, 4).start);
    for (uintptr_t line = 0; line < 4; ++line) {
      PrefetchAddress(guess - 32 + 64 * line);
    }
  }

  // An equation that starts at row 70 has its first 58 coefficients in tile 1,
  // moved up by 6, and its last 6 at the bottom of tile 2.
  ALEPH_INLINE Probe Locate(Scaled cell) const {
    const Rows rows = RowsOf(cell.part);
    const Equation equation = Equation::Of(cell.fraction, rows.count);
    const uint64_t start = rows.first + equation.start;
    const uint64_t offset = shape_.Offset(start / 64);
    if (ALEPH_UNLIKELY(rows.count <= 0 || offset >= quick_end_)) return {};
    return {tiles_ + offset, equation.coefficients << start % 64,
            equation.coefficients >> 1 >> ~start % 64, equation.result,
            static_cast<uint32_t>(shape_.Columns(start / 64))};
  }

  ALEPH_INLINE static void Prefetch(const Probe& probe) {
    const auto words = reinterpret_cast<uintptr_t>(probe.words);
    PrefetchAddress(words);
    PrefetchAddress(words + uint64_t{8} * probe.columns);
    PrefetchAddress(words + uint64_t{16} * probe.columns + 8);
  }

  template <typename Kernel, typename Slowly>
  ALEPH_INLINE bool Contains(const Probe& probe, const Slowly& slowly) const {
    if (ALEPH_UNLIKELY(probe.words == nullptr)) return slowly();
    const uint64_t columns = probe.columns;
    return Kernel::Parities(probe.words, probe.first_terms,
                            probe.words + 8 * columns, probe.second_terms,
                            columns) == (probe.result & LowBits(columns));
  }

  // For the last tiles, and for parts that match everything or are damaged.
  template <typename Kernel>
  ALEPH_INLINE bool ContainsSlowly(Scaled cell) const {
    const Rows rows = RowsOf(cell.part);
    if (rows.count <= 0) return true;
    const Equation equation = Equation::Of(cell.fraction, rows.count);
    const uint64_t start = rows.first + equation.start;
    const uint64_t tile = start / 64;
    const uint64_t columns = shape_.Columns(tile);
    if (size_ == 0 ||
        (!may_be_cut_ && shape_.Offset(tile) + 16 * columns > size_)) {
      return true;
    }

    const Tile first = Stored(tile, equation.coefficients << start % 64);
    const Tile second =
        Stored(tile + 1, equation.coefficients >> 1 >> ~start % 64);
    uint64_t sums = 0;
    for (uint64_t column = columns; column-- > 0;) {
      sums =
          2 * sums + Kernel::Parity(first.Terms(column) ^ second.Terms(column));
    }
    return sums == (equation.result & LowBits(columns));
  }

 private:
  // Of the part's segment.
  ALEPH_INLINE uint64_t FirstTile(uint64_t part) const {
    return Load<uint32_t>(first_tiles_ +
                          4 * (part / CompactShape::kSegmentParts));
  }

  struct Rows {
    uint64_t first;  // Counted from the first tile.
    int64_t count;
  };
  ALEPH_INLINE Rows RowsOf(uint64_t part) const {
    const char* entry = first_rows_ + CompactShape::RowEntryOffset(part);
    const int64_t first = Load<uint16_t>(entry);
    return {64 * FirstTile(part) + first, Load<uint16_t>(entry + 2) - first};
  }

  // A tile's columns follow one another, each of `rows` bits.
  struct Tile {
    uint64_t Terms(uint64_t column) const {
      const uint64_t at = column * rows;
      return Load<uint64_t>(bytes + at / 8) >> at % 8 & terms;
    }

    const char* bytes;
    uint64_t rows;
    uint64_t terms;
  };
  Tile Stored(uint64_t tile, uint64_t terms) const {
    const uint64_t offset = shape_.Offset(tile);
    if (offset >= size_) return {tiles_, 0, 0};
    const uint64_t rows = shape_.RowsIn(tile, size_ - offset);
    return {tiles_ + offset, rows, rows == 64 ? terms : terms & LowBits(rows)};
  }

  const char* first_tiles_;
  const char* first_rows_;
  const char* tiles_;
  // A kernel may read two tiles from any offset before this.
  uint64_t quick_end_;
  uint64_t size_;  // Of the tiles.
  CompactShape shape_;
  bool may_be_cut_;
};

}  // namespace aleph::internal

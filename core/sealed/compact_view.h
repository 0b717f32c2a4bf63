// Reads the compact layout. docs/formats.md specifies it, and sealer.h explains
// cells and parts.
//
//   [first tile of each segment] [first row of each part] [tiles]
//
// The tiles are the solution of a banded linear system over GF(2), as in a
// Ribbon filter (Dillinger and Walzer, 2021). Each cell gives an equation: a
// start row, 64 coefficients and a result. For every cell that was added, the
// XOR of the rows that its coefficients select equals its result. Each part has
// about as many rows as it has cells, so almost no rows are wasted.

#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "core/bits.h"
#include "core/sealed/trailer.h"

namespace aleph::internal {

struct CompactShape {
  // The parts in a segment. Each segment is solved as a separate linear system.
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
  // The offset of a part's entry in the list of first rows. Each segment has
  // one extra entry, for the end of its last part.
  static uint64_t RowEntryOffset(uint64_t part) {
    return 2 * (part + part / kSegmentParts);
  }
  // The size of the list of first tiles. In version 2, a block of one segment
  // leaves it out, since its only entry would be 0.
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
  // The inverse of Offset(): the number of whole tiles in `bytes`.
  uint64_t TilesIn(uint64_t bytes) const {
    const uint64_t words = bytes / 8;
    return words <= first_extra_tile * columns
               ? words / columns
               : (words + first_extra_tile) / (columns + 1);
  }
  // All ones if `tile` is before first_extra_tile, and otherwise zero. A
  // comparison here would compile to a branch that depends on the hash, and
  // would often be mispredicted.
  uint64_t IfNarrow(uint64_t tile) const {
    return -((tile - first_extra_tile) >> 63);
  }

  // RowsIn() gives the rows stored for a tile that has `bytes` bytes left in
  // the block: version 2 truncates the last tile. A truncated tile has at most
  // kMaxCutRows rows, so that one load reads a column at any bit offset.
  static constexpr uint64_t kMaxCutRows = 56;
  uint64_t RowsIn(uint64_t tile, uint64_t bytes) const {
    if (bytes >= 8 * Columns(tile)) return 64;
    return std::min<uint64_t>(
        static_cast<uint32_t>(8 * bytes) / static_cast<uint32_t>(Columns(tile)),
        kMaxCutRows);
  }

  // Tiles from first_extra_tile on have `columns` + 1 columns, and earlier ones
  // have `columns`. That gives a fractional number of bits per key.
  uint64_t first_extra_tile;
  uint64_t columns;
};

struct Equation {
  // The equation of a cell, in a part of `rows` rows. `cell` is the cell's
  // position inside the part (Scaled::fraction).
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
  // The trailer's bytes must follow `body` in memory. Returns false if the
  // trailer's fields are impossible for this body.
  bool Open(std::string_view body, const Trailer& trailer);

  // The number of rows up to the end of the last part.
  double RowsUsed(uint64_t parts) const {
    const uint64_t last = CompactShape::Segments(parts) - 1;
    return 64.0 * Load<uint32_t>(first_tiles_ + 4 * last) +
           Load<uint16_t>(first_rows_ +
                          CompactShape::RowEntryOffset(parts - 1) + 2);
  }

  // The state of a query after Locate() has read the index. `words` is null if
  // the query must use ContainsSlowPath().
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

  // Prefetches two guesses at the query's tiles, without waiting to read the
  // part's first row. The first guess is off by a few hundred bytes in a block
  // of 1 million keys, which is close enough to start the TLB lookup for the
  // page. The second assumes 4 tiles for each part, and is off by about one
  // tile.
  ALEPH_INLINE void PrefetchGuess(uint64_t hash, Scaled cell) const {
    const auto tiles = reinterpret_cast<uintptr_t>(tiles_);
    PrefetchAddress(tiles + shape_.Offset(Scale(hash, tile_count_).part));
    const uintptr_t guess =
        tiles + shape_.Offset(FirstTile(cell.part) +
                              cell.part % CompactShape::kSegmentParts * 4 +
                              Equation::Of(cell.fraction, 4).start);
    for (uintptr_t line = 0; line < 4; ++line) {
      PrefetchAddress(guess - 32 + 64 * line);
    }
  }

  // An equation spans two tiles. For example, one that starts at row 70 has its
  // first 58 coefficients in tile 1, shifted up by 6, and its last 6 at the
  // bottom of tile 2.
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

  template <typename Kernel, typename SlowPath>
  ALEPH_INLINE bool Contains(const Probe& probe,
                             const SlowPath& slow_path) const {
    if (ALEPH_UNLIKELY(probe.words == nullptr)) return slow_path();
    const uint64_t columns = probe.columns;
    return Kernel::Parities(probe.words, probe.first_terms,
                            probe.words + 8 * columns, probe.second_terms,
                            columns) == (probe.result & LowBits(columns));
  }

  // Handles the last tiles of the block, and parts that match everything or are
  // damaged.
  template <typename Kernel>
  ALEPH_INLINE bool ContainsSlowPath(Scaled cell) const {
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
  // The first tile of the segment that `part` is in.
  ALEPH_INLINE uint64_t FirstTile(uint64_t part) const {
    return Load<uint32_t>(first_tiles_ +
                          4 * (part / CompactShape::kSegmentParts));
  }

  struct Rows {
    uint64_t first;  // Counted from the block's first tile.
    int64_t count;
  };
  ALEPH_INLINE Rows RowsOf(uint64_t part) const {
    const char* entry = first_rows_ + CompactShape::RowEntryOffset(part);
    const int64_t first = Load<uint16_t>(entry);
    return {64 * FirstTile(part) + first, Load<uint16_t>(entry + 2) - first};
  }

  // A tile that may be truncated. Its columns are stored one after another,
  // each of `rows` bits.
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
  // The fast path may read two whole tiles starting at any offset below this.
  uint64_t quick_end_;
  uint64_t size_;  // The bytes of all the tiles.
  CompactShape shape_;
  uint32_t tile_count_;
  bool may_be_cut_;
};

}  // namespace aleph::internal

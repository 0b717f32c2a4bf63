// Writes the layout that compact_view.h reads. Each part's equations are
// eliminated as the part arrives, and each segment is solved as soon as it is
// complete. So only one segment's matrix (the band) exists at a time, and it
// stays in the CPU cache.

#pragma once

#include "core/sealed/compact_view.h"
#include "core/sealed/layout_writer.h"

namespace aleph::internal {

class CompactWriter final : public LayoutWriter {
 public:
  // The mean number of cells in a part. A part's 16-bit index entry then costs
  // 1/16 of a bit per cell. In larger parts, equations would find their pivots
  // further from their start rows.
  static constexpr uint64_t kPartCells = 256;
  // The cap on a part: the mean, plus twelve standard deviations, plus two
  // short hash prefixes of 64 cells each.
  static constexpr uint64_t kMaxPartCells = kPartCells + 12 * 16 + 2 * 64;
  // A part gets a row for each cell, and this many more.
  static constexpr uint64_t kSpareRows = 1;
  // An equation's pivot is roughly the first free row at or after its start, so
  // equations form a backlog, which is typically this many rows long. A
  // segment's first part gets this many rows fewer, so that the backlog forms
  // at once instead of leaving rows unused.
  static constexpr uint64_t kQueueRows = 16;
  // A part whose equations are inconsistent is retried with 1, 2, 4 and so on
  // up to this many more rows, which changes the rows that they start in.
  static constexpr uint64_t kMaxRetryRows = 64;

  // The mean rows that a segment takes beyond its cells and spare rows. Its
  // last tiles have 64 to 127 rows in which no equation starts, and its first
  // part saves kQueueRows.
  static constexpr uint64_t kSegmentRows = 96 - kQueueRows;

  // The most tiles that one segment can have under `plan`.
  static uint64_t MaxSegmentTiles(const BlockPlan& plan);

  // `band` has ScratchBytes(plan) bytes, aligned to 8.
  static size_t ScratchBytes(const BlockPlan& plan);
  CompactWriter(const BlockPlan& plan, BlockOutput& output, char* band);

  void Write(const uint64_t* cells, size_t count) override;
  void WriteMatchAll() override { EndPart(0); }
  size_t Finish(Trailer& trailer) override;

 private:
  struct Eliminate;
  struct Solve;

  uint8_t* Results(uint64_t byte) const { return results_ + byte * band_rows_; }
  void AdjustExtraColumn();
  void EndPart(uint64_t rows);
  // Returns where to write `tile`, which is in the current segment.
  char* Tiles(uint64_t tile) const;
  // For version 2: truncates the block after the last nonzero row, and returns
  // the bytes of tiles that remain.
  uint64_t CutLastTiles();

  CompactShape shape_;
  const Trailer trailer_;
  const uint64_t planned_cells_;
  const uint64_t band_rows_;
  char* const first_tiles_;
  char* const first_rows_;
  BlockOutput& output_;
  const uint64_t max_tile_bytes_;
  // The band: for each row, the coefficients of the equation whose pivot is in
  // that row, or zero.
  uint64_t* const coefficients_;
  // The equations' results: one array for each group of 8 columns, with a byte
  // for each row.
  uint8_t* const results_;
  const uint64_t result_bytes_;

  uint64_t part_ = 0;
  uint64_t segment_tile_ = 0;
  uint64_t segment_rows_ = 0;
};

}  // namespace aleph::internal

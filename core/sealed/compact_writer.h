// Writes the layout that compact_view.h reads. Equations are eliminated as they
// arrive and solved a segment at a time, so the band stays in cache and never
// exists whole.

#pragma once

#include "core/sealed/compact_view.h"
#include "core/sealed/layout_writer.h"

namespace aleph::internal {

class CompactWriter final : public LayoutWriter {
 public:
  // The mean cells of a part. Its 16 bits of index cost each a sixteenth of a
  // bit; in larger parts, equations queue longer for a row.
  static constexpr uint64_t kPartCells = 256;
  // Twelve deviations more, and two prefixes of 64 cells.
  static constexpr uint64_t kMostPartCells = kPartCells + 12 * 16 + 2 * 64;
  // A part gets a row for each cell, and this many more.
  static constexpr uint64_t kSpareRows = 1;
  // Equations take the first free row from their start, and the queue for rows
  // is about this long. A segment's first part gets that many rows fewer, so
  // that the queue forms at once instead of leaving rows empty.
  static constexpr uint64_t kQueueRows = 16;
  // A part whose equations contradict each other is tried again with 1, 2, 4
  // and up to this many more rows, which moves their starts.
  static constexpr uint64_t kMostRetryRows = 64;

  // A segment's last tiles hold 64 to 127 rows in which no equation starts.
  // This is the mean of what a segment adds to its cells and spare rows.
  static constexpr uint64_t kSegmentRows = 96 - kQueueRows;

  // The most tiles that a segment of this plan's can have.
  static uint64_t MostSegmentTiles(const BlockPlan& plan);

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
  void KeepTheRate();
  void EndPart(uint64_t rows);
  // The current segment's tiles, from `tile` on.
  char* Tiles(uint64_t tile) const;
  // Version 2 ends with the last row that is not zero.
  uint64_t CutLastTiles();

  CompactShape shape_;
  const Trailer trailer_;
  const uint64_t planned_cells_;
  const uint64_t band_rows_;
  char* const first_tiles_;
  char* const first_rows_;
  BlockOutput& output_;
  const uint64_t max_tile_bytes_;
  // The band. A row has the equation whose pivot it is, or zeros.
  uint64_t* const coefficients_;
  // For each 8 columns, a byte for each row.
  uint8_t* const results_;
  const uint64_t result_bytes_;

  uint64_t part_ = 0;
  uint64_t segment_tile_ = 0;
  uint64_t segment_rows_ = 0;
};

}  // namespace aleph::internal

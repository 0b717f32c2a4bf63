#include "core/sealed/compact_layout.h"

#include <algorithm>
#include <cmath>

namespace aleph::internal {

BlockPlan CompactLayout::Plan(const PlanRequest& request) {
  BlockPlan plan;
  plan.rate = std::min(request.rate, 0.5);
  // A false positive has two causes: the query has the same cell as a key, or
  // its equation holds by chance in every column. Hash prefixes shorter than a
  // cell add further cells, which are counted here for up to 1/32 of the rate.
  const auto cells = static_cast<double>(request.cells);
  const double in_a_cell = std::min(std::ldexp(cells, -request.cell_bits),
                                    request.collision_rate + plan.rate / 32);
  const double solved_rate = (plan.rate - in_a_cell) / (1 - in_a_cell);
  const int columns = std::clamp(static_cast<int>(-std::log2(solved_rate)), 1,
                                 static_cast<int>(CompactShape::kMaxColumns));
  // Mix two column counts to get a rate between powers of two. For example, 6
  // columns give 1/64 and 7 give 1/128, so for 1/100, 28% of the rows get 6
  // columns and 72% get 7.
  const double narrow_fraction =
      std::max(std::ldexp(solved_rate, columns + 1) - 1, 0.0);

  const uint64_t parts = CeilDiv(request.cells, Writer::kPartCells);
  const uint64_t segments = CompactShape::Segments(parts);
  const uint64_t rows = request.cells + parts * Writer::kSpareRows;
  const uint64_t gaps = Writer::kSegmentRows * (segments - 1);
  // The first part has kQueueRows fewer rows than cells, which moves the later
  // parts that many rows earlier.
  const double narrow_rows =
      narrow_fraction * static_cast<double>(rows + gaps) - Writer::kQueueRows;
  const CompactShape shape = {
      static_cast<uint64_t>(std::max(narrow_rows, 0.0) / 64),
      static_cast<uint64_t>(columns)};

  // A block of one segment uses version 2. Version 1's longer trailer and uncut
  // last tiles take about 100 more bytes, which falls to 0.05 bits per cell
  // only once a segment is full.
  plan.trailer.version = segments == 1 ? 2 : request.min_version;
  plan.trailer.parts = static_cast<uint32_t>(parts);
  shape.To(plan.trailer);
  plan.cells = request.cells;
  plan.index_bytes = CompactShape::IndexBytes(plan.trailer);
  plan.max_claim_bytes =
      8 * (shape.columns + 1) * Writer::MaxSegmentTiles(plan);
  const auto bytes_of = [&](uint64_t count) {
    return plan.index_bytes + shape.Offset(count / 64) +
           CeilDiv(count % 64 * shape.Columns(count / 64), 8);
  };
  // At worst, every tile has the extra column.
  const uint64_t most_tiles =
      (rows + 127 * segments + 2 * Writer::kMaxRetryRows) / 64;
  plan.body_bytes = plan.index_bytes + 8 * most_tiles * (shape.columns + 1);
  // In version 2, measurements show under 8 unused rows at the end, or under 16
  // from 80 cells up, where the equations take longer to build up their backlog
  // (see kQueueRows). The rows that each segment adds have a standard deviation
  // of 18.
  const uint64_t cut_end_rows = request.cells < 80 ? 8 : 16;
  const uint64_t end_rows =
      plan.trailer.version == 2 ? cut_end_rows : 127 - Writer::kQueueRows;
  const auto deviation =
      static_cast<uint64_t>(18 * std::sqrt(static_cast<double>(segments - 1)));
  plan.likely_body_bytes = std::min<size_t>(
      plan.body_bytes, bytes_of(rows + gaps + 3 * deviation + end_rows));
  plan.max_part_cells = Writer::kMaxPartCells;
  return plan;
}

BodyEstimate CompactLayout::Estimate(const View& view, const Trailer& trailer) {
  const CompactShape shape = CompactShape::From(trailer);
  const double parts = trailer.parts;
  const auto segments =
      static_cast<double>(CompactShape::Segments(trailer.parts));
  // Release 1.0 did not take kQueueRows from the first part, and at the lowest
  // rates it wrote parts of 64 cells with 2 spare rows.
  const bool early = trailer.version == 2 || segments > 1;
  const double rows =
      view.RowsUsed(trailer.parts) + (early ? Writer::kQueueRows : 0);
  const double spare =
      shape.columns > 16 && rows < 96 * parts && trailer.version == 1
          ? 2
          : Writer::kSpareRows;
  const double cells = std::max(
      1.0, rows - spare * parts - Writer::kSegmentRows * (segments - 1));
  const double narrow_rows = 64 * static_cast<double>(shape.first_extra_tile);
  const double solved_rate =
      std::ldexp(1 + std::min(narrow_rows / std::max(rows, 1.0), 1.0),
                 -1 - static_cast<int>(shape.columns));
  const double in_a_cell = -std::expm1(-std::ldexp(cells, -trailer.cell_bits));
  return {cells, 1 - (1 - solved_rate) * (1 - in_a_cell)};
}

}  // namespace aleph::internal

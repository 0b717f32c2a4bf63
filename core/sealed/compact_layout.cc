#include "core/sealed/compact_layout.h"

#include <algorithm>
#include <cmath>

namespace aleph::internal {

BlockPlan CompactLayout::Plan(const PlanRequest& request) {
  BlockPlan plan;
  plan.rate = std::min(request.rate, 0.5);
  // A query matches if its cell is a key's, or else by the chance of the
  // columns. A table's short prefixes add cells too, and are allowed for while
  // they are a small part of the rate.
  const auto cells = static_cast<double>(request.cells);
  const double in_a_cell = std::min(std::ldexp(cells, -request.cell_bits),
                                    request.collision_rate + plan.rate / 32);
  const double solved_rate = (plan.rate - in_a_cell) / (1 - in_a_cell);
  const int columns = std::clamp(static_cast<int>(-std::log2(solved_rate)), 1,
                                 static_cast<int>(CompactShape::kMaxColumns));
  // 6 columns give 1/64 and 7 give 1/128, so 1/100 is 28% of 6 and 72% of 7.
  const double narrow_share =
      std::max(std::ldexp(solved_rate, columns + 1) - 1, 0.0);

  const uint64_t parts = CeilDiv(request.cells, Writer::kPartCells);
  const uint64_t segments = CompactShape::Segments(parts);
  const uint64_t rows = request.cells + parts * Writer::kSpareRows;
  const uint64_t gaps = Writer::kSegmentRows * (segments - 1);
  // The first part's queries all start kQueueRows early.
  const double narrow_rows =
      narrow_share * static_cast<double>(rows + gaps) - Writer::kQueueRows;
  const CompactShape shape = {
      static_cast<uint64_t>(std::max(narrow_rows, 0.0) / 64),
      static_cast<uint64_t>(columns)};

  // Version 1's longer trailer and whole last tiles take about 100 bytes, which
  // is 0.05 bits for each cell of one full segment.
  plan.trailer.version = segments == 1 ? 2 : request.least_version;
  plan.trailer.parts = static_cast<uint32_t>(parts);
  shape.To(plan.trailer);
  plan.cells = request.cells;
  plan.index_bytes = CompactShape::IndexBytes(plan.trailer);
  plan.most_claim = 8 * (shape.columns + 1) * Writer::MostSegmentTiles(plan);
  const auto bytes_of = [&](uint64_t count) {
    return plan.index_bytes + shape.Offset(count / 64) +
           CeilDiv(count % 64 * shape.Columns(count / 64), 8);
  };
  // At worst, every tile has the extra column.
  const uint64_t most_tiles =
      (rows + 127 * segments + 2 * Writer::kMostRetryRows) / 64;
  plan.body_bytes = plan.index_bytes + 8 * most_tiles * (shape.columns + 1);
  // In version 2, the rows left empty are measured to stay under 8, or 16 once
  // the queue takes a while to form. What a segment adds deviates by 18 rows.
  const uint64_t cut_end_rows = request.cells < 80 ? 8 : 16;
  const uint64_t end_rows =
      plan.trailer.version == 2 ? cut_end_rows : 127 - Writer::kQueueRows;
  const auto deviation =
      static_cast<uint64_t>(18 * std::sqrt(static_cast<double>(segments - 1)));
  plan.likely_body_bytes = std::min<size_t>(
      plan.body_bytes, bytes_of(rows + gaps + 3 * deviation + end_rows));
  plan.max_part_cells = Writer::kMostPartCells;
  return plan;
}

BodyEstimate CompactLayout::Estimate(const View& view, const Trailer& trailer) {
  const CompactShape shape = CompactShape::From(trailer);
  const double parts = trailer.parts;
  const auto segments =
      static_cast<double>(CompactShape::Segments(trailer.parts));
  // Release 1.0 gave the first part all its rows, and at the lowest rates made
  // parts of 64 cells with 2 spare rows.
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

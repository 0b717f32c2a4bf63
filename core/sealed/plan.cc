#include "core/sealed/plan.h"

#include <cmath>

#include "core/sealed/layouts.h"
#include "core/sealed/wide_list.h"

namespace aleph::internal {
namespace {

// A hash prefix may span at most 2^6 cells, because two such prefixes still fit
// in one part of either layout.
constexpr int kMaxNarrowBits = 6;

// How the hash prefixes turn into cells, for one cell length.
struct CellCounts {
  uint64_t cells = 0;
  uint64_t narrow = 0;  // Prefixes stored as cells.
  uint64_t wide = 0;    // Prefixes stored in the wide list.
  uint64_t cut = 0;     // Prefixes longer than a cell.
  // The sum of the squared number of cells of each narrow prefix. Divided by
  // `cells`, it is the factor by which the variance of a part's size exceeds
  // what independent cells would give.
  uint64_t squared_spans = 0;
};

CellCounts CountCells(const LengthCounts& lengths, int shortest, int cell_bits,
                      int narrow_bits) {
  CellCounts counts;
  for (int length = shortest; length <= kMaxPrefixBits; ++length) {
    const int missing = std::max(cell_bits - length, 0);
    if (missing > narrow_bits) {
      counts.wide += lengths[length];
    } else {
      counts.narrow += lengths[length];
      counts.cells += lengths[length] << missing;
      counts.squared_spans += lengths[length] << 2 * missing;
    }
    if (length > cell_bits) counts.cut += lengths[length];
  }
  counts.cells = std::max<uint64_t>(counts.cells, 1);
  return counts;
}

}  // namespace

// Tries each cell length and keeps the smallest block. With short cells more
// absent keys collide with a stored one, and with long cells the oldest hash
// prefixes each span several cells.
BlockPlan PlanBlock(const LengthCounts& lengths, int min_cell_bits, double rate,
                    Layout layout, PlanOptions options) {
  int shortest = 0;
  while (shortest < kMaxPrefixBits && lengths[shortest] == 0) ++shortest;

  BlockPlan best;
  for (int cell_bits = std::max(shortest, min_cell_bits);; ++cell_bits) {
    const int most_missing = cell_bits - shortest;
    int narrow_bits = options.avoid_wide_list && most_missing <= kMaxNarrowBits
                          ? most_missing
                          : std::min(most_missing, kNarrowBits);
    CellCounts counts = CountCells(lengths, shortest, cell_bits, narrow_bits);
    // Parts have room only for the variance that spans of up to 2^kNarrowBits
    // cells can cause.
    if (counts.squared_spans > counts.cells << kNarrowBits) {
      narrow_bits = kNarrowBits;
      counts = CountCells(lengths, shortest, cell_bits, narrow_bits);
    }
    const double collision_rate =
        std::ldexp(static_cast<double>(counts.cut), -cell_bits);
    if (collision_rate > std::min(rate, 0.2) / 2) continue;

    const PlanRequest request = {
        counts.cells,
        rate,
        collision_rate,
        cell_bits,
        counts.cells - counts.narrow,
        uint64_t{1} << narrow_bits,
        static_cast<uint8_t>(options.checksum ? 2 : 1)};
    BlockPlan plan = WithLayout(
        layout, [&](auto description) { return description.Plan(request); });

    plan.narrow_bits = narrow_bits;
    plan.trailer.kind = KindOf(layout);
    plan.trailer.has_checksum = options.checksum ? 1 : 0;
    plan.trailer.cell_bits = static_cast<uint8_t>(cell_bits);
    plan.trailer.wide = static_cast<uint32_t>(counts.wide);

    // With avoid_wide_list, accept a wide list only if it makes the block a
    // sixteenth smaller.
    const auto cost = [&](const BlockPlan& each) {
      const bool avoidable = options.avoid_wide_list && each.trailer.wide != 0;
      return each.LikelyBytes() * (avoidable ? 16 : 15);
    };
    if (best.body_bytes == 0 || cost(plan) < cost(best)) best = plan;
    // Collisions are negligible here, so longer cells cannot make the block
    // smaller.
    if (collision_rate < rate / 256) return best;
  }
}

}  // namespace aleph::internal

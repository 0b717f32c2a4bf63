#include "core/sealed/plan.h"

#include <cmath>

#include "core/sealed/layouts.h"
#include "core/sealed/wide_list.h"

namespace aleph::internal {
namespace {

// Two prefixes of 2^6 cells still fit in one part of either layout.
constexpr int kMostNarrowBits = 6;

// What becomes of the prefixes when cells have a given number of bits.
struct CellCounts {
  uint64_t cells = 0;
  uint64_t narrow = 0;
  uint64_t wide = 0;
  uint64_t cut = 0;  // Prefixes that lose bits.
  // Over `cells`, this is how many times a part's load varies more than if
  // every cell fell on its own.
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

// Coarse cells make keys collide, and fine ones make old entries span several.
BlockPlan PlanBlock(const LengthCounts& lengths, int min_cell_bits, double rate,
                    Layout layout, PlanOptions options) {
  int shortest = 0;
  while (shortest < kMaxPrefixBits && lengths[shortest] == 0) ++shortest;

  BlockPlan best;
  for (int cell_bits = std::max(shortest, min_cell_bits);; ++cell_bits) {
    const int most_missing = cell_bits - shortest;
    int narrow_bits = options.avoid_wide_list && most_missing <= kMostNarrowBits
                          ? most_missing
                          : std::min(most_missing, kNarrowBits);
    CellCounts counts = CountCells(lengths, shortest, cell_bits, narrow_bits);
    // Parts are sized for the variance that spans of 2^kNarrowBits can give.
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
        layout, [&](auto described) { return described.Plan(request); });

    plan.narrow_bits = narrow_bits;
    plan.trailer.kind = KindOf(layout);
    plan.trailer.has_checksum = options.checksum ? 1 : 0;
    plan.trailer.cell_bits = static_cast<uint8_t>(cell_bits);
    plan.trailer.wide = static_cast<uint32_t>(counts.wide);

    // A wide list that could be avoided has to save a sixteenth.
    const auto cost = [&](const BlockPlan& each) {
      const bool avoidable = options.avoid_wide_list && each.trailer.wide != 0;
      return each.LikelyBytes() * (avoidable ? 16 : 15);
    };
    if (best.body_bytes == 0 || cost(plan) < cost(best)) best = plan;
    // Finer cells have nothing left to save.
    if (collision_rate < rate / 256) return best;
  }
}

}  // namespace aleph::internal

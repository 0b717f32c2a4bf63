#include "core/sealed/quotient_layout.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace aleph::internal {
namespace {

constexpr double kBuckets = 1 << QuotientShape::kBucketBits;
constexpr double kIndexPerBit = 1 << QuotientShape::kWidthShift;

// The mean cells in a part, normally and at most. Fuller parts spread the cost
// of their index byte over more keys, but more often have over 64 run-end bits,
// which sends queries to the slow path.
constexpr double kPartCells = 57;
constexpr double kMaxMeanCells = 60;
// Above this rate, remainders have too few bits for their width to keep each
// part near its expected offset.
constexpr double kMaxQuotientRate = 0.2;
// Every block is sized for this many extra cells, because in a block of few
// parts the variation in their sizes does not average out.
constexpr double kSpareCells = 24;
// Adjacent equal remainders in a bucket are stored once, which saves this
// multiple of the rate, as a fraction of the cells. With m = 57/64 cells per
// bucket, (m - 1 + e^-m) / m = 0.34 of the cells follow another in their
// bucket, and equal it with probability rate / m. That gives 0.38 * rate, or
// 0.39 * rate with mixed widths.
constexpr double kRepeatsPerRate = 0.39;

struct PartModel {
  double remainder_bits;  // The mean width of a remainder.
  double bytes;
  int unit_bits;
};

// Models the average part, given its mean number of `cells` and the
// false-positive `rate`.
PartModel ModelPart(double cells, double rate) {
  const double ideal_bits = std::log2(cells / kBuckets / -std::log1p(-rate));
  // A part's start offset is a random walk, which the remainder width steers
  // back towards part * stride. A part of n cells with r-bit remainders adds a
  // variance of n (r + 1)^2 / 64 bytes squared. For each byte that a part
  // starts late, its n remainders each lose 1 / (kIndexPerBit * unit) bits,
  // which recovers n / (8 * kIndexPerBit * unit) of that byte. The steady-state
  // variance of the start is the first quantity divided by twice the second,
  // which is `drift` * unit.
  const double drift = (ideal_bits + 1) * (ideal_bits + 1) * kIndexPerBit / 16;
  // Choose the smallest unit that keeps seven standard deviations inside the
  // range of an index byte.
  int unit_bits = 0;
  while (49 * drift > (128 * 128) << unit_bits) ++unit_bits;
  const double unit = 1 << unit_bits;
  // Widths vary with the start offset, and rounding them down adds a variance
  // of 1/12. A mix of widths with variance v has the same rate as a single
  // width that is v ln(2) / 2 bits less. The constant 0.16 is that 1/12 plus
  // 0.077, which is a safety margin of 2% on the rate.
  const double width_variance =
      drift / (unit * kIndexPerBit * kIndexPerBit) + 0.16;
  const double bits = ideal_bits + width_variance * std::log(2.0) / 2;
  const double distinct = cells * (1 - kRepeatsPerRate * rate);
  // A part is padded to a whole number of units, which wastes 3.5 bits on
  // average if the unit is one byte.
  const double padding = 4 * unit - 1;
  return {bits, (kBuckets + distinct * (bits + 1) + padding) / 8, unit_bits};
}

// The factor by which uneven rounding raises the false-positive rate. If only a
// few possible cells map to each remainder value, some values get one more cell
// than others, and collisions become more likely.
double Unevenness(double possible_cells_per_part, double remainder_bits) {
  const double narrow_bits = std::floor(remainder_bits);
  const auto at_width = [&](double bits) {
    const double cells = possible_cells_per_part / kBuckets / std::exp2(bits);
    const double rest = cells - std::floor(cells);
    return 1 + rest * (1 - rest) / (cells * cells);
  };
  // Parts with the extra bit match half as often.
  const double extra = (remainder_bits - narrow_bits) / 2;
  const double narrow = 1 - 2 * extra;
  return (narrow * at_width(narrow_bits) + extra * at_width(narrow_bits + 1)) /
         (narrow + extra);
}

// A candidate for the body: its shape, its number of parts, and a likely upper
// bound on its last index byte.
struct Arrangement {
  uint64_t LikelyBytes() const {
    return parts + 1 +
           shape.Start(parts, std::min<uint64_t>(last_index_byte, 255));
  }

  QuotientShape shape;
  uint64_t parts;
  uint64_t last_index_byte;
};

// The arrangement for most blocks: parts of about 57 cells, whose mix of
// remainder widths can give any rate.
Arrangement MixedWidths(double cells, double even_rate) {
  // The stride must be a whole number of bytes, so adjust the cells per part to
  // make up for the rounding. One more cell costs r + 2.44 bits: r for its
  // remainder, 1 for its run-end bit, and 1 / ln(2) = 1.44 spread over the
  // other remainders to keep the rate.
  const PartModel first = ModelPart(kPartCells, even_rate);
  const double stride = std::round(first.bytes);
  const double part_cells =
      kPartCells + 8 * (stride - first.bytes) / (first.remainder_bits + 2.44);
  const double bits = first.remainder_bits + std::log2(part_cells / kPartCells);
  // Give the mean width to the middle index byte, 128, unless the highest index
  // bytes would then leave remainders with no bits.
  const auto width = static_cast<uint64_t>((bits + 0.5) * kIndexPerBit);
  const uint64_t bias = std::max(width + 128, QuotientShape::kMinBias);
  const QuotientShape shape = {static_cast<uint64_t>(stride), bias,
                               static_cast<uint64_t>(first.unit_bits),
                               (bias - width) << first.unit_bits};

  // Three standard deviations of a part's start: see ModelPart().
  const double late =
      3 * (bits + 1) * std::sqrt(kIndexPerBit / 16 / (1 << first.unit_bits));
  return {shape,
          static_cast<uint64_t>(std::ceil((cells + kSpareCells) / part_cells)),
          shape.OnTime() + static_cast<uint64_t>(late)};
}

// The arrangement for a block with too few parts for a mix of widths to average
// out. Every part aims at remainders of `bits` bits, and the number of parts
// sets the rate. Returns nothing if random variation could push a part's start
// outside the range of an index byte.
std::optional<Arrangement> OneWidth(double cells, double even_rate, int bits) {
  // The total number of cells is fixed, so the start of the middle part varies
  // most. Its standard deviation is sqrt(cells) / 2 cells, here converted to
  // bytes.
  const double deviation = std::sqrt(cells) / 2 * (bits + 1) / 8;
  if (7 * deviation > 128) return std::nullopt;
  // A part that starts kIndexPerBit / 2 bytes late loses a remainder bit and
  // matches twice as often. One that starts that much early matches half as
  // often. Each has probability erfc / 2.
  const double mix =
      1 + std::erfc(kIndexPerBit / 2 / deviation / std::sqrt(2.0)) / 4;
  const double allowed =
      -std::log1p(-even_rate) * std::ldexp(kBuckets, bits) / mix;
  const double parts = std::ceil(cells / std::min(allowed, kMaxMeanCells));

  const double distinct =
      cells / parts *
      (1 - kRepeatsPerRate * cells / parts / std::ldexp(kBuckets, bits));
  const double bytes = (kBuckets + distinct * (bits + 1) + 3.5) / 8;
  // A part that matches everything takes 16 bytes.
  const auto stride = static_cast<uint64_t>(std::max(std::ceil(bytes), 16.0));
  const auto width = static_cast<uint64_t>((bits + 0.5) * kIndexPerBit);
  const uint64_t bias = std::max(width + 128, QuotientShape::kMinBias);
  return Arrangement{{stride, bias, 0, bias - width},
                     static_cast<uint64_t>(parts),
                     bias - width + 1 + static_cast<uint64_t>(deviation)};
}

}  // namespace

BlockPlan QuotientLayout::Plan(const PlanRequest& request) {
  BlockPlan plan;
  plan.rate = std::min(request.rate, kMaxQuotientRate);
  // The cells of one short hash prefix are adjacent, and those with the same
  // remainder are stored once.
  const auto all_cells = static_cast<double>(request.cells);
  const double remainders_per_cell =
      std::min(std::ldexp(all_cells / plan.rate, -request.cell_bits), 1.0);
  const double cells =
      std::max(1.0, all_cells - static_cast<double>(request.extra_cells) *
                                    (1 - remainders_per_cell));
  const double even_rate =
      plan.rate / Unevenness(std::ldexp(kPartCells / cells, request.cell_bits),
                             ModelPart(kPartCells, plan.rate).remainder_bits);

  Arrangement best = MixedWidths(cells, even_rate);
  // OneWidth() assumes that cells are independent, and long enough for
  // Unevenness() to be negligible.
  if (request.extra_cells == 0 && even_rate > 0.99 * plan.rate) {
    const int fitting =
        static_cast<int>(std::log2(kMaxMeanCells / kBuckets / even_rate));
    for (const int bits : {fitting, fitting + 1}) {
      const auto other = OneWidth(cells, even_rate, bits);
      if (other && other->LikelyBytes() < best.LikelyBytes()) best = *other;
    }
  }

  // From this many cells up, version 1's longer trailer costs less than a Bloom
  // filter loses by rounding up to whole cache lines.
  constexpr uint64_t kFewestCellsOfVersion1 = 128;
  plan.trailer.version =
      request.cells < kFewestCellsOfVersion1 ? 2 : request.min_version;
  plan.trailer.parts = static_cast<uint32_t>(best.parts);
  best.shape.To(plan.trailer);
  plan.body_bytes = best.parts + 1 + best.shape.Start(best.parts, 255);
  plan.cells = request.cells;
  plan.index_bytes = best.parts + 1;
  // Room for a few dozen parts, the largest of which takes up to 2.3 KiB.
  plan.max_claim_bytes = 4096;
  plan.likely_body_bytes = best.LikelyBytes();
  plan.max_part_cells = request.longest_span > 1 ? Writer::kMaxPartCells
                                                 : QuotientShape::kMaxEntries;
  return plan;
}

// The number of entries in a part follows from its size and its remainder
// width. With few parts, read each one's width from its index byte. With many,
// assume the planned mean width.
BodyEstimate QuotientLayout::Estimate(const View& view,
                                      const Trailer& trailer) {
  constexpr uint64_t kFewParts = 128;
  const QuotientShape shape = QuotientShape::From(trailer);
  const double fixed_bits = kBuckets + (4 << shape.unit_bits) - 0.5;
  const auto entries_in = [&](uint64_t bytes, double bits) {
    return std::clamp(
        (8 * static_cast<double>(bytes) - fixed_bits) / (bits + 1), 0.0,
        double{QuotientShape::kMaxEntries});
  };
  const double parts = trailer.parts;
  double entries = 0;
  // The fraction of all pairs of bucket and remainder that are stored.
  double occupancy = 0;
  double bits = (static_cast<double>(shape.bias) + 0.5 -
                 static_cast<double>(shape.OnTime())) /
                    kIndexPerBit -
                0.5;
  if (trailer.parts <= kFewParts) {
    for (uint64_t part = 0; part < trailer.parts; ++part) {
      const uint64_t width = view.RemainderBits(part);
      const double here = entries_in(view.Start(part + 1) - view.Start(part),
                                     static_cast<double>(width));
      entries += here;
      occupancy +=
          here / kBuckets / parts / static_cast<double>(uint64_t{1} << width);
    }
  } else {
    entries = parts * entries_in(shape.stride, bits);
    // Widths vary around their mean, with the variance derived in ModelPart().
    const double variance =
        (bits + 1) * (bits + 1) / (16 * kIndexPerBit * (1 << shape.unit_bits)) +
        1.0 / 12;
    occupancy = entries / parts / kBuckets *
                std::exp2(variance * std::log(2.0) / 2 - bits);
  }
  bits = std::max(bits, 1.0);
  occupancy *= Unevenness(std::ldexp(1 / parts, trailer.cell_bits), bits);
  const double cells_per_entry =
      1 / (1 - kRepeatsPerRate * std::min(occupancy, 0.5));
  return {entries * cells_per_entry, -std::expm1(-occupancy * cells_per_entry)};
}

}  // namespace aleph::internal

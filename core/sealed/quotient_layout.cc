#include "core/sealed/quotient_layout.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace aleph::internal {
namespace {

constexpr double kBuckets = 1 << QuotientShape::kBucketBits;
constexpr double kIndexPerBit = 1 << QuotientShape::kWidthShift;

// Fuller parts spread their index byte over more keys, but their run ends
// overflow one word more often, and that takes a query to the slow path.
constexpr double kPartCells = 57;
constexpr double kMostMeanCells = 60;
// Above this rate, remainders are too narrow to steer parts with.
constexpr double kMaxQuotientRate = 0.2;
// Few parts do not average out, so every block gets room for this many more.
constexpr double kSpareCells = 24;
// Equal neighbours in a bucket are stored once. At m = 57/64 cells a bucket,
// (m - 1 + e^-m) / m = 0.34 of the cells follow another in theirs, and equal
// it with a chance of rate / m. That is 0.38 * rate, or 0.39 with the mix.
constexpr double kRepeatsPerRate = 0.39;

struct PartModel {
  double remainder_bits;  // The mean.
  double bytes;
  int unit_bits;
};

// The part that gives `rate` with a mean of `cells` in it.
PartModel ModelPart(double cells, double rate) {
  const double ideal_bits = std::log2(cells / kBuckets / -std::log1p(-rate));
  // Chance pushes a part's start about, and the remainder width pulls it back.
  // A part of n cells with r-bit remainders adds a variance of n (r + 1)^2 / 64
  // bytes squared. Each byte of lateness takes 1 / (kIndexPerBit * unit) bits
  // from n remainders, which wins back n / (8 * kIndexPerBit * unit) of it. The
  // start settles at the first over twice the second: this, times the unit.
  const double drift = (ideal_bits + 1) * (ideal_bits + 1) * kIndexPerBit / 16;
  // Keep seven deviations inside the range of an index byte.
  int unit_bits = 0;
  while (49 * drift > (128 * 128) << unit_bits) ++unit_bits;
  const double unit = 1 << unit_bits;
  // Widths vary with the start, and rounding them down adds a variance of 1/12.
  // A mix of widths with variance v matches as often as one width that is
  // v ln(2) / 2 bits less. The 0.077 that makes 0.16 is a margin of 2% on the
  // rate.
  const double width_variance =
      drift / (unit * kIndexPerBit * kIndexPerBit) + 0.16;
  const double bits = ideal_bits + width_variance * std::log(2.0) / 2;
  const double distinct = cells * (1 - kRepeatsPerRate * rate);
  // A part is rounded up to whole units: 3.5 bits for a unit of one byte.
  const double padding = 4 * unit - 1;
  return {bits, (kBuckets + distinct * (bits + 1) + padding) / 8, unit_bits};
}

// When each remainder stands for just a few cells, some get one more than the
// others, and keys collide this many times as often.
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

// The parts of a body, and the index byte that its end is likely to stay under.
struct Arrangement {
  uint64_t LikelyBytes() const {
    return parts + 1 +
           shape.Start(parts, std::min<uint64_t>(last_index_byte, 255));
  }

  QuotientShape shape;
  uint64_t parts;
  uint64_t last_index_byte;
};

// Parts of 57 cells, whose mix of widths gives any rate.
Arrangement MixedWidths(double cells, double even_rate) {
  // The stride is whole bytes; the cells per part take up the difference. One
  // more cell costs its remainder, its run-end bit, and 1 / ln(2) = 1.44 bits
  // spread over the others to keep the rate: r + 2.44.
  const PartModel first = ModelPart(kPartCells, even_rate);
  const double stride = std::round(first.bytes);
  const double part_cells =
      kPartCells + 8 * (stride - first.bytes) / (first.remainder_bits + 2.44);
  const double bits = first.remainder_bits + std::log2(part_cells / kPartCells);
  // The mean width falls on the middle index byte, unless remainders would run
  // out of bits above it.
  const auto width = static_cast<uint64_t>((bits + 0.5) * kIndexPerBit);
  const uint64_t bias = std::max(width + 128, QuotientShape::kMinBias);
  const QuotientShape shape = {static_cast<uint64_t>(stride), bias,
                               static_cast<uint64_t>(first.unit_bits),
                               (bias - width) << first.unit_bits};

  // Three deviations of a part's start: see ModelPart().
  const double late =
      3 * (bits + 1) * std::sqrt(kIndexPerBit / 16 / (1 << first.unit_bits));
  return {shape,
          static_cast<uint64_t>(std::ceil((cells + kSpareCells) / part_cells)),
          shape.OnTime() + static_cast<uint64_t>(late)};
}

// A few parts are over before their widths can mix. They aim at one width,
// `bits`, and the number of parts gives the rate. None if chance could push
// them out of an index byte's range.
std::optional<Arrangement> OneWidth(double cells, double even_rate, int bits) {
  // The count in all is known, so a start deviates most in the middle: by half
  // the root of that count, in cells.
  const double deviation = std::sqrt(cells) / 2 * (bits + 1) / 8;
  if (7 * deviation > 128) return std::nullopt;
  // A part that is half of kIndexPerBit late matches twice as often, and one as
  // early half as often. Each has a chance of erfc / 2.
  const double mix =
      1 + std::erfc(kIndexPerBit / 2 / deviation / std::sqrt(2.0)) / 4;
  const double allowed =
      -std::log1p(-even_rate) * std::ldexp(kBuckets, bits) / mix;
  const double parts = std::ceil(cells / std::min(allowed, kMostMeanCells));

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
  // The cells of one prefix are neighbours, and those with the same remainder
  // are stored once.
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
  // OneWidth() counts on cells that are fine, and fall one by one.
  if (request.extra_cells == 0 && even_rate > 0.99 * plan.rate) {
    const int fitting =
        static_cast<int>(std::log2(kMostMeanCells / kBuckets / even_rate));
    for (const int bits : {fitting, fitting + 1}) {
      const auto other = OneWidth(cells, even_rate, bits);
      if (other && other->LikelyBytes() < best.LikelyBytes()) best = *other;
    }
  }

  // From here up, version 1's trailer costs less than Bloom's rounding to whole
  // cache lines.
  constexpr uint64_t kFewestCellsOfVersion1 = 128;
  plan.trailer.version =
      request.cells < kFewestCellsOfVersion1 ? 2 : request.least_version;
  plan.trailer.parts = static_cast<uint32_t>(best.parts);
  best.shape.To(plan.trailer);
  plan.body_bytes = best.parts + 1 + best.shape.Start(best.parts, 255);
  plan.cells = request.cells;
  plan.index_bytes = best.parts + 1;
  // Room for a few dozen parts, the largest of which takes up to 2.3 KiB.
  plan.most_claim = 4096;
  plan.likely_body_bytes = best.LikelyBytes();
  plan.max_part_cells = request.longest_span > 1 ? Writer::kMostPartCells
                                                 : QuotientShape::kMaxEntries;
  return plan;
}

// A part's size and width give its entries. The widths of a few parts are
// whatever their index bytes say; those of many have the mean that was planned.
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
  double share = 0;  // Of the values that a bucket and a remainder can take.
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
      share +=
          here / kBuckets / parts / static_cast<double>(uint64_t{1} << width);
    }
  } else {
    entries = parts * entries_in(shape.stride, bits);
    // Parts that run late are narrower, by the variance that ModelPart() has.
    const double variance =
        (bits + 1) * (bits + 1) / (16 * kIndexPerBit * (1 << shape.unit_bits)) +
        1.0 / 12;
    share = entries / parts / kBuckets *
            std::exp2(variance * std::log(2.0) / 2 - bits);
  }
  bits = std::max(bits, 1.0);
  share *= Unevenness(std::ldexp(1 / parts, trailer.cell_bits), bits);
  const double cells_per_entry =
      1 / (1 - kRepeatsPerRate * std::min(share, 0.5));
  return {entries * cells_per_entry, -std::expm1(-share * cells_per_entry)};
}

}  // namespace aleph::internal

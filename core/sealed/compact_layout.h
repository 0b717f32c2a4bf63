// Describes the compact layout; layouts.h says what the members mean.

#pragma once

#include "core/sealed/compact_view.h"
#include "core/sealed/compact_writer.h"

namespace aleph::internal {

struct CompactLayout {
  static constexpr const char* kName = "compact";
  static constexpr BlockKind kKind = BlockKind::kCompact;
  // As for the quotient layout, with 8.7 in place of 7.9. Keys that share a
  // cell add to this layout's rate, so it gains from every further bit. This is
  // the most that keeps 3-byte slots up to 9.3 bits per key: below that, a
  // table of 4-byte slots is more than half of Bloom's memory.
  static constexpr double kSpareBits = 1 + 8 + 8.7;
  // Up to 2^25 keys, cells can be 2^5 times finer than the rate alone would
  // need without splitting a prefix.
  static constexpr double kOldestBits = 25 + 5;

  using Writer = CompactWriter;
  using View = CompactView;

  static BlockPlan Plan(const PlanRequest& request);
  static BodyEstimate Estimate(const View& view, const Trailer& trailer);
};

}  // namespace aleph::internal

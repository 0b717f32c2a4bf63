// Describes the compact layout. layouts.h explains the members.

#pragma once

#include "core/sealed/compact_view.h"
#include "core/sealed/compact_writer.h"

namespace aleph::internal {

struct CompactLayout {
  static constexpr const char* kName = "compact";
  static constexpr BlockKind kKind = BlockKind::kCompact;
  // Derived like QuotientLayout::kSpareBits, with 8.7 in place of 7.9. In this
  // layout, a query that has the same cell as a key adds to the rate, so every
  // extra bit helps. 8.7 is the most that still allows 3-byte slots up to 9.3
  // bits per key. Below that setting, a table of 4-byte slots would take more
  // than half the memory of RocksDB's Bloom builder.
  static constexpr double kSpareBits = 1 + 8 + 8.7;
  // For up to 2^25 keys, this lets cells be 5 bits longer than the rate alone
  // needs, without any hash prefix being shorter than a cell.
  static constexpr double kOldestBits = 25 + 5;

  using Writer = CompactWriter;
  using View = CompactView;

  static BlockPlan Plan(const PlanRequest& request);
  static BodyEstimate Estimate(const View& view, const Trailer& trailer);
};

}  // namespace aleph::internal

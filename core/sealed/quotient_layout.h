// Describes the quotient layout. layouts.h explains the members.

#pragma once

#include "core/sealed/quotient_view.h"
#include "core/sealed/quotient_writer.h"

namespace aleph::internal {

struct QuotientLayout {
  static constexpr const char* kName = "quotient";
  static constexpr BlockKind kKind = BlockKind::kQuotient;
  // A slot in the builder's table needs 1 bit for its marker, and 8 to tell
  // apart the 256 entries of a pocket. With 7.9 more, the keys inserted between
  // two expansions add 2^-7.9 = 0.4% to the block's false-positive rate. A
  // whole 8 would allow 3-byte slots only up to just over 10 bits per key,
  // instead of 10.5.
  static constexpr double kSpareBits = 1 + 8 + 7.9;
  // The largest file has 2^28.9 keys, a cell is 2 bits longer than that and the
  // rate require, and a hash prefix may be 6 bits shorter than a cell without
  // going in the wide list.
  static constexpr double kOldestBits = 28.9 + 2 - 6;

  using Writer = QuotientWriter;
  using View = QuotientView;

  static BlockPlan Plan(const PlanRequest& request);
  static BodyEstimate Estimate(const View& view, const Trailer& trailer);
};

}  // namespace aleph::internal

// Describes the quotient layout; layouts.h says what the members mean.

#pragma once

#include "core/sealed/quotient_view.h"
#include "core/sealed/quotient_writer.h"

namespace aleph::internal {

struct QuotientLayout {
  static constexpr const char* kName = "quotient";
  static constexpr BlockKind kKind = BlockKind::kQuotient;
  // A slot spends 1 bit on its marker, and 8 on telling apart the 256 entries
  // of a pocket. 7.9 more make one generation of keys match 2^-7.9 = 0.4% as
  // often as the block will. A whole 8 would move the end of 3-byte slots from
  // 10.5 bits per key to just past 10.
  static constexpr double kSpareBits = 1 + 8 + 7.9;
  // With the 2^28.9 keys of the largest file, cells take 2 bits more than the
  // rate, and a prefix may be 6 bits shorter than a cell without being wide.
  static constexpr double kOldestBits = 28.9 + 2 - 6;

  using Writer = QuotientWriter;
  using View = QuotientView;

  static BlockPlan Plan(const PlanRequest& request);
  static BodyEstimate Estimate(const View& view, const Trailer& trailer);
};

}  // namespace aleph::internal

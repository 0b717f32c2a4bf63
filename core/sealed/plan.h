// Chooses a block's shape from the lengths of the prefixes that will go in.

#pragma once

#include "aleph/sealed_filter.h"
#include "core/sealed/layout_writer.h"
#include "core/table/prefix.h"

namespace aleph::internal {

struct PlanOptions {
  // For bytes that no SST file's checksum will cover.
  bool checksum = false;
  // Lets a few old prefixes span up to 64 cells, where that saves every query a
  // search of the wide list. Each must then lie inside the range that it is
  // given to the Sealer with.
  bool avoid_wide_list = false;
};

// The smallest block for a rate of 1e-9 or more. Cells get at least
// `min_cell_bits`, the depth of the table, so that none spans two pockets.
BlockPlan PlanBlock(const LengthCounts& lengths, int min_cell_bits, double rate,
                    Layout layout, PlanOptions options = {});

}  // namespace aleph::internal

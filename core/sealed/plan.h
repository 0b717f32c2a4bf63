// Chooses a filter block's parameters, given how many hash prefixes of each
// length it will hold.

#pragma once

#include "aleph/sealed_filter.h"
#include "core/sealed/layout_writer.h"
#include "core/table/prefix.h"

namespace aleph::internal {

struct PlanOptions {
  // Adds a checksum, for a block that will not be covered by an SST file's.
  bool checksum = false;
  // Lets a few short hash prefixes span up to 64 cells each, if that leaves the
  // wide list empty and so saves every query a search. Each such prefix must
  // then lie inside the range that is passed with it to Sealer::AddPocket().
  bool avoid_wide_list = false;
};

// Plans the smallest block for `rate`, which is 1e-9 or more. Cells get at
// least `min_cell_bits` bits. Pass the table's depth, so that no cell spans two
// pockets.
BlockPlan PlanBlock(const LengthCounts& lengths, int min_cell_bits, double rate,
                    Layout layout, PlanOptions options = {});

}  // namespace aleph::internal

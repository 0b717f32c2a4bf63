// Estimates a filter block's key count and false-positive rate from its bytes
// alone.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "aleph/sealed_filter.h"

namespace aleph::internal {

struct BlockSummary {
  // The format version, or 0 if this release does not recognise the block.
  int version = 0;
  // Unset for a block that is not recognised, has no keys, or was written
  // because a build failed.
  std::optional<Layout> layout;
  // The estimated number of keys added: within 3% for 1,000 keys or more. Keys
  // that the block cannot tell apart may count as one. 0 if `layout` is unset.
  uint64_t keys = 0;
  // The estimated false-positive rate. It leaves out any parts that match
  // everything because keys were chosen to collide.
  double rate = 1;
};

// Takes constant time, and is safe on any bytes.
BlockSummary Summarize(std::string_view block);

}  // namespace aleph::internal

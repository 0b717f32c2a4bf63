// What a sealed block holds, judged from its bytes alone.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "aleph/sealed_filter.h"

namespace aleph::internal {

struct BlockSummary {
  // Of the format; 0 for bytes that this release does not understand.
  int version = 0;
  // None for those, for a block of no keys, and for one that stands for a
  // failed build.
  std::optional<Layout> layout;
  // About how many keys went in: within 3% from 1,000 keys up. Keys that the
  // block cannot tell apart may count once. 0 if there is no layout.
  uint64_t keys = 0;
  // The share of absent keys expected to match. Ranges that were crowded by
  // colliding keys are not seen.
  double rate = 1;
  bool matches_everything = true;
};

// Takes constant time, and any bytes.
BlockSummary Summarize(std::string_view block);

}  // namespace aleph::internal

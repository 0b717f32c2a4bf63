// Tells the format and the false-positive rate of a filter block from its bytes
// alone, whichever policy wrote it. A block is a full filter or one partition,
// without RocksDB's 5-byte block trailer. Any bytes are safe to pass.

#pragma once

#include <string_view>

namespace aleph::internal {

enum class BlockFormat {
  kEmpty,     // Built from no keys, so it matches no key.
  kMatchAll,  // Matches every key.
  kBloom,     // Includes the legacy Bloom filter of format_version 4 and below.
  kRibbon,
  kAlephQuotient,
  kAlephCompact,
  kUnknown,  // Damaged, or in a format that this release does not know.
};

BlockFormat FormatOf(std::string_view block);

// The fraction of absent keys that the block is expected to match, or NaN for
// an unknown block that aleph did not write. Throws std::bad_alloc.
//
// The rate of most formats is computed from at most 256 KiB of the block. That
// of a legacy Bloom filter is counted over up to 100,000 queries.
double RateOf(std::string_view block);

// Whether RateOf() has to count the block's rate, which takes up to a few
// milliseconds.
bool RateIsCounted(std::string_view block);

}  // namespace aleph::internal

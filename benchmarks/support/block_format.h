// Tells filter blocks apart by their bytes, whatever policy claims them.

#pragma once

#include <string_view>

namespace aleph::measure {

enum class BlockFormat {
  kEmpty,     // Built from no keys; matches nothing.
  kMatchAll,  // Filters nothing.
  kBloom,
  kRibbon,
  kAlephQuotient,
  kAlephCompact,
  kUnknown,
};

// `block` is a full filter or one partition, without RocksDB's block trailer.
BlockFormat FormatOf(std::string_view block);

// Such as "bloom" or "aleph-compact".
const char* NameOf(BlockFormat format);

}  // namespace aleph::measure

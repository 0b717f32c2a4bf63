// The layout of a scan filter, which says whether a set of keys may have one in
// a given range. docs/scan-format.md gives it byte by byte.
//
//   header   batch 0   batch 1   ...   last key   index   number of batches
//            │
//            separator   key code   trie
//
// A batch describes up to 4,096 consecutive keys. Its separator is greater
// than every earlier key, and not greater than its own first key.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/hash.h"

namespace aleph::internal::scan {

// The last byte is the format's version. The trie's reader relies on there
// being 8 bytes here, since it loads the 8 bytes that end at a given bit.
inline constexpr std::string_view kHeader{"alephsc\1", 8};

// Keys are cut to this length, so that a length fits in a byte.
inline constexpr size_t kMostKeyBytes = 255;

// For each batch, the index has its offset and its checksum. It ends with the
// offset of the last key. Each of these, and the number of batches, is a Field.
using Field = uint32_t;
inline constexpr size_t kIndexEntryBytes = 2 * sizeof(Field);

// `bytes` are the batch and the separator, or last key, that follows it, which
// has `next_bytes`. The checksum thus vouches for all that a query learns from
// this batch, including that no other batch covers its range.
inline Field Checksum(std::string_view bytes, size_t next_bytes, uint64_t batch,
                      uint64_t batches) {
  const uint64_t place = (batch == 0 ? 1 : 0) + (batch + 1 == batches ? 2 : 0);
  return static_cast<Field>(XXH3_64bits(bytes.data(), bytes.size()) + place +
                            4 * next_bytes);
}

}  // namespace aleph::internal::scan

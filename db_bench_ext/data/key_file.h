// A user's list of keys, one a line.

#pragma once

#include <cstddef>
#include <string>

#include "benchmarks/support/keys.h"

namespace aleph::bench {

enum class KeyFormat {
  kText,  // A line's bytes, spaces included.
  kHex,   // Digits in either case, with or without 0x and spaces around them.
};

struct KeyFile {
  measure::KeyList keys;  // Sorted and distinct, as an SST file has them.
  size_t repeated = 0;    // Lines left out as repeats.
  size_t padded = 0;      // Text keys that begin or end with a space or a tab.
};

// Takes any line end, and skips empty lines and a UTF-8 byte-order mark. Fails,
// naming the line, for one that is not in the format, or if there is no key.
KeyFile ReadKeyFile(const std::string& path, KeyFormat format);

}  // namespace aleph::bench

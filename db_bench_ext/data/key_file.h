// Reads the file of --keys, which has one key on each line.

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

// Accepts any line ending, and skips blank lines and a UTF-8 byte-order mark.
// Fails if there is no key, or if a line is not in the format, which it names.
KeyFile ReadKeyFile(const std::string& path, KeyFormat format);

}  // namespace aleph::bench

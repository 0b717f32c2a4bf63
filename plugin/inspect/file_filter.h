// The filter of one SST file, as aleph::Inspect() and db_bench_ext both see it.
// It is described from its blocks, because the table properties name only the
// policy, and a policy can write several formats.

#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "plugin/policy/block_format.h"

namespace aleph::internal {

struct FileFilter {
  // Takes in the full filter, or the next partition. Throws std::bad_alloc.
  void AddBlock(std::string_view block);

  // From the table properties, and 0 if the file has no filter. `keys` includes
  // key prefixes, and is also 0 in files from before RocksDB 6.21. `bytes`
  // includes the index of the partitions.
  uint64_t keys = 0;
  uint64_t bytes = 0;

  // From the blocks. One file may have several formats: the Ribbon policy, for
  // example, writes a small partition as Bloom.
  uint64_t blocks = 0;
  std::map<BlockFormat, uint64_t> bytes_by_format = {};
  bool has_aleph_block = false;
  // The fraction of absent keys expected to match, or NaN if it is unknown.
  // Partitions are weighted by size, since a larger one gets more lookups.
  double rate = NAN;

  // The file's scan filter, which is separate from all the above.
  struct Scan {
    uint64_t keys = 0;
    uint64_t bytes = 0;  // 0 if the file has none.
    bool intact = true;
  } scan = {};

  // Why the filter could not be read, or empty if it could.
  std::string error = {};
};

}  // namespace aleph::internal

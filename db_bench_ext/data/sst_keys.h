// The real keys of an SST file, through RocksDB's own reader.

#pragma once

#include <cstddef>
#include <optional>

#include "benchmarks/support/keys.h"
#include "db_bench_ext/data/sst_file.h"

namespace aleph::bench {

// The first `most` of what RocksDB gave the file's filter builder, or would
// have: whole keys, prefixes or both. The reader hides deleted keys, which a
// filter holds all the same.
//
// Empty if that takes something that is not here: the owner's comparator or
// prefix extractor, a later RocksDB, or a compression library. Throws Damaged
// for a wrong checksum, and Interrupted if the user asks to stop.
std::optional<measure::KeyList> ReadFilterKeys(const LiveFile& file,
                                               const TableFacts& facts,
                                               size_t most);

}  // namespace aleph::bench

// Reads the real keys of an SST file, through RocksDB's SstFileReader.

#pragma once

#include <cstddef>
#include <optional>

#include "benchmarks/support/keys.h"
#include "db_bench_ext/data/sst_file.h"

namespace aleph::bench {

// Returns the first `most` entries that RocksDB gave the file's filter builder,
// or would have given it: whole keys, key prefixes or both. Deleted keys are
// missing, although a filter holds them, because the reader hides them.
//
// Empty if reading needs code that this program lacks: a custom comparator or
// prefix extractor, a later RocksDB, or a compression library. Throws Damaged
// for a wrong checksum, and Interrupted if the user asks to stop.
std::optional<measure::KeyList> ReadFilterKeys(const LiveFile& file,
                                               const TableFacts& facts,
                                               size_t most);

}  // namespace aleph::bench

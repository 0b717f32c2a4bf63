// What one block-based SST file says of its keys and its filter.

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "benchmarks/support/block_format.h"
#include "db_bench_ext/data/database.h"

namespace aleph::bench {

// From the file's properties, which take one small read.
struct FileFacts {
  uint64_t table_keys = 0;  // Entries, less range deletions.
  uint64_t deletions = 0;   // Of single keys.
  // The keys and prefixes in its filter. 0 with none, and before RocksDB 6.21.
  uint64_t filter_keys = 0;
  uint64_t bytes = 0;  // Of its filter; 0 if it has none.
  std::string policy;  // The Name() of the policy that wrote the file.
  std::string prefix_extractor;  // Likewise, or "" for none.
  bool whole_keys = true;
  bool timestamps_dropped =
      false;  // Its comparator may have some all the same.
  bool partitioned = false;
  uint64_t data_blocks = 1;
  uint64_t index_bytes = 0;       // Without the index of its partitions.
  uint64_t index_partitions = 0;  // 0 for an index in one piece.
  // What each partition adds to the index of partitions, or would.
  double partition_entry_bytes = 0;
};

// From the filter's own bytes.
struct FilterContents {
  // Empty for a format that RocksDB lacks.
  std::map<measure::BlockFormat, size_t> bytes_by_format;
  size_t blocks = 0;
  // The share of absent keys that match. Empty if the bytes do not tell.
  std::optional<double> rate;
  bool damaged = false;
};

struct FileFilter : FileFacts, FilterContents {
  // Such as "aleph-compact", "none", "bloom+ribbon" or "damaged".
  std::string Kind() const;
};

// These two throw std::runtime_error, with the cause alone.
FileFacts ReadFacts(const LiveFile& file);
FilterContents ReadFilterContents(const LiveFile& file);

// Both together. Fails, naming the file, if it cannot be read.
FileFilter InspectFilter(const LiveFile& file);

}  // namespace aleph::bench

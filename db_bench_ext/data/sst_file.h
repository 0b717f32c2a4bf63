// Reads what one block-based SST file records about its keys and its filter.

#pragma once

#include <cstdint>
#include <string>

#include "db_bench_ext/data/database.h"
#include "plugin/inspect/file_filter.h"

namespace aleph::bench {

using internal::FileFilter;

struct TableFacts {
  // The filter's formats as the reports name them, such as "aleph-compact",
  // "bloom+ribbon", "old-bloom" (per block), "none" or "damaged".
  std::string FilterName() const;

  FileFilter filter;
  uint64_t table_keys = 0;  // Entries, not counting range deletions.
  uint64_t deletions = 0;   // Point deletions.
  std::string policy;       // The Name() of the policy that wrote the file.
  std::string prefix_extractor;  // Its Name(), or "" if there was none.
  bool whole_keys = true;
  // Whether the file's keys lack the timestamps that its comparator expects.
  bool timestamps_dropped = false;
  bool partitioned = false;
  // Whether it has the obsolete kind of filter, one for each data block.
  bool per_block = false;
  // Whether the filter is stored under a third party's name.
  bool third_party = false;
  uint64_t scan_filter_bytes = 0;
  uint64_t data_blocks = 1;
  uint64_t index_bytes = 0;       // Without the top-level index.
  uint64_t index_partitions = 0;  // 0 if the index is not partitioned.
  // The size of one entry in the top-level index of a partitioned filter. It is
  // estimated from the entries of the file's own index.
  double partition_entry_bytes = 0;
};

// Reads only the table properties, which takes one small read. The filter gets
// its keys and bytes, and no blocks. Throws std::runtime_error, whose message
// does not name the file.
TableFacts ReadFacts(const LiveFile& file);

// Adds the file's filter blocks to `filter`. A third-party filter's blocks are
// only counted. A damaged block sets filter.error. Throws as ReadFacts() does.
void ReadFilterBlocks(const LiveFile& file, FileFilter& filter);

// Calls both. Its error message names the file.
TableFacts ReadFactsAndFilter(const LiveFile& file);

}  // namespace aleph::bench

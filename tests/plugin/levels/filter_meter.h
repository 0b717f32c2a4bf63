// Computes what the filters of one column family take and waste, from the SST
// files themselves.
//
// A lookup of an absent key asks the filter of every file whose key range
// covers the key, and wastes a read for each filter that matches. So the mean
// number of wasted reads is this sum over the live files:
//
//   (fraction of lookups in the file's key range) * (its false-positive rate)
//
// Unlike a count of real lookups, the sum has no sampling error. meter_test.cc
// checks that the two agree.

#pragma once

#include <rocksdb/db.h>

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "benchmarks/tree/tree.h"

namespace aleph::test {

// Sums over one or more moments. "Bloom" is `bloomfilter:10` in the same files.
struct Figures {
  double BitsPerKey() const { return 8 * filter_bytes / keys; }
  double BloomBitsPerKey() const { return 8 * bloom_bytes / keys; }
  double WasteToBloom() const { return wasted / bloom_wasted; }
  Figures& operator+=(const Figures& other);

  int moments = 0;
  double keys = 0;  // Entries of the filters.
  double filter_bytes = 0;
  double bloom_bytes = 0;
  // For one lookup of an absent key at each moment: the filters that it asks,
  // and the reads that it wastes. A filter that is not aleph's counts as
  // matching every key, so no bound on `wasted` holds without the plugin.
  double asked = 0;
  double wasted = 0;
  double bloom_wasted = 0;
};

// Use one meter for one column family. It may outlive a reopen.
class FilterMeter {
 public:
  // The present moment. Lookups are spread evenly over tree.Absent(i), for i
  // below `written`. Throws
  // std::runtime_error if a file cannot be read.
  Figures Measure(tree::Tree& tree, rocksdb::ColumnFamilyHandle* family,
                  uint64_t written);

 private:
  // A key of the tree as two numbers, which sort as its bytes do but faster.
  using Position = std::pair<uint64_t, uint32_t>;

  static Position PositionOf(const std::string& key);
  double FractionOfLookupsIn(const rocksdb::SstFileMetaData& file) const;

  std::vector<Position> absent_keys_;  // Sorted.
  // By file number: the figures of that file alone, for a lookup in its range.
  std::map<uint64_t, Figures> files_;
};

}  // namespace aleph::test

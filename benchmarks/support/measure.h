// Measures the size, the false-positive rate and the builder's memory of one
// SST file's filter, without a database.
//
//   MeasureSpace(Policy("alephfilter:10"), keys, keys.size(), 200'000);
//
// Everything here throws std::runtime_error as Policy does.

#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "benchmarks/support/keys.h"
#include "benchmarks/support/policy.h"

namespace aleph::measure {

// The limits of one filter partition. The default means a full filter.
struct Partitions {
  size_t bytes = 0;
  // RocksDB may also end a filter partition where an index partition ends.
  size_t most_keys = SIZE_MAX;
};

// These are counts and not rates, so that those of several files can be summed.
struct Measurement {
  size_t keys = 0;
  size_t blocks = 0;
  size_t bytes = 0;
  size_t false_negatives = 0;  // Every key is queried.
  size_t absent_queries = 0;   // Generated keys, from the stream kAbsent.
  size_t false_positives = 0;
  size_t peak_bytes = 0;  // Of the builder's heap, with the finished blocks.
};

// Builds a filter over the first `count` keys, and queries it.
Measurement MeasureSpace(const Policy& policy, const KeyList& keys,
                         size_t count, size_t absent_queries,
                         Partitions partitions = {});

// Builds a file's filter blocks over the first `count` keys. As in RocksDB, one
// new builder makes them all, and all are kept until the file ends.
std::vector<Block> BuildFile(const Policy& policy, const KeyList& keys,
                             size_t count, Partitions partitions = {});

// How many of keys[begin, end) the reader does not match.
size_t CountFalseNegatives(rocksdb::FilterBitsReader& reader,
                           const KeyList& keys, size_t begin, size_t end);

// How many of Key(kAbsent, i), for i in [begin, end), the reader matches.
size_t CountFalsePositives(rocksdb::FilterBitsReader& reader, size_t begin,
                           size_t end);

}  // namespace aleph::measure

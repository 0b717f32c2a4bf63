// Reads the end of a block-based SST file: its properties and its filter.
//
// RocksDB's own reader does not suit: it also loads the whole index, needs the
// comparator, refuses formats later than its own, and silently drops a damaged
// filter. The blocks read here are never compressed, and the properties usually
// take one small read.
//
//   data blocks  filter  index  ...  properties  metaindex  footer

#pragma once

#include <cstdint>
#include <fstream>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "db_bench_ext/data/coding.h"

namespace aleph::bench {

// Every method throws std::runtime_error or Damaged. The message gives the
// cause, and does not name the file.
class TableTail {
 public:
  explicit TableTail(const std::string& path);

  // A property, named without "rocksdb.". An absent one is "" or 0.
  std::string Text(const std::string& name) const;
  uint64_t Number(const std::string& name) const;

  bool Partitioned() const { return partitioned_; }
  // The CompatibilityName() that the filter is stored under, or "" if the file
  // has neither a full nor a partitioned filter.
  const std::string& FilterName() const { return filter_name_; }

  // Calls `use` with the filter, or with each partition, after verifying its
  // checksum.
  void ReadFilter(const std::function<void(std::string_view)>& use);

 private:
  struct Extent {
    uint64_t offset;
    uint64_t bytes;
  };

  static Extent ReadExtent(Cursor& fields);
  std::string ReadBytes(Extent extent);
  std::string ReadBlock(Extent extent, bool verify = true);
  Extent ReadFooter();

  std::ifstream file_;
  uint64_t file_bytes_ = 0;
  std::string last_bytes_;
  uint64_t checksum_kind_ = 0;
  uint32_t checksum_salt_ = 0;
  std::map<std::string, std::string> properties_;
  Extent filter_ = {};
  std::string filter_name_;
  bool partitioned_ = false;
};

}  // namespace aleph::bench

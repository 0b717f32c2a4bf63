// Reads the end of a block-based SST file: its properties and its filter.
//
// RocksDB's own reader does not suit: it also loads the whole index, needs the
// comparator, refuses formats later than its own, and silently drops a damaged
// filter. The properties usually take one small read. LevelDB's files have
// none, so their keys are counted in a few of their data blocks.
//
//   data blocks  filter  index  ...  properties  metaindex  footer

#pragma once

#include <cstdint>
#include <fstream>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "db_bench_ext/data/coding.h"

namespace aleph::bench {

// Every method throws std::runtime_error or Damaged. The message gives the
// cause, and does not name the file.
class TableTail {
 public:
  enum class FilterKind {
    kNone,
    kFull,
    kPartitioned,
    // One filter for each data block, as LevelDB has and RocksDB had until 7.0.
    kPerBlock,
  };

  explicit TableTail(const std::string& path);

  // A property, named without "rocksdb.". An absent one is "" or 0.
  std::string Text(const std::string& name) const;
  uint64_t Number(const std::string& name) const;

  // The size of aleph's scan filter, or 0.
  uint64_t ScanFilterBytes() const;

  // The number of entries. For a file of LevelDB, it is an estimate.
  uint64_t Entries();

  FilterKind KindOfFilter() const { return filter_kind_; }
  // The CompatibilityName() that the filter is stored under.
  const std::string& FilterName() const { return filter_name_; }
  // With the partitions, if it has any.
  uint64_t FilterBytes() const;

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
  // Set only for a file with the footer of LevelDB and of format_version 0.
  std::optional<Extent> legacy_index_;
  Extent filter_ = {};
  std::string filter_name_;
  FilterKind filter_kind_ = FilterKind::kNone;
};

}  // namespace aleph::bench

// Applies seeded random writes to both a database and a std::map, and checks
// that reads from the database agree with the map.

#pragma once

#include <rocksdb/db.h>

#include <cstdint>
#include <map>
#include <random>
#include <string>

#include "tests/plugin/support/database.h"

namespace aleph::test {

// Keys are Key(0) to Key(kKeys - 1), and each 10 consecutive keys have the same
// key prefix. Odd keys are never written, nor is any key with every second key
// prefix, so absent keys and key prefixes lie between present ones.
class Model {
 public:
  static constexpr int kKeys = 2000;
  static constexpr size_t kPrefixBytes = 7;

  // A null `family` means the default column family.
  explicit Model(uint32_t seed = 1, rocks::ColumnFamilyHandle* family = nullptr)
      : random_(seed), family_(family) {}

  // Makes `count` random writes: puts, deletes, merges if there is a merge
  // operator (which must be `stringappend`), and range deletions if the options
  // allow them.
  void Write(rocks::DB& db, int count, const rocks::WriteOptions& options = {});

  // Compares the database with the map: every key by Get() and MultiGet(), a
  // full scan, and every key prefix by Seek() if there is a prefix extractor.
  // Returns how many times an SST filter ruled out a key or key prefix.
  uint64_t Check(rocks::DB& db, const rocks::ReadOptions& options = {}) const;

 private:
  rocks::ColumnFamilyHandle* FamilyIn(rocks::DB& db) const;
  std::optional<std::string> Expected(const std::string& key) const;
  void CheckMultiGet(rocks::DB& db, const rocks::ReadOptions& options) const;
  void CheckRange(rocks::DB& db, const rocks::ReadOptions& options,
                  const std::string& prefix) const;

  std::mt19937 random_;
  rocks::ColumnFamilyHandle* family_;
  std::map<std::string, std::string> map_;
};

}  // namespace aleph::test

// Two databases that take the same seeded random operations, one with the
// filtered memtable and one with the plain skip list.

#pragma once

#include <rocksdb/db.h>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <random>
#include <string>

#include "tests/plugin/support/database.h"

namespace aleph::test {

// An option that asks for filtered seeks.
inline constexpr char kFilteringSeeks[] =
    "memtable_factory={id=alephmemtable;prefixes=true};";

// `--gtest_repeat` with `--gtest_shuffle` goes on to other seeds.
inline uint32_t FirstSeed() {
  const bool shuffled = GTEST_FLAG_GET(shuffle);
  return shuffled ? 100 * testing::UnitTest::GetInstance()->random_seed() : 0;
}

// Keys are four or five letters. With an odd seed some are shorter, and outside
// an extractor's domain. Most key prefixes are never written. The SST files
// have no filters, so only a memtable can be the cause of a missing key.
class Twins {
 public:
  // The same iterator over each database.
  struct Iterators {
    rocks::ReadOptions options;
    // Null where results are defined in total order.
    std::shared_ptr<const rocks::SliceTransform> extractor;
    std::array<std::unique_ptr<rocks::Iterator>, 2> each;
    // The key prefix of the last seek's target, if results are defined only
    // within it.
    std::optional<std::string> prefix;
    bool can_step = false;
  };

  // A memtable_factory in `options` applies only to the filtered database.
  Twins(const std::string& options, uint32_t seed);

  // Puts, merges and deletions of keys and of ranges.
  void Write(int count);
  // Leaves the old memtable unflushed.
  void SwitchMemTable();
  void Flush();
  // Compacts the files, and leaves the memtables as they are.
  void Compact();
  void SetExtractor(const std::string& name);

  Iterators NewIterators(const rocks::ReadOptions& options);
  // Makes random moves, and expects the same results wherever RocksDB defines
  // them. With `forward_only`, those are only seeks by prefix, and Next().
  void Compare(Iterators& iterators, int moves, bool forward_only);
  void CompareLookups(int count);

  bool writes_outside_domain() const { return short_keys_ && fixed_; }
  uint32_t Below(uint32_t limit) { return random_() % limit; }
  MemTableStats Stats() const { return filtered_.Stats(); }
  std::string RandomKey(bool for_writing);
  // The filtered database, then the plain one.
  const std::array<Database*, 2>& both() const { return both_; }

 private:
  // Returns the move's name.
  std::string Move(Iterators& iterators, bool forward_only);

  const bool short_keys_;
  const bool fixed_;
  std::mt19937 random_;
  Database filtered_;
  Database plain_;
  const std::array<Database*, 2> both_{&filtered_, &plain_};
};

}  // namespace aleph::test

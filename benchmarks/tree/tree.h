// Fills a real database flush by flush, and counts what its filters take and
// waste. These are counts, not times, so they need no quiet machine.
//
//   Recipe recipe;
//   recipe.policy = PolicyNamed("alephfilter:10:auto");
//   Tree tree(folder, recipe);
//   const Counts counts = tree.Fill(1'000'000);
//
// Everything here throws std::runtime_error if RocksDB fails.

#pragma once

#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace aleph::tree {

enum class Shape {
  kLeveled,       // Random keys, with dynamic level bytes.
  kReopened,      // The same, reopened every 25 flushes with a new policy.
  kStaticLevels,  // Without dynamic level bytes.
  kUniversal,
  kInOrder,
  kFifo,
  kBulkLoad,  // No compaction until one full one at the end.
};

// What was counted at some moments, summed. A figure is a ratio of two sums.
struct LevelCounts {
  double keys = 0;  // Entries of the filters.
  double filter_bytes = 0;
  double absent_wasted = 0;
  double present_wasted = 0;
  double absent_asked = 0;  // Filters, by the lookups of absent keys.
};
struct Counts {
  LevelCounts Total() const;
  double BitsPerKey() const;
  // Wasted reads per lookup.
  double AbsentWaste() const { return Total().absent_wasted / lookups; }
  double PresentWaste() const { return Total().present_wasted / lookups; }
  Counts& operator+=(const Counts& other);

  int moments = 0;
  double lookups = 0;  // Of absent keys, and as many of present ones.
  std::map<int, LevelCounts> levels;
};

// One moment proves nothing, so a figure is a mean over this many flushes.
inline constexpr int kCountedFlushes = 48;

struct Recipe {
  Shape shape = Shape::kLeveled;
  // Called at each open. Null means no filter.
  std::function<std::shared_ptr<const rocksdb::FilterPolicy>()> policy;
  // May change the options at each open.
  std::function<void(rocksdb::Options&, rocksdb::BlockBasedTableOptions&)>
      adjust;
  // Called after each flush. It may throw.
  std::function<void()> flushed;
  // The sizes of files and levels follow these two.
  uint64_t keys_per_flush = 8000;
  size_t value_bytes = 5;
  // The shares of writes that go to a key already written.
  double overwrites = 0;
  double deletes = 0;
  uint64_t seed = 0;
  // If set, a key's place in the order, from its number and 64 random bits.
  std::function<uint64_t(uint64_t number, uint64_t random)> place;
  // Of each kind, at each counted moment.
  int lookups = 2000;
  // Present keys are slower, so one lookup may stand for this many.
  int present_weight = 1;
};

// A Recipe::policy for a value of the filter_policy option.
std::function<std::shared_ptr<const rocksdb::FilterPolicy>()> PolicyNamed(
    const std::string& text);

// Different trees may be used from different threads at once.
class Tree {
 public:
  // Makes a new database in `folder`, and leaves it there.
  Tree(std::string folder, Recipe recipe);

  // Writes about `writes` more entries, and returns the counts over the last
  // kCountedFlushes flushes; for a bulk load, those after its compaction.
  Counts Fill(uint64_t writes);

  // One batch of writes, a flush, and the compactions that follow from it.
  void Flush();
  Counts Count(int lookups);

  // Keys of 12 bytes. Present(i) has been written for every i below Written(),
  // and Absent(i) sorts next to it.
  std::string Present(uint64_t i) const { return KeyOf(2 * i); }
  std::string Absent(uint64_t i) const { return KeyOf(2 * i + 1); }
  uint64_t Written() const { return written_; }

  rocksdb::DB& db() { return *db_; }
  // Those of the last open.
  const rocksdb::Options& options() const { return options_; }
  void Open();
  void Close() { db_.reset(); }

 private:
  std::string KeyOf(uint64_t number) const;
  uint64_t Draw(uint64_t bound);
  void WaitForCompactions();

  const std::string folder_;
  const Recipe recipe_;
  rocksdb::Options options_;
  std::unique_ptr<rocksdb::DB> db_;
  uint64_t written_ = 0;
  uint64_t flushes_ = 0;
  uint64_t draws_ = 0;
};

}  // namespace aleph::tree

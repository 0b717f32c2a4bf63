// Fills a real database one flush at a time, and counts the size of its filters
// and the reads that their false positives waste. These are counts, not times,
// so other work on the machine does not disturb them.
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

// The counts of one LSM level, summed over the moments at which they were
// taken.
struct LevelCounts {
  double keys = 0;  // Entries of the filters.
  double filter_bytes = 0;
  // False positives, in lookups of absent keys and of present keys.
  double absent_wasted = 0;
  double present_wasted = 0;
  double absent_asked = 0;  // Filters that the lookups of absent keys asked.
};

// The counts of a whole tree. Each figure is a ratio of two sums, and so a mean
// over the moments.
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

// The number of sorted runs rises and falls as level 0 fills and is compacted,
// so a figure is a mean over this many flushes.
inline constexpr int kCountedFlushes = 48;

inline constexpr size_t kKeyBytes = 12;

// How a tree is opened and written.
struct Recipe {
  Shape shape = Shape::kLeveled;
  // Called at each open. Null means no filter.
  std::function<std::shared_ptr<const rocksdb::FilterPolicy>()> policy;
  // Whether the database has `alephlistener`.
  bool listener = true;
  // The column family that is written. Any other than the default one is made
  // by CreateColumnFamily(), and the default one then has default options.
  std::string family = rocksdb::kDefaultColumnFamilyName;
  // If false, the next flush may start while compactions are still running.
  bool wait_for_compactions = true;
  // May change the options at each open.
  std::function<void(rocksdb::Options&, rocksdb::BlockBasedTableOptions&)>
      adjust;
  // Called after each flush. It may throw.
  std::function<void()> flushed;
  // If false, the target sizes of files and levels are in proportion to the
  // next two fields. If true, they are RocksDB's defaults.
  bool default_sizes = false;
  uint64_t keys_per_flush = 8000;
  size_t value_bytes = 5;
  // The fractions of writes that overwrite, and that delete, an earlier key.
  double overwrites = 0;
  double deletes = 0;
  uint64_t seed = 0;
  // If set, gives the first 8 bytes of a key, and so its place in the key
  // order, from the key's number and 64 random bits.
  std::function<uint64_t(uint64_t number, uint64_t random)> place;
  // If set, gives the whole key from its number. Absent() is then of no use.
  std::function<std::string(uint64_t number)> key;
  // Fill() looks up this many absent keys after each counted flush, and as many
  // present ones.
  int lookups = 2000;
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
  // The counts of this moment, from `lookups` absent keys and as many present
  // ones. Throws if the database gives a wrong answer.
  Counts Count(int lookups);
  // The same without the filters' keys and bytes, which are slow to gather.
  Counts LookUp(int lookups);

  // Keys of kKeyBytes. Present(i) has been written for every i below Written(),
  // and Absent(i) sorts next to it.
  std::string Present(uint64_t i) const { return KeyOf(2 * i); }
  std::string Absent(uint64_t i) const { return KeyOf(2 * i + 1); }
  uint64_t Written() const { return written_; }

  rocksdb::DB& db() { return *db_; }
  // The options with which the database was last opened.
  const rocksdb::Options& options() const { return options_; }
  rocksdb::ColumnFamilyHandle* family() { return handles_.back().get(); }
  // A change applies from the next flush, or if it is to options, the next
  // open.
  Recipe& recipe() { return recipe_; }
  void Open();
  void Close();
  // Drops the column family, and starts again with a new one of the same name.
  void CreateFamilyAgain();
  void WaitForCompactions();

 private:
  std::string KeyOf(uint64_t number) const;
  uint64_t RandomBelow(uint64_t bound);
  void CreateFamily();

  const std::string folder_;
  Recipe recipe_;
  rocksdb::Options options_;
  std::unique_ptr<rocksdb::DB> db_;
  // The last is the family that is written.
  std::vector<std::unique_ptr<rocksdb::ColumnFamilyHandle>> handles_;
  bool has_family_ = false;
  uint64_t written_ = 0;
  uint64_t flushes_ = 0;
  uint64_t random_count_ = 0;
};

}  // namespace aleph::tree

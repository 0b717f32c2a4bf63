// With its default options, alephmemtable gives every read the same answer as
// the plain skip list, even where RocksDB leaves the answer undefined. Each
// test also runs with prefixes=true, to show that it would notice a missing
// key.

#include <rocksdb/utilities/transaction_db.h>
#include <rocksdb/utilities/write_batch_with_index.h>

#include <deque>
#include <vector>

#include "plugin/compat/range_conversion.h"
#include "tests/plugin/memtable/twins.h"

namespace aleph::test {
namespace {

// The same iterator over each of the two databases, and the objects that must
// outlive those iterators.
struct AnyIterator {
  std::string lower, upper;
  rocks::Slice lower_bound, upper_bound;
  rocks::WriteBatchWithIndex batch{rocks::BytewiseComparator(), 0, true};
  std::vector<std::unique_ptr<rocks::ManagedSnapshot>> snapshots;
  std::vector<std::unique_ptr<rocks::Iterator>> each;
  bool can_refresh = false;
};

// Makes random reads that cross key prefixes freely, and counts those on which
// the two databases differ.
class AnyReads {
 public:
  // Before 11.8, prefix_same_as_start passes any key to the extractor, and a
  // fixed one then reads past the end of a short key.
  AnyReads(const std::string& options, uint32_t seed)
      : twins_(options, seed),
        same_prefix_is_safe_(ALEPH_ROCKSDB_AT_LEAST(11, 8) ||
                             options.find("fixed") == std::string::npos) {}

  int Run() {
    std::deque<AnyIterator> iterators;
    for (int round = 0; round < 60; ++round) {
      twins_.Write(static_cast<int>(twins_.Below(12)));
      if (round % 7 == 6) twins_.SwitchMemTable();
      if (round % 20 == 10) twins_.Flush();
      if (round % 20 == 19) twins_.Compact();
      for (int i = 0; i < 4; ++i) Open(iterators.emplace_back());
      while (iterators.size() > 12) iterators.pop_front();
      for (AnyIterator& iterator : iterators) {
        for (int i = 0; i < 6; ++i) Move(iterator);
      }
      const std::string key = twins_.RandomKey(false);
      differences_ +=
          Get(**twins_.both()[0], key) != Get(**twins_.both()[1], key);
    }
    return differences_;
  }

  MemTableStats Stats() const { return twins_.Stats(); }

 private:
  bool OneIn(uint32_t count) { return twins_.Below(count) == 0; }

  void Open(AnyIterator& iterator) {
    rocks::ReadOptions options;
    options.total_order_seek = OneIn(6);
    options.auto_prefix_mode = OneIn(6);
    options.prefix_same_as_start = same_prefix_is_safe_ && OneIn(3);
    iterator.lower = twins_.RandomKey(false);
    iterator.upper = twins_.RandomKey(false);
    if (iterator.upper < iterator.lower) iterator.upper.swap(iterator.lower);
    iterator.lower_bound = iterator.lower;
    iterator.upper_bound = iterator.upper;
    if (OneIn(3)) options.iterate_lower_bound = &iterator.lower_bound;
    if (OneIn(4)) options.iterate_upper_bound = &iterator.upper_bound;
#if ALEPH_ROCKSDB_AT_LEAST(10, 0)
    options.auto_refresh_iterator_with_snapshot = OneIn(2);
#endif
    const bool at_snapshot = OneIn(2);
    // A transaction's iterator is a WriteBatchWithIndex's over the database's.
    const bool over_batch = OneIn(4);
    iterator.can_refresh = !over_batch && !at_snapshot;
    for (int i = 0; over_batch && i < 3; ++i) {
      Require(iterator.batch.Put(twins_.RandomKey(false), "batch"));
    }
    for (Database* db : twins_.both()) {
      if (at_snapshot) {
        options.snapshot =
            iterator.snapshots
                .emplace_back(std::make_unique<rocks::ManagedSnapshot>(&**db))
                ->snapshot();
      }
      rocks::Iterator* base = (*db)->NewIterator(options);
      iterator.each.emplace_back(
          over_batch ? iterator.batch.NewIteratorWithBase(base) : base);
    }
  }

  void Move(AnyIterator& iterator) {
    const bool can_step =
        iterator.each[0]->Valid() && iterator.each[1]->Valid();
    const uint32_t dice = twins_.Below(can_step ? 24 : 8);
    const std::string target = OneIn(8) ? "" : twins_.RandomKey(false);
    std::vector<std::string> shown;
    for (const auto& it : iterator.each) {
      if (dice == 0 && iterator.can_refresh) Require(it->Refresh());
      if (dice < 5) {
        it->Seek(target);
      } else if (dice == 5) {
        it->SeekForPrev(target);
      } else if (dice < 8) {
        dice == 6 ? it->SeekToFirst() : it->SeekToLast();
      } else {
        dice < 12 ? it->Prev() : it->Next();
      }
      shown.push_back(it->Valid()
                          ? it->key().ToString() + "=" + it->value().ToString()
                          : it->status().ToString());
    }
    differences_ += shown[0] != shown[1];
  }

  Twins twins_;
  const bool same_prefix_is_safe_;
  int differences_ = 0;
};

TEST(AnyRead, RandomOnesGiveTheSkipListsAnswers) {
  std::vector<std::string> settings = {"prefix_extractor=fixed:3;",
                                       "prefix_extractor=capped:3;",
                                       "prefix_extractor=rocksdb.Noop;"};
  if (internal::kHasRangeConversion) {
    settings.emplace_back(
        "prefix_extractor=fixed:3;min_tombstones_for_range_conversion=1;");
  }
  for (const std::string& options : settings) {
    for (uint32_t seed = FirstSeed(); seed < FirstSeed() + 4; ++seed) {
      AnyReads reads(options, seed);
      EXPECT_EQ(reads.Run(), 0) << options << " seed " << seed;
      EXPECT_GT(reads.Stats().lookups_skipped, 20U);
      EXPECT_EQ(reads.Stats().seeks, 0U);
    }
  }
  EXPECT_GT(AnyReads(settings[0] + kFilteringSeeks, FirstSeed()).Run(), 0);
}

// The cases that docs/memtable.md lists. The parameter asks for filtered seeks.
class ListedRead : public testing::TestWithParam<bool> {
 protected:
  static rocks::Options ListedOptions() {
    return OptionsFrom(std::string("prefix_extractor=fixed:2;") +
                           (GetParam() ? kFilteringSeeks : ""),
                       "", "nullptr");
  }

  static void Put(rocks::DB& db, const std::string& prefix, int count) {
    for (int i = 0; i < count; ++i) Require(db.Put({}, prefix + Key(i), "v"));
  }

  static int RowsLeft(rocks::Iterator& it) {
    int rows = 0;
    for (; it.Valid(); it.Next()) ++rows;
    Require(it.status());
    return rows;
  }

  static int RowsFrom(rocks::DB& db, const std::string& target,
                      const rocks::ReadOptions& options = {}) {
    const std::unique_ptr<rocks::Iterator> it(db.NewIterator(options));
    it->Seek(target);
    return RowsLeft(*it);
  }
};

INSTANTIATE_TEST_SUITE_P(, ListedRead, testing::Bool(), [](const auto& asked) {
  return asked.param ? "Asked" : "Default";
});

TEST_P(ListedRead, AScanFromAnAbsentPrefix) {
  Database db(ListedOptions());
  Put(*db, "bb", 5000);
  EXPECT_EQ(RowsFrom(*db, "aa"), GetParam() ? 0 : 5000);
}

TEST_P(ListedRead, ASeekBelowTheLowerBound) {
  Database db(ListedOptions());
  Put(*db, "03", 1);
  db.Flush();
  Put(*db, "02", 10);
  const rocks::Slice bound = "01";
  rocks::ReadOptions options;
  options.iterate_lower_bound = &bound;
  EXPECT_EQ(RowsFrom(*db, "", options), GetParam() ? 1 : 11);
}

#if ALEPH_ROCKSDB_AT_LEAST(10, 0)
TEST_P(ListedRead, AScanThatACompactionRefreshes) {
  Database db(ListedOptions());
  Put(*db, "aa", 100);
  db.Flush();
  Put(*db, "bb", 100);
  rocks::ManagedSnapshot snapshot(&*db);
  rocks::ReadOptions options;
  options.snapshot = snapshot.snapshot();
  options.auto_refresh_iterator_with_snapshot = true;
  const std::unique_ptr<rocks::Iterator> it(db->NewIterator(options));
  it->SeekToFirst();
  rocks::ColumnFamilyMetaData family;
  db->GetColumnFamilyMetaData(&family);
  Require(db->CompactFiles({}, {family.levels[0].files.at(0).name}, 1));
  EXPECT_EQ(RowsLeft(*it), GetParam() ? 100 : 200);
}
#endif

TEST_P(ListedRead, ATurnInATransaction) {
  const ScratchFolder folder;
  rocks::TransactionDB* opened = nullptr;
  Require(rocks::TransactionDB::Open(ListedOptions(), {}, folder.Path("db"),
                                     &opened));
  const std::unique_ptr<rocks::TransactionDB> db(opened);
  for (const char* key : {"zz1", "zz2"}) Require(db->Put({}, key, "v"));
  const std::unique_ptr<rocks::Transaction> writes(db->BeginTransaction({}));
  for (const char* key : {"aa1", "aa2"}) Require(writes->Put(key, "v"));
  const std::unique_ptr<rocks::Iterator> it(writes->GetIterator({}));
  it->Seek("aa2");
  it->Prev();
  ASSERT_TRUE(it->Valid());
  EXPECT_EQ(it->key().ToString(), GetParam() ? "zz2" : "aa1");
}

}  // namespace
}  // namespace aleph::test

// When the user asks alephmemtable to filter seeks, it says so in the LOG. It
// does not filter them where RocksDB may turn a scan's deleted keys into a
// range tombstone, which would delete any key that the scan missed.

#include <rocksdb/utilities/transaction_db.h>

#include "plugin/compat/range_conversion.h"
#include "tests/plugin/memtable/twins.h"
#include "tests/plugin/support/observers.h"

namespace aleph::test {
namespace {

constexpr char kSeeksAreFiltered[] = "prefix seeks are filtered";

int Occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) {
    ++count;
  }
  return count;
}

rocks::Options WithFilteredSeeks(const std::string& more = "") {
  return OptionsFrom(
      std::string("prefix_extractor=fixed:2;") + kFilteringSeeks + more, "",
      "nullptr");
}

void FillAndFlush(rocks::DB& db) {
  Require(db.Put({}, "key", "v"));
  Require(db.Flush({}));
}

TEST(AskedSeeks, AreNotedInTheLogOnceForEachOpen) {
  for (const char* asking : {"prefixes=true", "whole_keys=false"}) {
    Database db(OptionsFrom(
        std::string(
            "prefix_extractor=fixed:2;memtable_factory={id=alephmemtable;") +
        asking + "}"));
    for (int opens = 0; opens < 3; ++opens) {
      for (int i = 0; i < 3; ++i) FillAndFlush(*db);
      EXPECT_EQ(Occurrences(db.Log(), kSeeksAreFiltered), 1);
      // With a write to recover, the next open creates two memtables.
      Require(db->Put({}, "to recover", "v"));
      db.Reopen();
    }
  }
  for (const char* unasked : {"prefix_extractor=fixed:2", kFilteringSeeks}) {
    EXPECT_EQ(Occurrences(Database(OptionsFrom(unasked)).Log(), "prefix seeks"),
              0);
  }
}

TEST(AskedSeeks, WaitInATransactionDbForTheThirdMemTableOrForGood) {
  const ScratchFolder folder;
  // TransactionDB::Open() calls SetOptions() to turn compactions back on.
  const rocks::Options options =
      WithFilteredSeeks("disable_auto_compactions=false");
  rocks::TransactionDB* opened = nullptr;
  Require(rocks::TransactionDB::Open(options, {}, folder.Path("db"), &opened));
  const std::unique_ptr<rocks::TransactionDB> db(opened);
  for (int memtable = 1; memtable <= 3; ++memtable) {
    Require(db->Put({}, "key", "v"));
    std::unique_ptr<rocks::Iterator>(db->NewIterator({}))->Seek("aa");
    EXPECT_EQ(GetMemTableStats(*options.memtable_factory)->seeks,
              memtable == 3 && !internal::kHasRangeConversion ? 1U : 0U);
    FillAndFlush(*db);
  }
}

#if ALEPH_ROCKSDB_AT_LEAST(11, 2)

constexpr char kConversion[] = "min_tombstones_for_range_conversion";

// An SST file has deleted keys, and the memtable has live keys between them. A
// scan that skipped the memtable would see the deleted keys as consecutive, and
// RocksDB would cover them all with one range tombstone.
void ExpectAScanToDeleteNothing(Database& db,
                                rocks::ColumnFamilyHandle* family) {
  const auto key = [](int i) { return "02" + Key(i); };
  for (int i = 0; i <= 20; i += 2) Require(db->Put({}, family, key(i), "v"));
  Require(db->Flush({}, family));
  for (int i = 0; i < 20; i += 2) Require(db->Delete({}, family, key(i)));
  Require(db->Flush({}, family));
  for (int i = 1; i < 20; i += 2) Require(db->Put({}, family, key(i), "v"));

  const rocks::Slice bound = "01";
  rocks::ReadOptions options;
  options.iterate_lower_bound = &bound;
  options.prefix_same_as_start = true;
  const std::unique_ptr<rocks::Iterator> it(db->NewIterator(options, family));
  int rows = 0;
  for (it->Seek(""); it->Valid(); it->Next()) ++rows;
  EXPECT_EQ(rows, 11);
  for (int i = 1; i < 20; i += 2) EXPECT_EQ(Get(*db, key(i), {}, family), "v");
  EXPECT_FALSE(Get(*db, "absent", {}, family));
  EXPECT_GT(db.Stats().lookups_skipped, 0U);
}

TEST(AskedSeeks, AreNotFilteredWhereAnOpenSetsRangeConversion) {
  for (const std::string memtable :
       {"", kFilteringSeeks,
        "memtable_factory={id=alephmemtable;whole_keys=false};"}) {
    Database db(
        OptionsFrom("prefix_extractor=fixed:2;" + memtable + kConversion + "=4",
                    "", "nullptr"));
    ExpectAScanToDeleteNothing(db, db->DefaultColumnFamily());
    EXPECT_EQ(Occurrences(db.Log(), "seeks are not filtered"),
              memtable.empty() ? 0 : 1);
    EXPECT_EQ(Occurrences(db.Log(), kSeeksAreFiltered), 0);
  }
}

TEST(AskedSeeks, AreNotFilteredOnceSetOptionsMayHaveSetIt) {
  Database db(WithFilteredSeeks());
  Require(db->SetOptions({{kConversion, "4"}}));
  ExpectAScanToDeleteNothing(db, db->DefaultColumnFamily());
  EXPECT_EQ(Occurrences(db.Log(),
                        "not filtered, since a scan could then "
                        "delete the keys that it misses: SetOptions"),
            1);
}

TEST(AskedSeeks, AreNotFilteredInAFamilyThatWasCreatedWithIt) {
  Database db(WithFilteredSeeks());
  rocks::ColumnFamilyOptions options = db.options();
  options.min_tombstones_for_range_conversion = 4;
  rocks::ColumnFamilyHandle* created = nullptr;
  Require(db->CreateColumnFamily(options, "converting", &created));
  const std::unique_ptr<rocks::ColumnFamilyHandle> family(created);
  ExpectAScanToDeleteNothing(db, created);
  EXPECT_EQ(db.Stats().seeks, 0U);

  // The default family, which shares the factory, still filters.
  Require(db->Put({}, "key", "v"));
  std::unique_ptr<rocks::Iterator>(db->NewIterator({}))->Seek("aa");
  EXPECT_EQ(db.Stats().seeks_skipped, 1U);
}

#endif

}  // namespace
}  // namespace aleph::test

// One database's files under different policies, instances and releases.

#include <rocksdb/utilities/checkpoint.h>

#include <cstdio>
#include <filesystem>

#include "tests/plugin/support/blocks.h"
#include "tests/plugin/support/model.h"
#include "tests/plugin/support/observers.h"

namespace aleph::test {
namespace {

ALEPH_FOR_BOTH_LAYOUTS(Switching);

TEST_P(Switching, EveryFormatStaysInUseInOneDatabase) {
  const char* policies[] = {"bloomfilter:10", "ribbonfilter:10:-1", kQuotient,
                            kCompact, "alephfilter:16"};
  for (const char* table :
       {"", "partition_filters=true;index_type=kTwoLevelIndexSearch"}) {
    Database db;
    int end = 0;
    for (const char* policy : policies) {
      db.Reopen(OptionsFrom("", table, policy));
      db.Fill(end, end + 2000);
      end += 2000;
      db.Flush();
    }
    db.Reopen(OptionsFrom("", table, GetParam()));
    EXPECT_EQ(db.PolicyNames().size(), 3U);
    for (int begin = 0; begin < end; begin += 2000) {
      EXPECT_GT(ExpectFilled(*db, begin, begin + 2000), 950U) << begin;
    }
  }
}

TEST_P(Switching, RollingBackKeepsEveryKey) {
  for (const std::string policy :
       {"bloomfilter:10", "ribbonfilter:10:-1", "nullptr"}) {
    Database db(OptionsFrom("prefix_extractor=fixed:7", "", GetParam()));
    Model model;
    model.Write(*db, 1000);
    db.Flush();
    db.Reopen(OptionsFrom("prefix_extractor=fixed:7;memtable_factory=skip_list",
                          "", policy));
    EXPECT_EQ(model.Check(*db), 0U);
    db.Compact();
    EXPECT_EQ(model.Check(*db) > 1000, policy != "nullptr");
  }
}

TEST(SwitchingByLevel, FlushesAreQuotientAndCompactionsCompact) {
  Database db(OptionsFrom("", "", "{id=alephfilter;compact_from_level=1}"));
  Model model;
  model.Write(*db, 500);
  db.Compact();
  model.Write(*db, 500);
  db.Flush();
  EXPECT_GT(model.Check(*db), 2U * Model::kKeys);
  EXPECT_TRUE(Contains(db.Log(), "level=0 layout=quotient"));
  EXPECT_TRUE(Contains(db.Log(), "layout=compact"));
  EXPECT_FALSE(Contains(db.Log(), "level=0 layout=compact"));
}

TEST(SwitchingByFamily, EachColumnFamilyHasItsOwnFilters) {
  Database db;
  const rocks::Options options = OptionsFrom("", "", kCompact);
  rocks::ColumnFamilyHandle* created = nullptr;
  Require(db->CreateColumnFamily(options, "other", &created));
  const std::unique_ptr<rocks::ColumnFamilyHandle> family(created);
  Model models[] = {Model(1), Model(2, created)};
  for (Model& model : models) model.Write(*db, 500);
  Require(db->Flush({}, {db->DefaultColumnFamily(), created}));
  for (Model& model : models) model.Write(*db, 200);
  for (const Model& model : models) EXPECT_GT(model.Check(*db), 1800U);
  EXPECT_GT(GetMemTableStats(*options.memtable_factory)->lookups_skipped,
            1800U);
  EXPECT_TRUE(Contains(db.Log(), "column_family=other level=0 layout=compact"));
}

TEST_P(Switching, OtherInstancesFilterToo) {
  Database db(OptionsFrom("", "", GetParam()));
  Model model;
  model.Write(*db, 600);
  db.Flush();
  model.Write(*db, 200);
  const auto expect_filtered = [&](rocks::DB& other) {
    const auto factory = other.GetOptions().memtable_factory;
    const uint64_t before = GetMemTableStats(*factory)->lookups_skipped;
    EXPECT_GT(model.Check(other), 1800U);
    EXPECT_GT(GetMemTableStats(*factory)->lookups_skipped - before, 1800U);
  };

  std::unique_ptr<rocks::DB> other;
  Require(rocks::DB::OpenForReadOnly(OptionsFrom(), db.path(),
                                     Opened(other).out()));
  expect_filtered(*other);

  Require(rocks::DB::OpenAsSecondary(
      OptionsFrom(), db.path(), db.path() + "-secondary", Opened(other).out()));
  model.Write(*db, 200);
  Require(other->TryCatchUpWithPrimary());
  expect_filtered(*other);

  rocks::Checkpoint* checkpoint = nullptr;
  Require(rocks::Checkpoint::Create(&*db, &checkpoint));
  Require(std::unique_ptr<rocks::Checkpoint>(checkpoint)
              ->CreateCheckpoint(db.path() + "-copy", UINT64_MAX));
  Database copy(OptionsFrom("avoid_flush_during_recovery=true"),
                db.path() + "-copy");
  expect_filtered(*copy);
}

// The golden files hold what Fill(0, 2000) puts, written under RocksDB 7.8.3.
TEST(SwitchingReleases, FilesOfAleph1StillFilter) {
  for (const std::string layout : {"quotient", "compact"}) {
    Database db(OptionsFrom("", "", "alephfilter:16"));
    Require(db->IngestExternalFile({ALEPH_GOLDEN_DIR "/" + layout + "-1.0.sst"},
                                   {}));
    EXPECT_GT(ExpectFilled(*db, 0, 2000), 975U) << layout;
  }
}

// scripts/matrix runs this under each release, oldest first, with one folder.
TEST(SwitchingReleases, FilesOfEarlierReleasesStillFilter) {
  namespace fs = std::filesystem;
  const MatrixFolder folder("aleph");
  {
    Database db(OptionsFrom(), folder.Own());
    int end = 0;
    for (const char* table :
         {"",
          "partition_filters=true;index_type=kTwoLevelIndexSearch;"
          "block_size=256;metadata_block_size=256"}) {
      for (const char* policy : {kQuotient, kCompact}) {
        db.Reopen(OptionsFrom("", table, policy));
        db.Fill(end, end + 2000);
        end += 2000;
        db.Flush();
      }
    }
  }
  for (const fs::path& written : fs::directory_iterator(folder.All())) {
    std::printf("reading the files of %s\n", written.filename().c_str());
    std::unique_ptr<rocks::DB> db;
    Require(rocks::DB::OpenForReadOnly(OptionsFrom("max_open_files=100"),
                                       written, Opened(db).out()));
    EXPECT_GT(ExpectFilled(*db, 0, 8000), 3850U) << written;
  }
}

}  // namespace
}  // namespace aleph::test

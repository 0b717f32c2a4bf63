// The filtered memtable behaves as the plain skip list does.

#include <rocksdb/utilities/optimistic_transaction_db.h>
#include <rocksdb/utilities/transaction_db.h>

#include "tests/plugin/support/model.h"
#include "tests/plugin/support/observers.h"

namespace aleph::test {
namespace {

TEST(MemTable, EveryKindOfEntryCounts) {
  Database db(OptionsFrom("merge_operator=stringappend"));
  for (const char* key : {"deleted", "single", "merged", "wide"}) {
    Require(db->Put({}, key, "old"));
  }
  db.Flush();
  const std::string long_key(100'000, 'k');
  Require(db->Delete({}, "deleted"));
  Require(db->SingleDelete({}, "single"));
  Require(db->Merge({}, "merged", "new"));
  Require(db->PutEntity({}, db->DefaultColumnFamily(), "wide",
                        {{"", "new"}, {"column", "x"}}));
  Require(db->Put({}, "", "empty"));
  Require(db->Put({}, long_key, "long"));

  EXPECT_EQ(Get(*db, "deleted"), std::nullopt);
  EXPECT_EQ(Get(*db, "single"), std::nullopt);
  EXPECT_EQ(Get(*db, "merged"), "old,new");
  EXPECT_EQ(Get(*db, "wide"), "new");
  EXPECT_EQ(Get(*db, ""), "empty");
  EXPECT_EQ(Get(*db, long_key), "long");
  EXPECT_EQ(db.Stats().entries, 10U);
  EXPECT_EQ(db.Stats().lookups, 6U);
}

TEST(MemTable, FindsKeysOfEveryLength) {
  Database db;
  for (size_t size = 0; size < 300; ++size) {
    const std::string key(size, '\x80');
    Require(db->Put({}, key, "v"));
    ASSERT_EQ(Get(*db, key), "v") << size;
  }
  EXPECT_EQ(db.Stats().lookups, 300U);
}

TEST(MemTable, RangeDeletionsApplyBehindAFilterMiss) {
  for (const char* bloom : {"",
                            "memtable_prefix_bloom_size_ratio=0.01;"
                            "memtable_whole_key_filtering=true"}) {
    Database db(OptionsFrom(bloom));
    for (const char* key : {"a", "b", "c"}) Require(db->Put({}, key, key));
    db.Flush();
    rocks::ReadOptions earlier;
    earlier.snapshot = db->GetSnapshot();
    Require(db->DeleteRange({}, db->DefaultColumnFamily(), "a", "c"));
    Require(db->Put({}, "z", "z"));

    const auto visible = [&](const rocks::ReadOptions& options) {
      const rocks::Slice keys[] = {"a", "b", "c", "z"};
      rocks::PinnableSlice values[4];
      rocks::Status statuses[4];
      db->MultiGet(options, db->DefaultColumnFamily(), 4, keys, values,
                   statuses);
      std::string found;
      for (int i = 0; i < 4; ++i) {
        if (statuses[i].ok()) found += values[i].ToString();
        EXPECT_EQ(Get(*db, keys[i].ToString(), options).has_value(),
                  statuses[i].ok());
      }
      return found;
    };
    EXPECT_EQ(visible({}), "cz");
    EXPECT_EQ(visible(earlier), "abc");
    EXPECT_GT(db.Stats().lookups, 0U);
    db->ReleaseSnapshot(earlier.snapshot);
    db.Flush();
    EXPECT_EQ(visible({}), "cz");
    db.Reopen();
    EXPECT_EQ(visible({}), "cz");
  }
}

TEST(MemTable, SnapshotsSeeThroughImmutableMemTables) {
  Database db(OptionsFrom("max_write_buffer_number=8"));
  Require(db->PauseBackgroundWork());
  Model model;
  model.Write(*db, 500);
  const Model before = model;
  rocks::ReadOptions earlier;
  earlier.snapshot = db->GetSnapshot();
  rocks::FlushOptions switch_only;
  switch_only.wait = false;
  for (int i = 0; i < 3; ++i) {
    Require(db->Flush(switch_only));
    model.Write(*db, 200);
  }
  uint64_t immutable = 0;
  db->GetIntProperty(rocks::DB::Properties::kNumImmutableMemTable, &immutable);
  EXPECT_EQ(immutable, 3U);
  model.Check(*db);
  EXPECT_GT(db.Stats().lookups_skipped, 5U * Model::kKeys);
  before.Check(*db, earlier);
  db->ReleaseSnapshot(earlier.snapshot);
  Require(db->ContinueBackgroundWork());
}

TEST(MemTable, IsRefilledFromTheWriteAheadLog) {
  Database db;
  Model model;
  model.Write(*db, 1000);
  db.Reopen(OptionsFrom("avoid_flush_during_recovery=true"));
  EXPECT_EQ(model.Check(*db), 0U);
  EXPECT_GT(db.Stats().lookups_skipped, 1U * Model::kKeys);
}

TEST(MemTable, IsRefilledByAPurge) {
  rocks::Options options = OptionsFrom("write_buffer_size=65536");
  options.experimental_mempurge_threshold = 1;
  Database db(options);
  for (int round = 0; round < 100; ++round) db.Fill(0, 100);
  Require(db->PauseBackgroundWork());
  ExpectFilled(*db, 0, 100);
  EXPECT_GT(db.Stats().lookups_skipped, 45U);
  EXPECT_TRUE(Contains(db.Log(), "Mempurge lasted"));
  Require(db->ContinueBackgroundWork());
}

TEST(MemTable, EstimatesRangesAsTheSkipListDoes) {
  Database db;
  db.Fill(0, 20'000);
  const std::string begin = Key(0);
  const std::string end = Key(20'000);
  uint64_t count = 0;
  uint64_t bytes = 0;
  db->GetApproximateMemTableStats({begin, end}, &count, &bytes);
  EXPECT_GT(count, 1000U);
}

TEST(MemTable, TransactionsWriteOneKeyTwice) {
  for (const auto policy : {rocks::WRITE_COMMITTED, rocks::WRITE_PREPARED,
                            rocks::WRITE_UNPREPARED}) {
    const ScratchFolder folder;
    const rocks::Options options = OptionsFrom();
    rocks::TransactionDBOptions transaction_options;
    transaction_options.write_policy = policy;
    rocks::TransactionDB* opened = nullptr;
    Require(rocks::TransactionDB::Open(options, transaction_options,
                                       folder.Path("db"), &opened));
    const std::unique_ptr<rocks::TransactionDB> db(opened);
    const std::unique_ptr<rocks::Transaction> transaction(
        db->BeginTransaction({}));
    Require(transaction->SetName("name"));
    Require(transaction->Put("key", "first"));
    Require(transaction->Put("key", "second"));
    Require(transaction->Prepare());
    EXPECT_EQ(Get(*db, "key"), std::nullopt);
    Require(transaction->Commit());
    EXPECT_EQ(Get(*db, "key"), "second");
    EXPECT_EQ(GetMemTableStats(*options.memtable_factory)->entries, 1U);
  }
}

TEST(MemTable, ConflictsAreFoundInFlushedHistory) {
  const ScratchFolder folder;
  const rocks::Options options = OptionsFrom();
  rocks::OptimisticTransactionDB* opened = nullptr;
  Require(rocks::OptimisticTransactionDB::Open(options, folder.Path("db"),
                                               &opened));
  const std::unique_ptr<rocks::OptimisticTransactionDB> db(opened);
  const std::unique_ptr<rocks::Transaction> loser(db->BeginTransaction({}));
  const std::unique_ptr<rocks::Transaction> bystander(db->BeginTransaction({}));
  Require(loser->Put("contested", "late"));
  Require(bystander->Put("other", "v"));
  Require(db->Put({}, "contested", "early"));
  Require(db->Flush({}));
  EXPECT_TRUE(loser->Commit().IsBusy());
  EXPECT_TRUE(bystander->Commit().ok());
  EXPECT_GT(GetMemTableStats(*options.memtable_factory)->lookups_skipped, 0U);
}

TEST(MemTable, HasTheCapabilitiesOfWhatItWraps) {
  const auto skip_list = NewMemTableFactory();
  EXPECT_TRUE(skip_list->IsInsertConcurrentlySupported());
  EXPECT_TRUE(skip_list->CanHandleDuplicatedKey());
  const auto hashed =
      NewMemTableFactory({0.01, std::shared_ptr<rocks::MemTableRepFactory>(
                                    rocks::NewHashSkipListRepFactory())});
  EXPECT_FALSE(hashed->IsInsertConcurrentlySupported());
  EXPECT_FALSE(hashed->CanHandleDuplicatedKey());
}

#if ALEPH_ROCKSDB_AT_LEAST(10, 2)
TEST(MemTable, GivesWayWhereWritesAreDisallowed) {
  Database db;
  rocks::ColumnFamilyOptions options(db.options());
  options.disallow_memtable_writes = true;
  rocks::ColumnFamilyHandle* created = nullptr;
  Require(db->CreateColumnFamily(options, "ingested", &created));
  const std::unique_ptr<rocks::ColumnFamilyHandle> family(created);
  EXPECT_EQ(Get(*db, "key", {}, created), std::nullopt);
  EXPECT_TRUE(db->Put({}, created, "key", "v").IsInvalidArgument());
}
#endif

}  // namespace
}  // namespace aleph::test

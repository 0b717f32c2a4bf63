// --from_db must advise on any database that its application can open, without
// that application's comparator, merge operator or other code.

#include <rocksdb/filter_policy.h>
#include <rocksdb/merge_operator.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/sst_file_writer.h>
#include <rocksdb/table.h>
#include <rocksdb/utilities/checkpoint.h>

#include "db_bench_ext/data/database.h"
#include "plugin/compat/filter_bits.h"
#include "tests/db_bench_ext/from_db_fixture.h"
#include "tests/plugin/support/backwards_comparator.h"

namespace aleph::bench {
namespace {

using rocksdb::Slice;
using AnyDatabaseTest = FromDbTest;

struct OwnMerge : rocksdb::MergeOperator {
  const char* Name() const override { return "app.Merge"; }
};

struct OwnPrefix : rocksdb::SliceTransform {
  const char* Name() const override { return "app.Prefix"; }
  Slice Transform(const Slice& key) const override { return {key.data(), 7}; }
  bool InDomain(const Slice& /*key*/) const override { return true; }
};

struct OwnPolicy : rocksdb::FilterPolicy {
  const char* Name() const override { return "app.Filter"; }
  const char* CompatibilityName() const override { return Name(); }
  rocksdb::FilterBitsBuilder* GetBuilderWithContext(
      const rocksdb::FilterBuildingContext& context) const override {
    return bloom->GetBuilderWithContext(context);
  }
  rocksdb::FilterBitsReader* GetFilterBitsReader(
      const Slice& block) const override {
    return bloom->GetFilterBitsReader(block);
  }
  std::unique_ptr<const FilterPolicy> bloom{rocksdb::NewBloomFilterPolicy(12)};
};

TEST_F(AnyDatabaseTest, ReportsEveryFamilyWhateverCodeItNeeds) {
  static const test::BackwardsComparator kBackwards;
  constexpr int kOrderedKeys = 3000;  // Enough for several files of one block.
  Open(Bloom());
  WriteTable();

  rocksdb::Options options = OptionsOf(Bloom() + "target_file_size_base=4000");
  options.comparator = &kBackwards;
  options.merge_operator = std::make_shared<OwnMerge>();
  auto* ordered = AddFamily("ordered", options);
  WriteTable(kOrderedKeys, ordered);
  WriteTable(kOrderedKeys, ordered);
  ASSERT_OK(db_->CompactRange({}, ordered, nullptr, nullptr));
  ASSERT_OK(db_->DeleteRange({}, ordered, KeyOf(90), KeyOf(11)));
  WriteTable(1000, ordered);

  rocksdb::BlockBasedTableOptions table;
  table.filter_policy = std::make_shared<OwnPolicy>();
  options = OptionsOf("");
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  WriteTable(kFileKeys, AddFamily("foreign", options));
  options = OptionsOf("prefix_extractor=fixed:4");
  options.table_factory.reset(rocksdb::NewPlainTableFactory());
  WriteTable(100, AddFamily("plain", options));
  AddFamily("empty", OptionsOf(Bloom()));

  const std::string words = Words();
  EXPECT_EQ(AdviceFor("default")["keys"], kFileKeys);
  EXPECT_EQ(AdviceFor("ordered")["keys"], kOrderedKeys + 1000);
  EXPECT_NEAR(AdviceFor("ordered")["today"]["wasted_reads"].asDouble(), 19, 3);
  EXPECT_EQ(AdviceFor("foreign")["auto"]["filter_policy"],
            "alephfilter:12:auto");
  for (const char* said :
       {"total*", "ordered: bytes do not show the order of app.Backwards",
        "the rate of app.Filter is unknown",
        "left out, as it does not end as a block-based",
        "No keys on disk yet: empty"}) {
    EXPECT_THAT(words, HasSubstr(said));
  }
}

TEST_F(AnyDatabaseTest, CountsThePrefixesOfAnExtractorThatItLacks) {
  base_.prefix_extractor = std::make_shared<OwnPrefix>();
  for (const std::string whole : {"true", "false"}) {
    OpenAfresh(
        Table("filter_policy=bloomfilter:10;whole_key_filtering=" + whole));
    WriteTable();
    ExpectTheSameBloom();
    EXPECT_NEAR(AdviceFor()["keys"].asDouble(), whole == "true" ? 22'000 : 2000,
                2);
  }
}

TEST_F(AnyDatabaseTest, CountsKeysWhoseTimestampsWereDropped) {
  const std::string text = Bloom() +
                           "comparator=leveldb.BytewiseComparator.u64ts;"
                           "persist_user_defined_timestamps=false;"
                           "allow_concurrent_memtable_write=false";
  rocksdb::Options unused;
  if (!rocksdb::GetOptionsFromString({}, text, &unused).ok()) {
    GTEST_SKIP() << "this RocksDB always keeps timestamps";
  }
  Open(text);
  for (int i = 0; i < kFileKeys; ++i) {
    ASSERT_OK(db_->Put({}, KeyOf(i), "earlier0", "value"));
  }
  ASSERT_OK(db_->Flush({}));
  ExpectTheSameBloom();
  EXPECT_EQ(AdviceFor()["keys"], kFileKeys);
}

// RocksDB 11.8.1 wrote it, with format_version=7, partitioned filters and
// persist_user_defined_timestamps=false. Its family "stamped" has 2,000 keys.
TEST_F(AnyDatabaseTest, ReadsADatabaseOfALaterRelease) {
  std::filesystem::copy(ALEPH_GOLDEN_DIR "/rocksdb-11.8", PathOf("db"));
  const Json::Value section = Succeed("--from_db=db --filters=bloom");
  EXPECT_EQ(section["listing"][0]["filter"], "bloom");
  const double today = Median(section, "today", "filter total");
  EXPECT_NEAR(Median(section, "bloom", "filter total"), today, 0.05 * today);
  EXPECT_EQ(AdviceFor("stamped")["keys"], 2000);
  EXPECT_NEAR(AdviceFor("stamped")["today"]["wasted_reads"].asDouble(), 9, 2);
}

TEST_F(AnyDatabaseTest, AsksForOtherFoldersAndThenReadsThem) {
  base_.db_paths = {{PathOf("db"), 0}, {PathOf("cold"), UINT64_MAX}};
  for (const std::string paranoid : {"true", "false"}) {
    std::filesystem::remove_all(PathOf("cold"));
    OpenAfresh(Bloom() + "paranoid_checks=" + paranoid);
    WriteTable();
    WriteTable();
    rocksdb::CompactRangeOptions to_cold;
    to_cold.target_path_id = 1;
    ASSERT_OK(db_->CompactRange(to_cold, nullptr, nullptr));
    WriteTable(1000);
    rocksdb::Options options = OptionsOf(Bloom());
    options.cf_paths = {{PathOf("own-" + paranoid), UINT64_MAX}};
    WriteTable(500, AddFamily("apart", options));

    EXPECT_THAT(Refusal("--from_db=db"),
                HasSubstr("name them with --db_paths"));
    EXPECT_THAT(Refusal("--from_db=db --db_paths=cold"), HasSubstr("1 of the"));
    Words("--db_paths=cold,own-" + paranoid);
    EXPECT_EQ(AdviceFor()["keys"], kFileKeys + 1000);
    EXPECT_EQ(AdviceFor("apart")["keys"], 500);
  }
}

TEST_F(AnyDatabaseTest, SaysWhichFilterIsDamaged) {
  for (const std::string table :
       {"filter_policy=alephfilter:10;checksum=kXXH3",
        "filter_policy=bloomfilter:10;checksum=kCRC32c",
        "filter_policy=ribbonfilter:10:-1;checksum=kxxHash",
        "filter_policy=bloomfilter:10;checksum=kxxHash64;format_version=3;"
        "partition_filters=true;index_type=kTwoLevelIndexSearch",
        "filter_policy=alephfilter:10;index_block_restart_interval=4;"
        "partition_filters=true;index_type=kTwoLevelIndexSearch"}) {
    SCOPED_TRACE(table);
    OpenAfresh(Table(table));
    WriteTable();
    WriteTable();
    EXPECT_THAT(Words("--filters=bloom"), Not(HasSubstr("damaged")));
    rocksdb::TablePropertiesCollection tables;
    ASSERT_OK(db_->GetPropertiesOfAllTables(&tables));
    Close();
    const std::string path = FilesNamed(".sst")[0];
    std::string bytes = ReadFile(path);
    bytes[tables.at(path)->data_size + 10'000] ^= 1;  // The filter comes next.
    WriteFile(path, bytes);

    EXPECT_THAT(Words(), HasSubstr(path.substr(path.rfind('/') + 1) +
                                   "): the filter block is damaged"));
    EXPECT_EQ(ReadJson()["sections"][0]["listing"][0]["filter"], "damaged");
    EXPECT_EQ(AdviceFor()["keys"], 2 * kFileKeys);
  }
}

TEST_F(AnyDatabaseTest, LeavesOutAFileThatIsCutShortAndSaysSo) {
  Open(Bloom());
  WriteTable();
  WriteTable(1000);
  Close();
  std::filesystem::resize_file(FilesNamed(".sst")[0], 1000);
  EXPECT_THAT(Words(), HasSubstr(".sst): left out"));
  EXPECT_EQ(AdviceFor()["keys"], 1000);
}

TEST_F(AnyDatabaseTest, ReadsACheckpointWithIngestedFilesAndNoOptions) {
  Open(Bloom());
  WriteTable();
  rocksdb::SstFileWriter writer({}, OptionsOf(Bloom()));
  ASSERT_OK(writer.Open(PathOf("outside.sst")));
  ASSERT_OK(writer.Put(KeyOf(1), "value"));
  ASSERT_OK(writer.Finish());
  rocksdb::IngestExternalFileOptions ingestion;
  ingestion.write_global_seqno = true;
  ASSERT_OK(db_->IngestExternalFile({PathOf("outside.sst")}, ingestion));
  rocksdb::Checkpoint* created = nullptr;
  ASSERT_OK(rocksdb::Checkpoint::Create(db_.get(), &created));
  ASSERT_OK(std::unique_ptr<rocksdb::Checkpoint>(created)->CreateCheckpoint(
      PathOf("copy")));
  Close();
  std::filesystem::remove_all(PathOf("db"));
  std::filesystem::rename(PathOf("copy"), PathOf("db"));
  for (const std::string& path : FilesNamed("OPTIONS")) {
    std::filesystem::remove(path);
  }

  EXPECT_THAT(Words(), HasSubstr("not in an OPTIONS file"));
  EXPECT_EQ(AdviceFor()["keys"], kFileKeys + 1);
}

// Long keys make records that span the log's pages.
TEST_F(AnyDatabaseTest, ListsTheFilesThatRocksDbLists) {
  Open(
      "atomic_flush=true;enable_blob_files=true;track_and_verify_wals_in_"
      "manifest=true;"
      "write_dbid_to_manifest=true;compaction_pri=kRoundRobin");
  auto* kept = AddFamily("kept", OptionsOf(""));
  auto* dropped = AddFamily("dropped", OptionsOf(""));
  for (int i = 0; i < 30; ++i) {
    for (auto* family : {db_->DefaultColumnFamily(), kept, dropped}) {
      ASSERT_OK(db_->Put({}, family, KeyOf(i % 7) + std::string(701 * i, 'k'),
                         "value"));
    }
    ASSERT_OK(db_->Flush({}, {db_->DefaultColumnFamily(), kept, dropped}));
    if (i % 8 == 0) Compact();
  }
  ASSERT_OK(db_->DropColumnFamily(dropped));
  using Listed =
      std::tuple<std::string, std::string, int, std::string, std::string>;
  std::vector<rocksdb::LiveFileMetaData> files;
  db_->GetLiveFilesMetaData(&files);
  std::set<Listed> expected;
  for (const auto& file : files) {
    expected.emplace(file.column_family_name, file.relative_filename,
                     file.level, file.smallestkey, file.largestkey);
  }
  std::set<Listed> listed;
  for (const LiveFile& file : ReadDatabase(PathOf("db")).files) {
    listed.emplace(file.family->name, file.name, file.level, file.first_key,
                   file.last_key);
  }
  EXPECT_GT(listed.size(), 30);
  EXPECT_TRUE(listed == expected);

  // Cutting off the end of the MANIFEST must undo a whole atomic group, and
  // never one half of it.
  ASSERT_OK(db_->Put({}, "a", "value"));
  ASSERT_OK(db_->Put({}, kept, "a", "value"));
  ASSERT_OK(db_->Flush({}, {db_->DefaultColumnFamily(), kept}));
  std::string log = ReadFile(FilesNamed("MANIFEST").back());
  std::set<size_t> counts;
  for (size_t cut = 0; cut < 500; cut += 20) {
    auto families = ReplayManifest({log.data(), log.size() - cut});
    counts.insert(families[0].files.size() + families[1].files.size());
  }
  EXPECT_EQ(counts.count(listed.size() + 2), 1);
  EXPECT_EQ(counts.count(listed.size() + 1), 0);
  EXPECT_EQ(counts.count(listed.size()), 1);

  Close();
  log[40] ^= 1;
  WriteFile(FilesNamed("MANIFEST").back(), log);
  EXPECT_THAT(Refusal("--from_db=db"), HasSubstr("is damaged"));
}

}  // namespace
}  // namespace aleph::bench

// Tests --from_db's list of files, and the filters that it builds over real
// keys.

#include "tests/db_bench_ext/from_db_fixture.h"

namespace aleph::bench {
namespace {

TEST_F(FromDbTest, NamesTheFilterThatEachFileReallyHas) {
  const std::pair<std::string, std::string> files[] = {
      {"filter_policy=nullptr", "none"},
      {"filter_policy=bloomfilter:10", "bloom"},
      {"filter_policy=ribbonfilter:10:-1", "ribbon"},
      {"filter_policy=ribbonfilter:10:3", "bloom"},
      {"filter_policy=alephfilter:10", "aleph"},
      {"filter_policy={id=alephfilter;layout=compact};partition_filters=true;"
       "index_type=kTwoLevelIndexSearch",
       "aleph-compact"}};
  for (const auto& [table, kind] : files) {
    Open(Table(table));
    WriteTable();
  }
  const Json::Value section = Succeed("--from_db=db --filters=aleph");
  ASSERT_EQ(section["listing"].size(), std::size(files));
  for (int i = 0; i < static_cast<int>(std::size(files)); ++i) {
    EXPECT_EQ(section["listing"][i]["filter"].asString(), files[i].second);
  }
  // One file in six lets every key through.
  EXPECT_NEAR(Median(section, "today", "false positives"), 17.5, 0.3);
  EXPECT_NEAR(Median(section, "aleph", "false positives"), 0.85, 0.25);
}

TEST_F(FromDbTest, ReportsByFamilyAndLevelAndChangesNothing) {
  Open("");
  WriteTable();
  ASSERT_OK(db_->CompactRange({}, nullptr, nullptr));
  WriteTable(5000);
  rocksdb::ColumnFamilyHandle* family = nullptr;
  ASSERT_OK(db_->CreateColumnFamily({}, "users", &family));
  WriteTable(2000, family);
  ASSERT_OK(db_->DestroyColumnFamilyHandle(family));
  ASSERT_OK(db_->Put({}, "only in", "the log"));
  db_.reset();
  WriteFile(PathOf("db/000001.sst.trash"), "RocksDB deletes these on opening");
  const auto before = Snapshot("db");

  const Json::Value section = Succeed("--from_db=db");
  EXPECT_EQ(Snapshot("db"), before);
  const auto bytes = [&](const char* label) {
    return Median(section, "bloom", "filter total", label);
  };
  EXPECT_NEAR(bytes("default, level 0: 1 file, 5000 keys"), 6250, 70);
  EXPECT_NEAR(bytes("users, level 0: 1 file, 2000 keys"), 2500, 70);
  EXPECT_NEAR(bytes("everything: 3 files, 27000 keys"), 33750, 210);
  EXPECT_NEAR(Median(section, "bloom", "builder peak", "everything"),
              9.5 * kFileKeys, kFileKeys);
  EXPECT_GT(Median(section, "aleph-compact", "build time", "everything"), 0);
}

TEST_F(FromDbTest, ReportsTheBytesOfScanFilters) {
  Open("table_properties_collectors=alephscan");
  WriteTable(kFileKeys, nullptr, 0, 7);
  rocksdb::TablePropertiesCollection tables;
  ASSERT_OK(db_->GetPropertiesOfAllTables(&tables));
  const size_t bytes =
      tables.begin()->second->user_collected_properties.at("aleph.scan").size();
  EXPECT_THAT(Launch("--from_db=db --json=out.json").out,
              HasSubstr("The scan filters of default take another"));
  uint64_t reported = 0;
  const Json::Value json = ReadJson();
  for (const Json::Value& section : json["sections"]) {
    reported += section["families"][0]["scan_filter_bytes"].asUInt64();
  }
  EXPECT_EQ(reported, bytes);
}

TEST_F(FromDbTest, CountsDeletionsMergesAndBlobsInAnyOrder) {
  Open(Table("filter_policy=bloomfilter:10") +
       "comparator=rocksdb.ReverseBytewiseComparator;merge_operator="
       "stringappend;"
       "enable_blob_files=true");
  for (int i = 0; i < 1000; ++i) {
    ASSERT_OK(db_->Delete({}, "deleted" + KeyOf(i)));
    ASSERT_OK(db_->Merge({}, "merged" + KeyOf(i), "operand"));
  }
  WriteTable(1000);
  ExpectTheSameBloom();
}

TEST_F(FromDbTest, CountsPrefixesWithAndWithoutWholeKeys) {
  for (const std::string whole : {"true", "false"}) {
    db_.reset();
    std::filesystem::remove_all(PathOf("db"));
    Open(Table("filter_policy=bloomfilter:10;whole_key_filtering=" + whole) +
         "prefix_extractor=fixed:7");
    WriteTable();
    ExpectTheSameBloom();
  }
}

TEST_F(FromDbTest, CutsPartitionsAsRocksDbDoes) {
  Open(
      Table("filter_policy=bloomfilter:10;partition_filters=true;"
            "index_type=kTwoLevelIndexSearch"));
  WriteTable();
  ExpectTheSameBloom(0.02);
  EXPECT_LT(Median(ReadJson()["sections"][0], "bloom", "builder peak"),
            4 * kFileKeys);
}

TEST_F(FromDbTest, ReadsKeysWithoutTheirTimestamps) {
  Open(Table("filter_policy=bloomfilter:10") +
       "comparator=leveldb.BytewiseComparator.u64ts");
  for (int i = 0; i < 2000; ++i) {
    ASSERT_OK(db_->Put({}, KeyOf(i), "earlier0", "value"));
    ASSERT_OK(db_->Put({}, KeyOf(i), "earlier1", "value"));
  }
  ASSERT_OK(db_->Flush({}));
  ExpectTheSameBloom();
}

TEST_F(FromDbTest, BuildsOverASampleAndMarksTheEstimate) {
  Open(Table("filter_policy=bloomfilter:10"));
  for (int i = 0; i < 3; ++i) WriteTable();
  const std::string flags = "--from_db=db --filters=bloom --sample=";
  const std::string label = "default, level 0: 3 files, 60000 keys";
  Json::Value section = Succeed(flags + "5000");
  EXPECT_EQ(section["figures"][0]["case"], label + ", estimated from 5000");
  EXPECT_NEAR(Median(section, "bloom", "filter total"), 75'000, 1000);
  EXPECT_THAT(ReadFile(PathOf("out.json")), Not(HasSubstr("builder peak")));

  EXPECT_EQ(Succeed(flags + "all")["figures"][0]["case"], label);
  section = Succeed(flags + "0");
  EXPECT_NEAR(Median(section, "today", "filter total"), 75'000, 200);
  for (const Json::Value& figure : section["figures"]) {
    EXPECT_EQ(figure["candidate"], "today");
  }
  EXPECT_THAT(Refusal(flags + "some"), HasSubstr("--sample=some"));
}

TEST_F(FromDbTest, SaysWhyItCannotRead) {
  EXPECT_THAT(Refusal("--from_db=db"), HasSubstr("not a RocksDB database"));
  EXPECT_FALSE(std::filesystem::exists(PathOf("db")));
  Open("");
  EXPECT_THAT(Refusal("--from_db=db"), HasSubstr("no SST file"));
  WriteTable();
  db_.reset();
  for (auto [path, bytes] : Snapshot("db")) {
    if (absl::StrContains(path, ".sst")) {
      WriteFile(path, bytes.replace(9, 4, "flaw"));
    }
  }
  EXPECT_THAT(Refusal("--from_db=db"), HasSubstr(".sst: Corruption"));
}

}  // namespace
}  // namespace aleph::bench

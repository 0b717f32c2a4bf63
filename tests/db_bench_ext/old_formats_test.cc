// --from_db on the files of old RocksDB releases, LevelDB and Pebble.

#include "tests/db_bench_ext/from_db_fixture.h"

namespace aleph::bench {
namespace {

using OldFormatsTest = FromDbTest;

// LevelDB 1.23 and RocksJava 5.18.3 each wrote 3,000 keys with their default
// options, and a Bloom filter of 10 bits per key, which is of the per-block
// kind. Both have format_version 0, and LevelDB's file has no properties.
TEST_F(OldFormatsTest, AdvisesTheSettingThatPerBlockFiltersHave) {
  for (const std::string name : {"leveldb-1.23", "rocksdb-5.18"}) {
    SCOPED_TRACE(name);
    std::filesystem::remove_all(PathOf("db"));
    std::filesystem::copy(ALEPH_GOLDEN_DIR "/" + name, PathOf("db"));
    for (const char* flags : {"", "--sample=0", "--details"}) {
      EXPECT_THAT(Words(flags), Not(HasSubstr("FAULT")));
      const Json::Value advice = AdviceFor();
      EXPECT_NEAR(advice["keys"].asDouble(), 3000, 30);
      EXPECT_EQ(advice["today"]["filter"], "old-bloom");
      EXPECT_NEAR(advice["today"]["wasted_reads"].asDouble(), 9.5, 0.1);
      EXPECT_EQ(advice["auto"]["filter_policy"], "alephfilter:10:auto");
    }
  }
}

TEST_F(OldFormatsTest, KnowsThatRocksDb7IgnoresPerBlockFilters) {
  std::filesystem::copy(ALEPH_GOLDEN_DIR "/rocksdb-5.18", PathOf("db"));
  // The newest releases cannot open this database, so the options come from an
  // empty one.
  std::unique_ptr<rocksdb::DB> empty;
  ASSERT_OK(rocksdb::DB::Open(OptionsOf(Bloom()), PathOf("empty"),
                              internal::Opened(empty).out()));
  for (const auto& [path, text] : Snapshot("empty")) {
    if (absl::StrContains(path, "OPTIONS-")) {
      WriteFile(PathOf("db/OPTIONS-000100"), text);
    }
  }
  EXPECT_THAT(Words(), HasSubstr("which RocksDB 7.0 and later ignore"));
  EXPECT_EQ(AdviceFor()["today"]["wasted_reads"].asDouble(), 1000);
  EXPECT_EQ(AdviceFor()["auto"]["filter_policy"], "alephfilter:10:auto");
  EXPECT_EQ(Launch("--from_db=db --check").status, 3);
}

TEST_F(OldFormatsTest, RefusesPebblesOwnFormatsByName) {
  Open(Bloom());
  WriteTable();
  Close();
  const std::string path = FilesNamed(".sst")[0];
  std::string bytes = ReadFile(path);
  WriteFile(path, bytes.replace(bytes.size() - 8, 8, "\U0001FAB3\U0001FAB3"));
  EXPECT_THAT(Refusal("--from_db=db"), HasSubstr("Pebble's own formats"));
  std::filesystem::rename(PathOf("db/CURRENT"),
                          PathOf("db/marker.format-version.000001.013"));
  EXPECT_THAT(Refusal("--from_db=db"), HasSubstr("Pebble's own formats"));
}

}  // namespace
}  // namespace aleph::bench

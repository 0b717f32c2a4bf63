// `alephscan` in option strings and OPTIONS files, and from C.

#include <rocksdb/convenience.h>
#include <rocksdb/utilities/options_util.h>

#include <cmath>
#include <set>

#include "plugin/scan/scan_property.h"
#include "tests/plugin/scan/scanning.h"

namespace aleph::test {
namespace {

rocks::Status WithCollectors(const std::string& list, rocks::Options& options) {
  return rocks::GetOptionsFromString(
      ScanOptions(), "table_properties_collectors=" + list, &options);
}

// Of a new database's only file.
double ScanBitsPerKey(const rocks::Options& options) {
  Database db(options);
  for (uint64_t i = 0; i < 5000; ++i) {
    Require(db->Put({}, std::to_string(i * 0x9e3779b97f4a7c15), ""));
  }
  db.Flush();
  rocks::TablePropertiesCollection files;
  Require(db->GetPropertiesOfAllTables(&files));
  return 8.0 * internal::ScanFilterOf(*files.begin()->second).size() / 5000;
}

rocks::Options Loaded(const std::string& options_file) {
  rocks::DBOptions database;
  std::vector<rocks::ColumnFamilyDescriptor> families;
  Require(rocks::LoadOptionsFromFile({}, options_file, &database, &families));
  return {database, families.back().options};
}

rocks::Options SavedAndLoaded(const rocks::Options& options) {
  Database db(options);
  std::string file;
  Require(rocks::GetLatestOptionsFileName(db.path(), options.env, &file));
  return Loaded(db.path() + '/' + file);
}

TEST(ScanOptions, SetTheCapAndSurviveAnOptionsFile) {
  for (const auto& [list, bits] : std::vector<std::pair<std::string, double>>{
           {"alephscan", 2},
           {"AlephScan", 2},
           {"{id=alephscan;last_level_bits_per_key=4.5}", 4.5},
           {"{{id=alephscan;last_level_bits_per_key=6}}", 6},
           {"{id=alephscan;last_level_bits_per_key=32}", 11.5},
           {"{id=alephscan;last_level_bits_per_key=1000}", 11.5}}) {
    SCOPED_TRACE(list);
    rocks::Options options;
    Require(WithCollectors(list, options));
    EXPECT_NEAR(ScanBitsPerKey(options), 0.92 * bits, 0.12 * bits);
    EXPECT_EQ(ScanBitsPerKey(SavedAndLoaded(options)), ScanBitsPerKey(options));
  }
}

// RocksDB 10.10 and older take only one collector from a saved list.
TEST(ScanOptions, DoNotCostAProgramItsCollectorInAnOptionsFile) {
  for (const bool own_first : {true, false}) {
    for (const char* list :
         {"alephscan", "{id=alephscan;last_level_bits_per_key=4}"}) {
      rocks::Options options;
      Require(WithCollectors(list, options));
      auto& factories = options.table_properties_collector_factories;
      factories.insert(own_first ? factories.begin() : factories.end(),
                       rocks::NewCompactOnDeletionCollectorFactory(100, 50));
      std::set<std::string> names;
      const rocks::Options loaded = SavedAndLoaded(options);
      for (const auto& one : loaded.table_properties_collector_factories) {
        names.insert(one->Name());
      }
      EXPECT_EQ(names.count("CompactOnDeletionCollector"), 1U) << list;
      if (ALEPH_ROCKSDB_AT_LEAST(11, 8)) {
        EXPECT_EQ(names.count("alephscan"), 1U) << list;
      }
    }
  }
}

TEST(ScanOptions, OfRelease12StillLoad) {
  Require(RegisterPlugin());
  rocks::Options options = Loaded(ALEPH_GOLDEN_DIR "/OPTIONS-1.2-scan");
  options.create_if_missing = true;
  EXPECT_EQ(ScanBitsPerKey(options), ScanBitsPerKey(ScanOptions(4)));
}

TEST(ScanOptions, NameWhatIsWrong) {
  for (const auto& [list, error] :
       std::vector<std::pair<std::string, std::string>>{
           {"alephscans", "expected alephscan"},
           {"{id=alephscan;bits=4}", "unknown option bits"},
           {"{id=alephscan;last_level_bits_per_key=-1}",
            "last_level_bits_per_key=-1"},
           {"{id=alephscan;last_level_bits_per_key=two}",
            "last_level_bits_per_key=two"}}) {
    rocks::Options options;
    const std::string message = WithCollectors(list, options).ToString();
    EXPECT_NE(message.find(error), std::string::npos) << message;
  }
  for (const double bits : {-1.0, std::nan("")}) {
    rocks::Options options = ScanOptions(bits);
#if !ALEPH_ROCKSDB_AT_LEAST(10, 2)
    options.fail_if_options_file_error = false;
    EXPECT_EQ(ScanBitsPerKey(options), ScanBitsPerKey(ScanOptions(2)));
    options.fail_if_options_file_error = true;
#endif
    const std::string message = OpenError(options);
    EXPECT_NE(message.find("last_level_bits_per_key"), std::string::npos)
        << message;
  }
}

TEST(ScanOptions, LeaveAProgramsOwnCollectorsAlone) {
  rocks::Options options;
  EXPECT_TRUE(WithCollectors("AlephStatsCollector", options).ok());
}

TEST(ScanFiles, StayReadableAndFilteredWithoutTheCollector) {
  Database db(ScanOptions());
  WriteFileOf(db, {"a", "z"});
  rocks::Options plain;
  db.Reopen(plain);
  WriteFileOf(db, {"b", "y"});
  EXPECT_EQ(Get(*db, "z"), "z");
  EXPECT_EQ(Scanned(db, "l", "n"), ", skipped 1");
}

TEST(ScanFromC, SkipsFiles) {
  const ScratchFolder folder;
  char* error = nullptr;
  rocksdb_options_t* options = rocksdb_options_create();
  rocksdb_options_set_create_if_missing(options, 1);
  aleph_options_add_scan_filter(options, "{id=alephscan;x=1}", &error);
  ASSERT_NE(error, nullptr);
  rocksdb_free(std::exchange(error, nullptr));
  // The second replaces the first, which would rule out nothing here.
  for (const char* text : {"{id=alephscan;last_level_bits_per_key=0}",
                           "{id=alephscan;last_level_bits_per_key=32}"}) {
    aleph_options_add_scan_filter(options, text, &error);
  }
  rocksdb_t* db = rocksdb_open(options, folder.Path("db").c_str(), &error);
  ASSERT_STREQ(error, nullptr);
  rocksdb_writeoptions_t* write = rocksdb_writeoptions_create();
  rocksdb_flushoptions_t* flush = rocksdb_flushoptions_create();
  for (const std::string file : {"abz", "m"}) {
    for (const char& key : file) rocksdb_put(db, write, &key, 1, "", 0, &error);
    rocksdb_flush(db, flush, &error);
  }
  rocksdb_readoptions_t* read = rocksdb_readoptions_create();
  aleph_scan_stats_t stats = {0, 0};
  rocksdb_iterator_t* scan =
      aleph_create_scan(db, read, nullptr, "l", 1, "n", 1, &stats, &error);
  ASSERT_STREQ(error, nullptr);
  rocksdb_readoptions_destroy(read);
  std::string keys;
  for (rocksdb_iter_seek_to_first(scan); rocksdb_iter_valid(scan) != 0;
       rocksdb_iter_next(scan)) {
    size_t size = 0;
    keys += *rocksdb_iter_key(scan, &size);
  }
  EXPECT_EQ(keys, "m");
  EXPECT_EQ(stats.files_skipped, 1U);
  EXPECT_EQ(
      aleph_create_scan(db, nullptr, nullptr, "", 0, "", 0, nullptr, &error),
      nullptr);
  EXPECT_NE(error, nullptr);
  rocksdb_free(error);
  rocksdb_iter_destroy(scan);
  rocksdb_close(db);
  rocksdb_flushoptions_destroy(flush);
  rocksdb_writeoptions_destroy(write);
  rocksdb_options_destroy(options);
}

}  // namespace
}  // namespace aleph::test

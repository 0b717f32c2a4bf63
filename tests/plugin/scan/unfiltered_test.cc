// The cases in which a scan cannot use the filter, and so reads every file.

#include <rocksdb/convenience.h>

#include "aleph/inspect.h"
#include "core/scan/format.h"
#include "plugin/compat/range_conversion.h"
#include "plugin/scan/scan_property.h"
#include "tests/plugin/scan/scanning.h"

namespace aleph::test {
namespace {

void WriteTwoFiles(Database& db) {
  WriteFileOf(db, {"a", "z"});
  WriteFileOf(db, {"m"});
}

TEST(UnfilteredScan, WithOptionsUnderWhichSkippingCouldShow) {
  Database db(ScanOptions());
  WriteTwoFiles(db);
  EXPECT_EQ(Scanned(db, "l", "n"), "m, skipped 1");
  EXPECT_EQ(Scanned(db, "n", "l"), ", skipped 0");
  EXPECT_EQ(Scanned(db, "m", "m"), ", skipped 0");
  std::vector<rocks::ReadOptions> options(3);
  options[0].tailing = true;
  options[1].max_skippable_internal_keys = 100;
  options[2].read_tier = rocks::kBlockCacheTier;
  EXPECT_EQ(Scanned(db, "", "zz"), "a m z, skipped 0");  // Fills the cache.
  for (const rocks::ReadOptions& one : options) {
    ScanStats stats{};
    const auto scan =
        NewScan(*db, one, db->DefaultColumnFamily(), "l", "n", &stats);
    scan->Seek("l");
    EXPECT_TRUE(scan->Valid() && scan->key() == "m");
    EXPECT_EQ(stats.files_checked, 0U);
  }
}

TEST(UnfilteredScan, WithRangeConversion) {
  Database db(ScanOptions());
  WriteTwoFiles(db);
  const rocks::Status set =
      db->SetOptions({{"min_tombstones_for_range_conversion", "2"}});
  ASSERT_EQ(set.ok(), internal::kHasRangeConversion);
  EXPECT_EQ(Scanned(db, "l", "n"), set.ok() ? "m, skipped 0" : "m, skipped 1");
}

TEST(UnfilteredScan, GivesRocksDbsErrorOrItsOwn) {
  Database db(ScanOptions());
  rocks::ReadOptions options;
  options.read_tier = rocks::kPersistedTier;
  const std::unique_ptr<rocks::Iterator> plain(db->NewIterator(options));
  EXPECT_FALSE(plain->status().ok());
  EXPECT_EQ(Scanned(db, "a", "b", options), KeysOf(*plain) + ", skipped 0");
  EXPECT_EQ(KeysOf(*NewScan(*db, {}, nullptr, "a", "b")),
            "Invalid argument: the scan's column family is null");
}

TEST(UnfilteredScan, WithAnotherComparator) {
  rocks::Options options = ScanOptions();
  options.comparator = rocks::ReverseBytewiseComparator();
  Database db(options);
  WriteTwoFiles(db);
  EXPECT_EQ(Scanned(db, "n", "l"), "m, skipped 0");
  EXPECT_EQ(Scanned(db, "l", "n"), ", skipped 0");
}

TEST(UnfilteredScan, WithTimestampsOrAfterDroppingThem) {
  rocks::Options options = ScanOptions();
  Require(rocks::Comparator::CreateFromString(
      {}, "leveldb.BytewiseComparator.u64ts", &options.comparator));
  // Only some releases have this option, with which timestamps can be dropped.
  const bool can_drop =
      rocks::GetOptionsFromString(options,
                                  "persist_user_defined_timestamps=false;"
                                  "allow_concurrent_memtable_write=false",
                                  &options)
          .ok();
  Database db(options);
  const std::string time(8, '\1');
  for (const auto& file : {std::vector{"a", "z"}, {"m"}}) {
    for (const char* key : file) Require(db->Put({}, key, time, key));
    db.Flush();
  }
  const rocks::Slice now = "99999999";
  rocks::ReadOptions at_time;
  at_time.timestamp = &now;
  const std::string after_m("m\0", 2);
  EXPECT_EQ(Scanned(db, "m", after_m, at_time), "m, skipped 0");
  if (!can_drop) return;
  db.Reopen(ScanOptions());
  EXPECT_EQ(Scanned(db, "m", after_m), "m, skipped 0");
}

// Writes `filter` as every file's scan filter.
struct ForgedFilters : rocks::TablePropertiesCollectorFactory {
  struct Collector : rocks::TablePropertiesCollector {
    const char* Name() const override { return "Forged"; }
    rocks::Status AddUserKey(const rocks::Slice&, const rocks::Slice&,
                             rocks::EntryType, rocks::SequenceNumber,
                             uint64_t) override {
      return rocks::Status::OK();
    }
    rocks::Status Finish(rocks::UserCollectedProperties* out) override {
      if (!filter.empty()) out->emplace(internal::kScanProperty, filter);
      return rocks::Status::OK();
    }
    rocks::UserCollectedProperties GetReadableProperties() const override {
      return {};
    }
    std::string filter;
  };
  const char* Name() const override { return "Forged"; }
  rocks::TablePropertiesCollector* CreateTablePropertiesCollector(
      Context) override {
    return new Collector(collector);
  }
  Collector collector;
};

TEST(UnfilteredScan, InFilesWithNoFilterADamagedOneOrALaterVersion) {
  Database real(ScanOptions());
  WriteFileOf(real, {"a", "z"});
  rocks::TablePropertiesCollection files;
  Require(real->GetPropertiesOfAllTables(&files));
  const std::string good(internal::ScanFilterOf(*files.begin()->second));
  std::vector<std::string> filters = {good, "", good, good, good.substr(0, 20)};
  filters[2][internal::scan::kHeader.size() - 1] = 2;
  filters[3][good.size() / 2] ^= 1;
  for (size_t i = 0; i < filters.size(); ++i) {
    rocks::Options options = ScanOptions();
    const auto forged = std::make_shared<ForgedFilters>();
    forged->collector.filter = filters[i];
    options.table_properties_collector_factories = {forged};
    Database db(options);
    WriteFileOf(db, {"a", "z"});
    EXPECT_EQ(Scanned(db, "l", "n"), i == 0 ? ", skipped 1" : ", skipped 0");
    Inspection inspection;
    Require(Inspect(*db, &inspection));
    ASSERT_EQ(inspection.levels.size(), filters[i].empty() ? 1U : 2U);
    if (filters[i].empty()) continue;
    EXPECT_EQ(inspection.levels[1].filter, "scan");
    EXPECT_EQ(inspection.levels[1].keys, 2U);
    EXPECT_EQ(inspection.levels[1].bytes, filters[i].size());
    EXPECT_EQ(inspection.levels[1].matching_everything, i == 0 ? 0U : 1U);
  }
}

}  // namespace
}  // namespace aleph::test

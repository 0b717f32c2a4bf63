// Checks what aleph::Inspect() and aleph_inspect() report against what the
// database really does.

#include "aleph/inspect.h"

#include <rocksdb/perf_context.h>
#include <rocksdb/table.h>

#include <atomic>
#include <cmath>

#include "tests/hosts/hosts.h"

#if ALEPH_ROCKSDB_AT_LEAST(10, 10)
#include <rocksdb/advanced_compression.h>
#endif

namespace aleph::test {
namespace {

constexpr char kPartitioned[] =
    "partition_filters=true;index_type=kTwoLevelIndexSearch";

Inspection InspectionOf(
    rocks::DB& db,
    const std::vector<rocks::ColumnFamilyHandle*>& handles = {}) {
  Inspection inspection;
  Require(Inspect(db, &inspection, handles));
  return inspection;
}

// Such as "default/0/bloom".
std::vector<std::string> RowsOf(rocks::DB& db) {
  std::vector<std::string> rows;
  for (const Inspection::Level& row : InspectionOf(db).levels) {
    rows.push_back(row.family + "/" + std::to_string(row.level) + "/" +
                   row.filter);
  }
  return rows;
}

// Looks up the odd keys below `end`, which are absent, and returns the reads
// wasted on `level` per lookup. They are counted as docs/monitoring.md shows.
double WastedReads(rocks::DB& db, int level, int end) {
  rocks::SetPerfLevel(rocks::PerfLevel::kEnableCount);
  rocks::PerfContext* perf = rocks::get_perf_context();
  perf->EnablePerLevelPerfContext();
  for (int i = 1; i < end; i += 2) EXPECT_FALSE(Get(db, Key(i)));
  const auto counts = (*perf->level_to_perf_context)[level];
  perf->ClearPerLevelPerfContext();
  return static_cast<double>(counts.bloom_filter_full_positive -
                             counts.bloom_filter_full_true_positive) /
         (end / 2.0);
}

TEST(Inspect, TellsEachKindOfFilterAndTheRateThatLookupsSee) {
  constexpr int kKeys = 20000;
  const std::pair<const char*, const char*> cases[] = {
      {"{id=alephfilter;bits_per_key=6;layout=quotient}", "aleph-quotient"},
      {"{id=alephfilter;bits_per_key=6;layout=compact}", "aleph-compact"},
      {"bloomfilter:6", "bloom"},
      {"{id=alephfilter;write_as=ribbonfilter:6:-1}", "ribbon"}};
  for (const char* table : {"", kPartitioned}) {
    for (const auto& [policy, kind] : cases) {
      SCOPED_TRACE(std::string(policy) + table);
      Database db(OptionsFrom("", table, policy));
      db.Fill(0, 2 * kKeys);
      db.Flush();
      rocks::TablePropertiesCollection files;
      Require(db->GetPropertiesOfAllTables(&files));
      const Inspection inspection = InspectionOf(*db);
      ASSERT_EQ(inspection.levels.size(), 1U);
      const Inspection::Level& row = inspection.levels[0];
      EXPECT_EQ(row.filter, kind);
      EXPECT_EQ(row.files, 1U);
      EXPECT_EQ(row.matching_everything, 0U);
      EXPECT_EQ(row.keys, uint64_t{kKeys});
      EXPECT_EQ(row.bytes, files.begin()->second->filter_size);
      // About 1,100 reads are wasted, so 12% is four standard deviations.
      EXPECT_NEAR(row.rate / WastedReads(*db, 0, 2 * kKeys), 1, 0.12);
    }
  }
}

TEST(Inspect, GivesTheRateThatLookupsSeeInALegacyBloomFilter) {
  constexpr int kKeys = 20000;
  Database db(OptionsFrom("", "format_version=4", "bloomfilter:24"));
  db.Fill(0, 2 * kKeys);
  db.Flush();
  const Inspection::Level row = InspectionOf(*db).levels.at(0);
  EXPECT_EQ(row.filter, "bloom");
  // About 50 reads are wasted, so 60% is four standard deviations. A model of
  // independent probes would give under a thirtieth of the real rate.
  EXPECT_NEAR(row.rate / WastedReads(*db, 0, 2 * kKeys), 1, 0.6);
}

TEST(Inspect, SplitsByFamilyLevelAndFilter) {
  Database db(OptionsFrom("level_compaction_dynamic_level_bytes=false", "",
                          "bloomfilter:10"));
  db.Fill(0, 2000);
  db.Compact();
  for (const char* policy : {"nullptr", "nullptr", kQuotient}) {
    db.Reopen(
        OptionsFrom("level_compaction_dynamic_level_bytes=false", "", policy));
    db.Fill(0, 2000);
    db.Flush();
  }
  rocks::ColumnFamilyHandle* created = nullptr;
  Require(db->CreateColumnFamily(
      OptionsFrom("memtable_factory=skip_list;comparator=rocksdb."
                  "ReverseBytewiseComparator",
                  kPartitioned, "bloomfilter:10"),
      "other", &created));
  const std::unique_ptr<rocks::ColumnFamilyHandle> other(created);
  Require(db->DeleteRange({}, created, "z", "m"));
  Require(db->Put({}, created, "key", "value"));
  Require(db->Flush({}, created));
  db.Fill(0, 20);
  EXPECT_FALSE(Get(*db, Key(1)));

  EXPECT_THAT(RowsOf(*db),
              ElementsAre("default/0/aleph-quotient", "default/0/none",
                          "default/1/bloom", "other/0/bloom"));
  const Inspection inspection = InspectionOf(*db, {created});
  EXPECT_EQ(inspection.levels[1].files, 2U);
  EXPECT_EQ(inspection.levels[1].matching_everything, 2U);
  ASSERT_EQ(inspection.families.size(), 2U);
  EXPECT_EQ(inspection.families[0].memtable->entries, db.Stats().entries);
  EXPECT_EQ(inspection.families[0].memtable->lookups, 1U);
  EXPECT_FALSE(inspection.families[1].memtable);
  EXPECT_THAT(
      inspection.text,
      AllOf(HasSubstr("column_family=default filter_policy=alephfilter "
                      "memtable_factory=alephmemtable lookups=1 "),
            HasSubstr("column_family=other filter_policy=bloomfilter "
                      "memtable_factory=SkipListFactory\n"),
            HasSubstr("column_family=default level=0 filter=none files=2 "
                      "matching_everything=2 keys=0 bytes=0 rate=1\n")));
}

TEST(Inspect, ReadsThroughTheDatabasesEnv) {
  const std::unique_ptr<rocks::Env> memory(
      rocks::NewMemEnv(rocks::Env::Default()));
  rocks::Options options = OptionsFrom();
  options.env = memory.get();
  Database db(options);
  EXPECT_THAT(RowsOf(*db), IsEmpty());
  db.Fill(0, 2000);
  db.Flush();
  EXPECT_THAT(RowsOf(*db), ElementsAre("default/0/aleph-quotient"));
}

TEST(Inspect, CountsAnotherFormatOfTableAsOther) {
  rocks::Options options =
      OptionsFrom("prefix_extractor=fixed:4;allow_mmap_reads=true");
  options.table_factory.reset(rocks::NewPlainTableFactory());
  Database db(options);
  db.Fill(0, 20);
  db.Flush();
  EXPECT_THAT(RowsOf(*db), ElementsAre("default/0/other"));
  EXPECT_TRUE(std::isnan(InspectionOf(*db).levels[0].rate));
}

TEST(Inspect, NamesAFileThatItCannotReadAndReportsTheRest) {
  Database db;
  for (int file = 0; file < 3; ++file) {
    db.Fill(0, 20);
    db.Flush();
  }
  rocks::TablePropertiesCollection files;
  Require(db->GetPropertiesOfAllTables(&files));
  const std::string cut = files.begin()->first;
  const std::string gone = std::next(files.begin())->first;
  std::filesystem::resize_file(cut, 100);
  std::filesystem::remove(gone);
  EXPECT_THAT(RowsOf(*db),
              ElementsAre("default/0/aleph-quotient", "default/0/unreadable"));
  const Inspection inspection = InspectionOf(*db);
  EXPECT_EQ(inspection.levels[0].keys, 10U);
  EXPECT_EQ(inspection.levels[1].files, 2U);
  EXPECT_TRUE(std::isnan(inspection.levels[1].rate));
  EXPECT_THAT(inspection.text,
              AllOf(HasSubstr("cannot read " + cut + ": Corruption"),
                    HasSubstr("cannot read " + gone + ": IO error")));
}

TEST(Inspect, RefusesNullAndLeavesTheResult) {
  Database db;
  Inspection inspection;
  inspection.text = "as it was";
  EXPECT_TRUE(Inspect(*db, nullptr).IsInvalidArgument());
  EXPECT_TRUE(Inspect(*db, &inspection, {nullptr}).IsInvalidArgument());
  EXPECT_EQ(inspection.text, "as it was");
}

#if ALEPH_ROCKSDB_AT_LEAST(9, 0)
TEST(Inspect, ReadsFilesWhoseTimestampsWereNotKept) {
  Database db(
      OptionsFrom("comparator=leveldb.BytewiseComparator.u64ts;"
                  "persist_user_defined_timestamps=false;"
                  "allow_concurrent_memtable_write=false"));
  rocks::ColumnFamilyHandle* created = nullptr;
  Require(db->CreateColumnFamily(db.options(), "other", &created));
  const std::unique_ptr<rocks::ColumnFamilyHandle> other(created);
  const std::string time(8, '\1');
  for (auto* family : {db->DefaultColumnFamily(), created}) {
    Require(db->DeleteRange({}, family, "a", "c", time));
    Require(db->DeleteRange({}, family, "b", "d", time));
    Require(db->Put({}, family, "e", time, "value"));
    Require(db->Flush({}, family));
  }
  EXPECT_THAT(RowsOf(*db), ElementsAre("default/0/aleph-quotient",
                                       "other/0/aleph-quotient"));
  EXPECT_EQ(InspectionOf(*db, {created}).text.find("cannot"),
            std::string::npos);
}
#endif

#if ALEPH_ROCKSDB_AT_LEAST(10, 10)
// A compression manager that is in no registry, so that its files can be read
// only with their column family's options.
class PrivateCompression : public rocks::CompressionManagerWrapper {
 public:
  explicit PrivateCompression(const char* name)
      : CompressionManagerWrapper(rocks::GetBuiltinV2CompressionManager()),
        name_(name) {}

  const char* Name() const override { return name_; }
  const char* CompatibilityName() const override { return name_; }
  std::shared_ptr<CompressionManager> FindCompatibleCompressionManager(
      rocks::Slice name) override {
    return name == name_ ? shared_from_this() : nullptr;
  }

 private:
  const char* const name_;
};

TEST(Inspect, ReadsFilesWithTheFamilysCompressionManager) {
  rocks::Options options =
      OptionsFrom("compression=kLZ4Compression", "format_version=7");
  options.compression_manager = std::make_shared<PrivateCompression>("First");
  Database db(options);
  db.Fill(0, 2000);
  db.Flush();
  options.compression_manager = std::make_shared<PrivateCompression>("Second");
  rocks::ColumnFamilyHandle* created = nullptr;
  Require(db->CreateColumnFamily(options, "other", &created));
  const std::unique_ptr<rocks::ColumnFamilyHandle> other(created);
  Require(db->Put({}, created, "key", std::string(1000, 'v')));
  Require(db->Flush({}, created));

  EXPECT_THAT(RowsOf(*db),
              ElementsAre("default/0/aleph-quotient", "other/0/unreadable"));
  EXPECT_EQ(InspectionOf(*db, {created}).levels.at(1).filter, "aleph-quotient");
}
#endif

// Compacts the database just as the inspection opens its first file.
class CompactingEnv : public rocks::EnvWrapper {
 public:
  CompactingEnv() : EnvWrapper(rocks::Env::Default()) {}

  rocks::Status GetFileSize(const std::string& path, uint64_t* size) override {
    if (Database* compacted = db.exchange(nullptr)) compacted->Compact();
    return EnvWrapper::GetFileSize(path, size);
  }

  std::atomic<Database*> db = nullptr;
};

TEST(Inspect, OutlastsACompactionThatDeletesItsFiles) {
  CompactingEnv env;
  rocks::Options options = OptionsFrom();
  options.env = &env;
  Database db(options);
  for (int file = 0; file < 3; ++file) {
    db.Fill(0, 2000);
    db.Flush();
  }
  env.db = &db;
  const Inspection inspection = InspectionOf(*db);
  ASSERT_EQ(inspection.levels.size(), 1U);
  EXPECT_GT(inspection.levels[0].level, 0);
  EXPECT_EQ(inspection.levels[0].keys, 1000U);
}

using InspectFromC = HostTest;

TEST_F(InspectFromC, GivesTheSameRows) {
  Database db(OptionsFrom("", "", kCompact));
  rocks::ColumnFamilyHandle* other = nullptr;
  Require(db->CreateColumnFamily(db.options(), "other", &other));
  delete other;
  db.Fill(0, 2000);
  db.Flush();
  db.Fill(0, 2);
  const std::string text = LinesWith(InspectionOf(*db).text, "level=").at(0);
  db.Close();
  EXPECT_THAT(
      RunProgram({kPreload, kBothParts, Program("inspect"), db.path()}),
      AllOf(HasSubstr("default writes alephfilter, alephmemtable of 1\n"
                      "other writes alephfilter, alephmemtable of 0\n"
                      "default L0 has 1 aleph-compact of 1000 keys at 0.01\n"),
            HasSubstr(text), HasSubstr("was given a null database")));
}

// Like the loggers of RocksDB's Java and C bindings, this one does not check a
// message's level, and relies on its caller to do so.
class UncheckingLogger : public rocks::Logger {
 public:
  explicit UncheckingLogger(rocks::InfoLogLevel level) : Logger(level) {}

  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
  void Logv(rocks::InfoLogLevel /*level*/, const char* format,
            va_list /*arguments*/) override {
    lines += std::string_view(format).find("[aleph") == 0 ? 1 : 0;
  }

  std::atomic<int> lines = 0;
};

TEST(Log, KeepsToTheLoggersLevel) {
  for (const auto level : {rocks::INFO_LEVEL, rocks::WARN_LEVEL}) {
    const auto logger = std::make_shared<UncheckingLogger>(level);
    rocks::Options options = OptionsFrom();
    options.info_log = logger;
    Database db(options);
    db.Fill(0, 20);
    db.Flush();
    db.Close();
    EXPECT_EQ(logger->lines > 0, level == rocks::INFO_LEVEL);
  }
}

// Follows the steps in docs/switching.md for removing aleph from a database.
TEST(Draining, KeepsEveryFileFilteredUntilThePluginCanGo) {
  constexpr int kEnd = 8000;
  const std::pair<std::string, std::string> cases[] = {
      {"bloomfilter:10", "bloom"}, {"ribbonfilter:10:-1", "ribbon"}};
  for (const auto& [builtin, kind] : cases) {
    const auto with = [](const std::string& policy) {
      return OptionsFrom("level_compaction_dynamic_level_bytes=false", "",
                         policy);
    };
    Database db(with("alephfilter:10"));
    db.Fill(0, kEnd);
    db.Compact();
    db.Reopen(with(builtin));
    EXPECT_EQ(ExpectFilled(*db, 0, kEnd), 0U) << "too soon, nothing filters";

    db.Reopen(with("{id=alephfilter;write_as=" + builtin + "}"));
    EXPECT_GT(ExpectFilled(*db, 0, kEnd), 3900U);
    Require(db->CompactRange({}, nullptr, nullptr));
    EXPECT_THAT(RowsOf(*db), ElementsAre("default/1/aleph-quotient"))
        << "without kForce, the last level stays";
    db.Fill(kEnd, 2 * kEnd);
    db.Flush();
    EXPECT_THAT(RowsOf(*db),
                ElementsAre("default/0/" + kind, "default/1/aleph-quotient"));
    EXPECT_GT(ExpectFilled(*db, 0, 2 * kEnd), 7800U);

    db.Compact();
    EXPECT_THAT(RowsOf(*db), ElementsAre("default/1/" + kind));
    EXPECT_THAT(db.PolicyNames(), ElementsAre("alephfilter"));
    db.Reopen(with(builtin));
    EXPECT_GT(ExpectFilled(*db, 0, 2 * kEnd), 7800U);
  }
}

}  // namespace
}  // namespace aleph::test

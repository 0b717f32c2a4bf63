// Makes real databases for --from_db to read.

#pragma once

#include <rocksdb/convenience.h>
#include <rocksdb/db.h>

#include "aleph/rocksdb.h"
#include "plugin/compat/opened.h"
#include "tests/db_bench_ext/program.h"

namespace aleph::bench {

#define ASSERT_OK(call) ASSERT_EQ((call).ToString(), "OK")

inline constexpr int kFileKeys = 20'000;

class FromDbTest : public ProgramTest {
 protected:
  void TearDown() override {
    Close();
    ProgramTest::TearDown();
  }

  // base_ with the option string `text` applied.
  rocksdb::Options OptionsOf(const std::string& text) const {
    EXPECT_TRUE(RegisterPlugin().ok());
    rocksdb::Options options;
    const rocksdb::Status status = rocksdb::GetOptionsFromString(
        base_, "create_if_missing=true;disable_auto_compactions=true;" + text,
        &options);
    EXPECT_EQ(status.ToString(), "OK");
    return options;
  }

  // Opens the database again, with these options for its default family.
  void Open(const std::string& text) {
    Close();
    ASSERT_OK(rocksdb::DB::Open(OptionsOf(text), PathOf("db"),
                                internal::Opened(db_).out()));
  }

  void OpenAfresh(const std::string& text) {
    Close();
    std::filesystem::remove_all(PathOf("db"));
    Open(text);
  }

  void Close() {
    families_.clear();
    db_.reset();
  }

  rocksdb::ColumnFamilyHandle* AddFamily(const std::string& name,
                                         const rocksdb::Options& options) {
    rocksdb::ColumnFamilyHandle* family = nullptr;
    EXPECT_EQ(db_->CreateColumnFamily(options, name, &family).ToString(), "OK");
    return families_.emplace_back(family).get();
  }

  static std::string Table(const std::string& text) {
    return "block_based_table_factory={optimize_filters_for_memory=false;" +
           text + "};";
  }
  static std::string Bloom() { return Table("filter_policy=bloomfilter:10"); }

  static std::string KeyOf(int i) { return fmt::format("{:08}", i); }

  void WriteTable(int keys = kFileKeys,
                  rocksdb::ColumnFamilyHandle* family = nullptr, int first = 0,
                  int step = 1) {
    if (family == nullptr) family = db_->DefaultColumnFamily();
    rocksdb::WriteBatch batch;
    for (int i = 0; i < keys; ++i) {
      ASSERT_OK(batch.Put(family, KeyOf(first + i * step), value_));
    }
    ASSERT_OK(db_->Write({}, &batch));
    ASSERT_OK(db_->Flush({}, family));
  }

  // Rewrites every file of the default family.
  void Compact() {
    rocksdb::CompactRangeOptions all;
    all.bottommost_level_compaction =
        rocksdb::BottommostLevelCompaction::kForce;
    ASSERT_OK(db_->CompactRange(all, nullptr, nullptr));
  }

  // What RocksDB itself says that the default family's filters take.
  double FilterBytes() const {
    rocksdb::TablePropertiesCollection tables;
    EXPECT_TRUE(db_->GetPropertiesOfAllTables(&tables).ok());
    double bytes = 0;
    for (const auto& [path, table] : tables) bytes += table->filter_size;
    return bytes;
  }

  Strings FilesNamed(const std::string& part) const {
    Strings paths;
    for (const auto& entry :
         std::filesystem::directory_iterator(PathOf("db"))) {
      if (absl::StrContains(entry.path().filename().string(), part)) {
        paths.push_back(entry.path());
      }
    }
    absl::c_sort(paths);
    return paths;
  }

  // The last run's advice for one family.
  Json::Value AdviceFor(const std::string& family = "default") const {
    const Json::Value root = ReadJson();
    for (const Json::Value& advice : root["sections"][1]["families"]) {
      if (advice["family"] == family) return advice;
    }
    ADD_FAILURE() << "no advice for " << family;
    return {};
  }

  // Runs --from_db, expects success, and returns its output joined into one
  // line.
  std::string Words(const std::string& flags = "") {
    const Completed run =
        Launch("--from_db=db --json=out.json --repeats=1 " + flags);
    EXPECT_EQ(run.status, 0) << run.err;
    return absl::StrJoin(Split(run.out, " \n"), " ");
  }

  // Expects the Bloom filters that --from_db builds over the files' keys to be
  // as large as those that RocksDB built.
  void ExpectTheSameBloom(double tolerance = 0) {
    const Json::Value section = Succeed("--from_db=db --filters=bloom");
    const double today = Median(section, "today", "filter total");
    EXPECT_GT(today, 1000);
    EXPECT_NEAR(Median(section, "bloom", "filter total"), today,
                today * tolerance);
  }

  rocksdb::Options base_;
  std::string value_ = "value";
  std::unique_ptr<rocksdb::DB> db_;
  std::vector<std::unique_ptr<rocksdb::ColumnFamilyHandle>> families_;
};

}  // namespace aleph::bench

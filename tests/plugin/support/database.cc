#include "tests/plugin/support/database.h"

#include <rocksdb/convenience.h>
#include <rocksdb/perf_context.h>
#include <rocksdb/statistics.h>
#include <rocksdb/table.h>

#include <cstdlib>
#include <filesystem>
#include <stdexcept>

namespace aleph::test {

void Require(const rocks::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

rocks::Options OptionsFrom(const std::string& options, const std::string& table,
                           const std::string& policy) {
  Require(RegisterPlugin());
  rocks::Options base;
  base.create_if_missing = true;
  base.compression = rocks::kNoCompression;
  base.info_log_level = rocks::INFO_LEVEL;
  base.disable_auto_compactions = true;
  base.allow_fallocate = false;
  base.max_file_opening_threads = 1;
  base.statistics = rocks::CreateDBStatistics();
  rocks::Options parsed;
  Require(rocks::GetOptionsFromString(
      rocks::ConfigOptions(), base,
      "memtable_factory=alephmemtable;block_based_table_factory={"
      "filter_policy=" +
          policy + ";" + table + "};" + options,
      &parsed));
  return parsed;
}

rocks::Options OptionsWith(
    std::shared_ptr<const rocks::FilterPolicy> policy,
    std::shared_ptr<rocks::MemTableRepFactory> memtables) {
  rocks::Options options = OptionsFrom("fail_if_options_file_error=true");
  rocks::BlockBasedTableOptions table;
  table.filter_policy = std::move(policy);
  options.table_factory.reset(rocks::NewBlockBasedTableFactory(table));
  options.memtable_factory = std::move(memtables);
  return options;
}

std::string OpenError(const rocks::Options& options) {
  try {
    const Database db(options);
    return "";
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

std::string ReadFile(const std::string& path) {
  std::string text;
  Require(rocks::ReadFileToString(rocks::Env::Default(), path, &text));
  return text;
}

ScratchFolder::ScratchFolder() : path_(testing::TempDir() + "aleph-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) {
    throw std::runtime_error("cannot create " + path_);
  }
}

ScratchFolder::~ScratchFolder() { std::filesystem::remove_all(path_); }

MatrixFolder::MatrixFolder(const std::string& test) {
  const char* shared = std::getenv("ALEPH_MATRIX_DIR");
  path_ = shared != nullptr ? shared + ('/' + test) : scratch_.Path(test);
  std::filesystem::create_directories(path_);
}

std::string MatrixFolder::Own() const {
  return path_ + '/' + rocks::GetRocksVersionAsString();
}

Database::Database(const rocks::Options& options, const std::string& path)
    : path_(path.empty() ? scratch_.Path("db") : path) {
  Reopen(options);
}

void Database::Reopen(const rocks::Options& options) {
  Close();
  options_ = options;
  Require(rocks::DB::Open(options_, path_, Opened(db_).out()));
}

void Database::Flush() { Require(db_->Flush({})); }

void Database::Compact() {
  rocks::CompactRangeOptions options;
  options.bottommost_level_compaction =
      rocks::BottommostLevelCompaction::kForce;
  Require(db_->CompactRange(options, nullptr, nullptr));
}

void Database::Fill(int begin, int end) {
  rocks::WriteBatch batch;
  for (int i = begin; i < end; i += 2) Require(batch.Put(Key(i), Key(i)));
  Require(db_->Write({}, &batch));
}

std::string Database::Log() {
  if (db_ != nullptr) db_->GetDBOptions().info_log->Flush();
  return ReadFile(path_ + "/LOG");
}

double Database::LastLogged(const std::string& label) {
  const std::string log = Log();
  const size_t found = log.find(label, log.rfind("[alephfilter]"));
  if (found == std::string::npos) throw std::runtime_error("no " + label);
  return std::stod(log.substr(found + label.size()));
}

std::set<std::string> Database::PolicyNames() {
  rocks::TablePropertiesCollection tables;
  Require(db_->GetPropertiesOfAllTables(&tables));
  std::set<std::string> names;
  for (const auto& table : tables) {
    names.insert(table.second->filter_policy_name);
  }
  return names;
}

MemTableStats Database::Stats() const {
  return GetMemTableStats(*options_.memtable_factory).value();
}

std::optional<std::string> Get(rocks::DB& db, const std::string& key,
                               const rocks::ReadOptions& options,
                               rocks::ColumnFamilyHandle* family) {
  std::string value;
  const rocks::Status status =
      db.Get(options, family != nullptr ? family : db.DefaultColumnFamily(),
             key, &value);
  if (status.IsNotFound()) return std::nullopt;
  Require(status);
  return value;
}

uint64_t SstRejections(const std::function<void()>& reads) {
  rocks::SetPerfLevel(rocks::PerfLevel::kEnableCount);
  const uint64_t before = rocks::get_perf_context()->bloom_sst_miss_count;
  reads();
  return rocks::get_perf_context()->bloom_sst_miss_count - before;
}

uint64_t ExpectFilled(rocks::DB& db, int begin, int end) {
  return SstRejections([&] {
    for (int i = begin; i < end; i += 2) {
      ASSERT_EQ(Get(db, Key(i)), Key(i));
      ASSERT_EQ(Get(db, Key(i + 1)), std::nullopt);
    }
  });
}

}  // namespace aleph::test

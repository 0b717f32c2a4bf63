// Runs a database in the folder argv[1], with aleph named only in an option
// string: linking the shared library must be enough to register it.

#include <aleph/rocksdb.h>
#include <rocksdb/convenience.h>
#include <rocksdb/db.h>
#include <rocksdb/statistics.h>
#include <rocksdb/version.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>

#ifndef __GXX_RTTI
#error "aleph's targets turned RTTI off in a user's program"
#endif

namespace {

constexpr int kKeys = 2000;

void Require(bool condition, const std::string& message) {
  if (condition) return;
  std::fprintf(stderr, "failed: %s\n", message.c_str());
  std::exit(1);
}

void Require(const rocksdb::Status& status) {
  Require(status.ok(), status.ToString());
}

std::unique_ptr<rocksdb::DB> Open(const rocksdb::Options& options,
                                  const char* path) {
#if ROCKSDB_MAJOR >= 10
  std::unique_ptr<rocksdb::DB> db;
#else
  rocksdb::DB* db = nullptr;
#endif
  Require(rocksdb::DB::Open(options, path, &db));
  return std::unique_ptr<rocksdb::DB>(std::move(db));  // NOLINT(performance-*)
}

void RequireEvenKeysOnly(rocksdb::DB& db) {
  std::string value;
  for (int i = 0; i < 2 * kKeys; ++i) {
    const auto status = db.Get({}, std::to_string(i), &value);
    Require(i % 2 == 0 ? status.ok() : status.IsNotFound(),
            "Get " + std::to_string(i));
  }
}

}  // namespace

int main(int argc, char** argv) {
  Require(argc == 2, "usage: database DIR");
#ifdef STATIC_PLUGIN
  Require(aleph::RegisterPlugin());
#endif
  rocksdb::ConfigOptions config;
  config.ignore_unsupported_options = false;
  rocksdb::Options options;
  Require(rocksdb::GetOptionsFromString(
      config, rocksdb::Options(),
      "create_if_missing=true;memtable_factory=alephmemtable;"
      "block_based_table_factory={filter_policy=alephfilter:10}",
      &options));
  options.statistics = rocksdb::CreateDBStatistics();
  Require(options.memtable_factory->IsInstanceOf("alephmemtable"), "memtable");

  const auto db = Open(options, argv[1]);
  for (int i = 0; i < 2 * kKeys; i += 2) {
    Require(db->Put({}, std::to_string(i), "value"));
  }
  RequireEvenKeysOnly(*db);
  Require(db->Flush({}));
  RequireEvenKeysOnly(*db);

  rocksdb::TablePropertiesCollection files;
  Require(db->GetPropertiesOfAllTables(&files));
  Require(files.size() == 1 &&
              files.begin()->second->filter_policy_name == "alephfilter",
          "the file has no aleph filter");
  Require(options.statistics->getTickerCount(rocksdb::BLOOM_FILTER_USEFUL) >
              kKeys * 95 / 100,
          "the filter rejected too few absent keys");
  std::puts("the database ran with aleph");
}

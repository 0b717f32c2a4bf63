// Fuzzes the option strings of alephfilter and alephmemtable. A string must
// either be refused, or give an object that can be serialized and parsed again
// and that works in a database.

#include <rocksdb/convenience.h>
#include <rocksdb/db.h>
#include <rocksdb/env.h>
#include <rocksdb/table.h>

#include <memory>
#include <string>

#include "aleph/rocksdb.h"
#include "tests/fuzz/fuzz.h"

namespace aleph::fuzz {
namespace {

void RequireOk(const rocksdb::Status& status) {
  Require(status.ok(), status.ToString());
}

// Returns null unless `text` parses as a valid object whose class is `id`.
template <typename T>
std::shared_ptr<T> Parse(const std::string& text, const char* id) {
  const rocksdb::ConfigOptions config;
  std::shared_ptr<T> object;
  if (!T::CreateFromString(config, text, &object).ok() || object == nullptr ||
      !object->IsInstanceOf(id) || !object->ValidateOptions({}, {}).ok()) {
    return nullptr;
  }
  const std::string written = object->ToString(config);
  std::shared_ptr<T> again;
  RequireOk(T::CreateFromString(config, written, &again));
  Require(again != nullptr && again->ToString(config) == written,
          "a round trip keeps " + written);
  return object;
}

void RunDatabase(rocksdb::Options options) {
  const std::unique_ptr<rocksdb::Env> env(NewMemEnv(rocksdb::Env::Default()));
  options.env = env.get();
  options.create_if_missing = true;
  options.fail_if_options_file_error = true;
  options.max_file_opening_threads = 1;
  rocksdb::DB* opened = nullptr;
  RequireOk(rocksdb::DB::Open(options, "/db", &opened));
  const std::unique_ptr<rocksdb::DB> db(opened);

  std::string value;
  for (const auto key : Probes()) RequireOk(db->Put({}, key, ""));
  for (const auto key : Probes()) RequireOk(db->Get({}, key, &value));
  RequireOk(db->Flush({}));
  for (const auto key : Probes()) RequireOk(db->Get({}, key, &value));
}

void FuzzOptions(const std::string& text) {
  // Other strings go to RocksDB's own parsers, which throw on some of them.
  if (text.rfind("aleph", 0) != 0 && text.rfind("{id=aleph", 0) != 0) return;

  rocksdb::Options options;
  rocksdb::BlockBasedTableOptions table;
  table.filter_policy = Parse<const rocksdb::FilterPolicy>(text, "alephfilter");
  if (table.filter_policy != nullptr) {
    options.table_factory.reset(NewBlockBasedTableFactory(table));
    RunDatabase(options);
  }
  options.memtable_factory =
      Parse<rocksdb::MemTableRepFactory>(text, "alephmemtable");
  // Leave out the hash-based and vector memtables, which allocate as many
  // buckets or entries as the string asks for.
  if (options.memtable_factory != nullptr &&
      options.memtable_factory->IsInsertConcurrentlySupported()) {
    RunDatabase(options);
  }
}

}  // namespace
}  // namespace aleph::fuzz

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  aleph::fuzz::RequireOk(aleph::RegisterPlugin());
  aleph::fuzz::FuzzOptions({data, size});
  return 0;
}

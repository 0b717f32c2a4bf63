// A program that is linked with librocksdb_aleph.so, and uses what its C++
// functions return without looking.
//
//   cpp_host DB

#include <rocksdb/table.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "aleph/inspect.h"
#include "aleph/rocksdb.h"
#include "tests/plugin/support/open.h"

namespace aleph::test {

// What a program built against release 1.0 has, and the symbols that it calls.
namespace old {

struct PolicyOptions {
  double bits_per_key = 10;
  std::optional<double> rate = 0.002;
  Layout layout = Layout::kCompact;
  std::optional<int> compact_from_level;
};
struct MemTableOptions {
  double rate = 0.01;
  std::shared_ptr<rocks::MemTableRepFactory> wrapped;
};
struct Stats {
  uint64_t lookups, lookups_skipped, entries, expansions, bytes;
};

std::shared_ptr<const rocks::FilterPolicy> NewPolicy(const PolicyOptions&) asm(
    "_ZN5aleph15NewFilterPolicyERKNS_19FilterPolicyOptionsE");
std::shared_ptr<rocks::MemTableRepFactory>
NewFactory(const MemTableOptions&) asm(
    "_ZN5aleph18NewMemTableFactoryERKNS_15MemTableOptionsE");
std::optional<Stats> GetStats(const rocks::MemTableRepFactory&) asm(
    "_ZN5aleph16GetMemTableStatsERKN7rocksdb18MemTableRepFactoryE");

// Followed by bytes that would be bad options, and that must not be written.
template <typename T>
struct Fenced {
  T value;
  std::array<uint64_t, 16> fence = {0, 0x7f7f7f7f, 0x7f7f7f7f, 0x7f7f7f7f};
};

}  // namespace old

namespace {

void Report(const char* step, const rocks::Status& status) {
  std::printf("%s: %s\n", step, status.ToString().c_str());
}

int Run(const char* path) {
  Report("register", RegisterPlugin());
  rocks::BlockBasedTableOptions table;
  table.filter_policy = old::NewPolicy(old::Fenced<old::PolicyOptions>().value);
  rocks::Options options;
  options.create_if_missing = true;
  options.table_factory.reset(rocks::NewBlockBasedTableFactory(table));
  options.memtable_factory =
      old::NewFactory(old::Fenced<old::MemTableOptions>().value);
  std::printf("policies %d, memtable %s, counts %d\n",
              (NewFilterPolicy(10) != nullptr) +
                  (NewFilterPolicy(FilterPolicyOptions()) != nullptr),
              NewMemTableFactory()->Name(),
              GetMemTableStats(*options.memtable_factory).has_value());

  std::unique_ptr<rocks::DB> db;
  Report("open", rocks::DB::Open(options, path, Opened(db).out()));
  if (db == nullptr) return EXIT_FAILURE;
  rocks::WriteBatch batch;
  for (int i = 0; i < 5000; ++i) batch.Put(Key(i), "value");
  Report("write", db->Write({}, &batch));
  Report("flush", db->Flush({}));
  std::string value;
  Report("get", db->Get({}, Key(7), &value));
  const old::Fenced<std::optional<old::Stats>> stats = {
      old::GetStats(*options.memtable_factory)};
  std::printf("entries %d, fence %s\n",
              stats.value ? static_cast<int>(stats.value->entries) : -1,
              stats.fence == old::Fenced<int>().fence ? "whole" : "broken");
  Inspection inspection;
  Report("inspect", Inspect(*db, &inspection));
  std::printf("%s", inspection.text.c_str());
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace aleph::test

int main(int /*argc*/, char** argv) { return aleph::test::Run(argv[1]); }

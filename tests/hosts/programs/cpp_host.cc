// A program that is linked with aleph, and uses the results of its C++
// functions without checking them. Unless it is built with ONLY_CURRENT, it
// also calls the symbols of releases 1.0 and 1.1.
//
//   cpp_host DB

#include <rocksdb/convenience.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/table.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "aleph/inspect.h"
#include "aleph/rocksdb.h"
#include "aleph/scan.h"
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

// A value, followed by bytes that aleph must not touch. If read, they would be
// invalid options.
template <typename T>
struct Fenced {
  T value;
  std::array<uint64_t, 16> fence = {0, 0x7f7f7f7f, 0x7f7f7f7f, 0x7f7f7f7f};
};

}  // namespace old

// The same for release 1.1.
namespace old11 {

struct PolicyOptions {
  double bits_per_key = 10;
  std::optional<double> rate;
  Layout layout = Layout::kQuotient;
  std::optional<int> compact_from_level;
  bool auto_rates = false;
  std::optional<double> budget_bits_per_key;
  std::string write_as;
};
struct MemTableOptions {
  double rate = 0.01;
  std::shared_ptr<rocks::MemTableRepFactory> wrapped;
  bool whole_keys = true;
  bool prefixes = true;
};

std::shared_ptr<const rocks::FilterPolicy> NewPolicy(const PolicyOptions&) asm(
    "_ZN5aleph15NewFilterPolicyERKNS_19FilterPolicyOptionsB2v2E");
std::shared_ptr<rocks::MemTableRepFactory>
NewFactory(const MemTableOptions&) asm(
    "_ZN5aleph18NewMemTableFactoryERKNS_15MemTableOptionsB2v2E");

}  // namespace old11

namespace {

using Policy = std::shared_ptr<const rocks::FilterPolicy>;
using Factory = std::shared_ptr<rocks::MemTableRepFactory>;

#ifdef ONLY_CURRENT
Policy OldestPolicy() {
  FilterPolicyOptions options;
  options.rate = old::PolicyOptions().rate;
  return NewFilterPolicy(options);
}
Factory OldestFactory() { return NewMemTableFactory(); }
void PrintOldestStats(const Factory& /*factory*/) {}
#else
Policy OldestPolicy() {
  return old::NewPolicy(old::Fenced<old::PolicyOptions>().value);
}
Factory OldestFactory() {
  return old::NewFactory(old::Fenced<old::MemTableOptions>().value);
}
void PrintOldestStats(const Factory& factory) {
  const old::Fenced<std::optional<old::Stats> > stats = {
      old::GetStats(*factory)};
  std::printf("entries %d, fence %s\n",
              stats.value ? static_cast<int>(stats.value->entries) : -1,
              stats.fence == old::Fenced<int>().fence ? "whole" : "broken");
}
#endif

void Report(const char* step, const rocks::Status& status) {
  std::printf("%s: %s\n", step, status.ToString().c_str());
}

// Without the ":false" that RocksDB puts after a Bloom policy's bits.
std::string TextOf(const rocks::FilterPolicy& policy) {
  const std::string text = policy.ToString({});
  return text.substr(0, text.find(":false"));
}

void PrintObjects() {
  std::array<FilterPolicyOptions, 4> options;
  options[0].rate = 0.001;
  options[1].budget_bits_per_key = 7;
  options[2].write_as = "ribbonfilter:9:1";
  options[3].rate = -1;
  std::printf("policies");
  for (const Policy& policy :
       {NewFilterPolicy(FilterPolicyOptions()), NewFilterPolicy(12.5),
        NewFilterPolicy(options[0]), NewFilterPolicy(options[1]),
        NewFilterPolicy(options[2]), NewFilterPolicy(options[3]),
        OldestPolicy()}) {
    std::printf(" %s", policy != nullptr ? TextOf(*policy).c_str() : "null");
  }
  std::printf(
      "\nmemtables %s %s\n", NewMemTableFactory()->Name(),
      NewMemTableFactory({0.01, std::make_shared<rocks::VectorRepFactory>()})
          ->Name());
}

void PrintCappedPolicies() {
  std::array<FilterPolicyOptions, 5> options;
  for (FilterPolicyOptions& one : options) one.max_rate = 0.001;
  options[1].budget_bits_per_key = 7;
  options[2].bits_per_key = 20;
  options[3].write_as = "bloomfilter:9";
  options[4].bits_per_key = 0;
  std::printf("capped:");
  for (const FilterPolicyOptions& one : options) {
    const Policy policy = NewFilterPolicy(one);
    std::printf(" %s", policy != nullptr ? TextOf(*policy).c_str() : "null");
  }
  std::printf("\n");
}

[[maybe_unused]] void PrintPoliciesOf11() {
  std::array<old::Fenced<old11::PolicyOptions>, 4> options;
  options[0].value = {12, {}, Layout::kCompact, {}, true, {}, ""};
  options[1].value = {10, 0.001, Layout::kQuotient, 2, false, {}, ""};
  options[2].value.budget_bits_per_key = 7;
  options[3].value.write_as = "ribbonfilter:9:1";
  for (size_t i = 0; i < options.size(); ++i) {
    std::printf("1.1 policy %zu: %s\n", i,
                TextOf(*old11::NewPolicy(options[i].value)).c_str());
  }
}

rocks::Options WithPrefixes(const Factory& factory) {
  rocks::Options options;
  options.create_if_missing = true;
  options.memtable_factory = factory;
  options.prefix_extractor.reset(rocks::NewFixedPrefixTransform(2));
  return options;
}

int RowsFromAnAbsentPrefix(rocks::DB& db) {
  const std::unique_ptr<rocks::Iterator> it(db.NewIterator({}));
  int rows = 0;
  for (it->Seek("//"); it->Valid(); it->Next()) ++rows;
  return rows;
}

[[maybe_unused]] void PrintSeeks(const std::string& path) {
  int databases = 0;
  const auto rows = [&](const Factory& factory) {
    std::unique_ptr<rocks::DB> db;
    const rocks::Status status = rocks::DB::Open(
        WithPrefixes(factory), path + "/" + std::to_string(databases++),
        Opened(db).out());
    if (!status.ok() || !db->Put({}, Key(0), "value").ok()) return -1;
    return RowsFromAnAbsentPrefix(*db);
  };
  std::printf(
      "rows from an absent prefix: 1.1 finds %d, 1.1 without whole keys %d, "
      "today %d, today if asked %d\n",
      rows(old11::NewFactory({})),
      rows(old11::NewFactory({0.01, nullptr, false})),
      rows(NewMemTableFactory()),
      rows(NewMemTableFactory({0.01, nullptr, true, true})));
}

void PrintScan(rocks::DB& db, const std::string& begin,
               const std::string& end) {
  ScanStats stats{};
  const auto scan =
      NewScan(db, {}, db.DefaultColumnFamily(), begin, end, &stats);
  int rows = 0;
  for (scan->SeekToFirst(); scan->Valid(); scan->Next()) ++rows;
  std::printf("scan finds %d, checks %d\n", rows,
              static_cast<int>(stats.files_checked));
}

int Run(const char* path) {
  Report("register", RegisterPlugin());
  PrintObjects();
  PrintCappedPolicies();
  rocks::BlockBasedTableOptions table;
  table.filter_policy = OldestPolicy();
  rocks::Options options = WithPrefixes(OldestFactory());
  options.table_factory.reset(rocks::NewBlockBasedTableFactory(table));
  options.listeners.push_back(NewListener());
  options.table_properties_collector_factories = {NewScanFilterFactory()};

  std::unique_ptr<rocks::DB> db;
  Report("open", rocks::DB::Open(options, path, Opened(db).out()));
  if (db == nullptr) return EXIT_FAILURE;
  std::printf("listeners [%s]\n", ListenerNames(db->GetDBOptions()).c_str());
  rocks::WriteBatch batch;
  for (int i = 0; i < 5000; ++i) batch.Put(Key(i), "value");
  Report("write", db->Write({}, &batch));
  std::printf("1.0 finds %d rows\n", RowsFromAnAbsentPrefix(*db));
  Report("flush", db->Flush({}));
  std::string value;
  Report("get", db->Get({}, Key(7), &value));
  PrintScan(*db, Key(7), Key(7) + '\0');
  PrintOldestStats(db->GetOptions().memtable_factory);
  Inspection inspection;
  Report("inspect", Inspect(*db, &inspection));
  std::printf("%s", inspection.text.c_str());
#ifndef ONLY_CURRENT
  PrintSeeks(path);
  PrintPoliciesOf11();
#endif
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace aleph::test

int main(int /*argc*/, char** argv) { return aleph::test::Run(argv[1]); }

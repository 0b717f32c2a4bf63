// A host with settings of its own, which ALEPH_OPTIONS could disturb. The first
// argument picks one kind of setting, and the program prints its effect.
//
//   own_settings memtables|database|lists|listeners|saved|scans|seeks FOLDER

#include <rocksdb/convenience.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/listener.h>
#include <rocksdb/perf_context.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/table.h>
#include <rocksdb/utilities/object_registry.h>
#include <rocksdb/utilities/options_type.h>
#include <rocksdb/utilities/options_util.h>
#include <rocksdb/utilities/table_properties_collectors.h>

#include <atomic>
#include <cstdlib>
#include <iostream>
#include <map>
#include <vector>

#include "tests/plugin/support/open.h"
#include "tests/plugin/support/remote_compactions.h"

namespace aleph::test {
namespace {

using Db = std::unique_ptr<rocks::DB>;

void Must(const rocks::Status& status) {
  if (status.ok()) return;
  std::cerr << status.ToString() << '\n';
  std::_Exit(EXIT_FAILURE);
}

rocks::Options Base() {
  rocks::Options options;
  options.create_if_missing = true;
  options.compression = rocks::kNoCompression;
  options.disable_auto_compactions = true;
  options.allow_fallocate = false;
  options.allow_concurrent_memtable_write = false;
  options.info_log_level = rocks::INFO_LEVEL;
  return options;
}

Db Open(const rocks::Options& options, const std::string& path) {
  Db db;
  Must(rocks::DB::Open(options, path, Opened(db).out()));
  return db;
}

rocks::Options Saved(const std::string& path) {
  rocks::DBOptions options;
  std::vector<rocks::ColumnFamilyDescriptor> families;
  Must(rocks::LoadLatestOptions({}, path, &options, &families));
  return {options, families.at(0).options};
}

rocks::PerfContext& Counters() {
  rocks::SetPerfLevel(rocks::PerfLevel::kEnableCount);
  rocks::get_perf_context()->Reset();
  return *rocks::get_perf_context();
}

// This class is not in RocksDB's registry, so RocksDB cannot recreate it from
// its name.
struct OwnMemTables : rocks::SkipListFactory {
  const char* Name() const override { return "OwnMemTables"; }
  std::string GetId() const override { return Name(); }

  using SkipListFactory::CreateMemTableRep;
  rocks::MemTableRep* CreateMemTableRep(
      const rocks::MemTableRep::KeyComparator& order, rocks::Allocator* arena,
      const rocks::SliceTransform* prefixes, rocks::Logger* logger) override {
    ++made;
    return SkipListFactory::CreateMemTableRep(order, arena, prefixes, logger);
  }

  int made = 0;
};

void MemTables(const std::string& folder) {
  const auto show = [](const char* name, const Db& db) {
    std::string value;
    for (int i = 0; i < 2000; i += 2) Must(db->Put({}, Key(i), "v"));
    const rocks::PerfContext& counted = Counters();
    for (int i = 0; i < 2000; i += 2) Must(db->Get({}, Key(i), &value));
    const uint64_t comparisons = counted.user_key_comparison_count / 1000;
    for (int i = 1; i < 2000; i += 2) (void)db->Get({}, Key(i), &value);
    std::cout << name << (comparisons < 8 ? ": hashed" : ": searched")
              << (counted.bloom_memtable_miss_count > 900 ? ", filtered" : "")
              << '\n';
  };
  rocks::Options options = Base();
  options.prefix_extractor.reset(rocks::NewFixedPrefixTransform(8));
  options.memtable_factory.reset(rocks::NewHashSkipListRepFactory(100'000));
  show("hash", Open(options, folder + "/hash"));
  show("saved", Open(Saved(folder + "/hash"), folder + "/saved"));

  const auto own = std::make_shared<OwnMemTables>();
  options.memtable_factory = own;
  show("own", Open(options, folder + "/own"));
  std::cout << "own made " << own->made << '\n';
  show("own-saved", Open(Saved(folder + "/own"), folder + "/own-saved"));
}

// Sets the fields of DBOptions that some RocksDB releases drop when they apply
// an option string. Each compaction runs in OpenAndCompact(), with table
// options that have no filter.
void DatabaseFields(const std::string& path) {
  rocks::Options options = Base();
  options.write_dbid_to_manifest = !options.write_dbid_to_manifest;
#if ALEPH_ROCKSDB_AT_LEAST(9, 2)
  options.follower_refresh_catchup_period_ms = 123;
  options.follower_catchup_retry_count = 45;
  options.follower_catchup_retry_wait_ms = 67;
#endif
  int jobs = 0;
  options.compaction_service =
      std::make_shared<RemoteCompactions>([&](const std::string& job) {
        ++jobs;
        rocks::CompactionServiceOptionsOverride overrides;
        overrides.table_factory.reset(rocks::NewBlockBasedTableFactory());
        std::string result;
        Must(rocks::DB::OpenAndCompact(path, path + "/remote", job, &result,
                                       overrides));
        return result;
      });
  const Db db = Open(options, path);
  for (int file = 0; file < 2; ++file) {
    for (const char* key : {"a", "z"}) Must(db->Put({}, key, "v"));
    Must(db->Flush({}));
  }
  Must(db->CompactRange({}, nullptr, nullptr));
  rocks::TablePropertiesCollection files;
  Must(db->GetPropertiesOfAllTables(&files));
  std::cout << "remote jobs " << jobs
            << ", file=" << files.begin()->second->filter_policy_name << '\n';
}

// Neither of these listeners overrides Name(). Few real listeners do.
template <int kWhich>
struct FlushCounter : rocks::EventListener {
  void OnFlushBegin(rocks::DB*, const rocks::FlushJobInfo&) override {
    ++flushes;
  }
  static inline std::atomic<int> flushes{0};
};

void Lists(const std::string& path) {
  rocks::ObjectLibrary::Default()->AddFactory<rocks::EventListener>(
      "named", [](const std::string&, auto* guard, std::string*) {
        *guard = std::make_unique<FlushCounter<1>>();
        return guard->get();
      });
  rocks::Options options = Base();
  options.listeners = {std::make_shared<FlushCounter<0>>()};
  options.table_properties_collector_factories = {
      rocks::NewCompactOnDeletionCollectorFactory(256, 7)};
  for (const char* way : {"own", "saved"}) {
    const Db db = Open(options, path);
    Must(db->Put({}, "key", "v"));
    Must(db->Flush({}));
    std::cout << way << ": heard " << FlushCounter<0>::flushes << " and "
              << FlushCounter<1>::flushes << ", triggers";
    for (const auto& factory :
         db->GetOptions().table_properties_collector_factories) {
      std::string trigger;
      Must(factory->GetOption({}, "deletion_trigger", &trigger));
      std::cout << ' ' << trigger;
    }
    std::cout << '\n';
    options = Saved(path);
  }
}

// A listener that an OPTIONS file can restore, with its one option.
struct Audit : rocks::EventListener {
  Audit() { RegisterOptions(Name(), &depth, &kOptions); }
  const char* Name() const override { return "Audit"; }

  static inline const std::unordered_map<std::string, rocks::OptionTypeInfo>
      kOptions = {{"depth", {0, rocks::OptionType::kInt}}};
  int depth = 0;
};

void ShowListeners(const char* way, const rocks::Options& options,
                   const std::string& path) {
  const Db db = Open(options, path);
  Must(db->Put({}, "key", "v"));
  Must(db->Flush({}));
  std::cout << way << ": [" << ListenerNames(db->GetDBOptions()) << "] heard "
            << FlushCounter<0>::flushes;
  for (const auto& listener : db->GetDBOptions().listeners) {
    std::string depth;
    if (listener->GetOption({}, "depth", &depth).ok()) {
      std::cout << ", depth " << depth;
    }
  }
  std::cout << '\n';
}

void SavedListeners(const std::string& path) {
  ShowListeners("saved", Saved(path), path);
}

// The open fails if RocksDB cannot verify the OPTIONS file that it writes.
void Listeners(const std::string& path) {
  rocks::ObjectLibrary::Default()->AddFactory<rocks::EventListener>(
      "Audit", [](const std::string&, auto* guard, std::string*) {
        *guard = std::make_unique<Audit>();
        return guard->get();
      });
  rocks::Options options;
  Must(rocks::GetOptionsFromString(
      {}, Base(), "fail_if_options_file_error=true", &options));
  const auto audit = std::make_shared<Audit>();
  audit->depth = 3;
  options.listeners = {std::make_shared<FlushCounter<0>>(), audit};
  ShowListeners("own", options, path);
  SavedListeners(path);
}

// Scans 5,000 rows across prefixes, from a prefix that only some files have.
void Scans(const std::string& folder) {
  const auto fill = [](const Db& db, rocks::ColumnFamilyHandle* family) {
    for (int file = 0; file < 5; ++file) {
      Must(db->Put({}, family, Key(0), "v"));
      for (int i = 0; i < 1000; ++i) {
        Must(db->Put({}, family, Key(10'000 * (file + 1) + 2 * i), "v"));
      }
      Must(db->Flush({}, family));
    }
  };
  const auto show = [](const char* way, const Db& db,
                       rocks::ColumnFamilyHandle* family = nullptr) {
    if (family == nullptr) family = db->DefaultColumnFamily();
    const std::unique_ptr<rocks::Iterator> it(db->NewIterator({}, family));
    int rows = 0;
    for (it->Seek(Key(10'000)); it->Valid(); it->Next()) ++rows;
    const rocks::PerfContext& counted = Counters();
    std::string value;
    for (int i = 1; i < 200; i += 2) {
      (void)db->Get({}, family, Key(50'000 + i), &value);
    }
    std::cout << way << ": " << rows << " rows"
              << (counted.bloom_sst_miss_count > 90 ? ", filtered" : "")
              << '\n';
  };
  const auto fill_and_show = [&](const char* way, const Db& db) {
    fill(db, db->DefaultColumnFamily());
    show(way, db);
  };

  rocks::Options options = Base();
  Db db = Open(options, folder + "/later");
  Must(db->SetOptions({{"prefix_extractor", "fixed:4"}}));
  fill_and_show("set-later", db);

  options.prefix_extractor.reset(rocks::NewFixedPrefixTransform(4));
  const std::string path = folder + "/db";
  fill_and_show("open", Open(options, path));
  show("saved", Open(Saved(path), path));
  Must(rocks::DB::OpenForReadOnly(options, path, Opened(db).out()));
  show("read-only", db);

  db = Open(Base(), folder + "/created");
  rocks::ColumnFamilyHandle* family = nullptr;
  Must(db->CreateColumnFamily(options, "created", &family));
  fill(db, family);
  show("created", db, family);
  delete family;

#if ALEPH_ROCKSDB_AT_LEAST(11, 2)
  rocks::Options converting = options;
  converting.min_tombstones_for_range_conversion = 4;
  fill_and_show("converting", Open(converting, folder + "/converting"));
#endif

  for (const int bits : {0, 10}) {
    rocks::BlockBasedTableOptions table;
    table.filter_policy.reset(rocks::NewBloomFilterPolicy(bits));
    options.table_factory.reset(rocks::NewBlockBasedTableFactory(table));
    const std::string way = "bloom-" + std::to_string(bits);
    fill_and_show(way.c_str(), Open(options, path + way));
  }
}

// Whether the memtables of families that are created later filter seeks.
void Seeks(const std::string& path) {
  const Db db = Open(Base(), path);
  std::map<std::string, std::string> settings = {{"plain", ""}};
  if (ALEPH_ROCKSDB_AT_LEAST(11, 2)) {
    settings["converting"] = "min_tombstones_for_range_conversion=4";
  }
  for (const auto& [name, text] : settings) {
    rocks::ColumnFamilyOptions options;
    Must(rocks::GetColumnFamilyOptionsFromString(
        {}, db->GetOptions(), "prefix_extractor=fixed:2;" + text, &options));
    rocks::ColumnFamilyHandle* family = nullptr;
    Must(db->CreateColumnFamily(options, name, &family));
    Must(db->Put({}, family, "key", "v"));
    const rocks::PerfContext& counted = Counters();
    std::unique_ptr<rocks::Iterator>(db->NewIterator({}, family))->Seek("aa");
    std::cout << name << ": skipped " << counted.bloom_memtable_miss_count
              << '\n';
    delete family;
  }
}

}  // namespace
}  // namespace aleph::test

int main(int /*argc*/, char** argv) {
  namespace test = aleph::test;
  const std::map<std::string, void (*)(const std::string&)> parts = {
      {"memtables", test::MemTables},  {"database", test::DatabaseFields},
      {"lists", test::Lists},          {"listeners", test::Listeners},
      {"saved", test::SavedListeners}, {"scans", test::Scans},
      {"seeks", test::Seeks}};
  parts.at(argv[1])(argv[2]);
  return EXIT_SUCCESS;
}

// A host that sets its options in code, and passes them to RocksDB through
// every function that takes them. For each function, it prints a line with the
// options that took effect.
//
//   every_open FOLDER

#include <rocksdb/cache.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/sst_file_reader.h>
#include <rocksdb/table.h>
#include <rocksdb/utilities/checkpoint.h>
#include <rocksdb/utilities/db_ttl.h>
#include <rocksdb/utilities/optimistic_transaction_db.h>
#include <rocksdb/utilities/transaction_db.h>
#include <strings.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#include "tests/plugin/support/open.h"

namespace aleph::test {
namespace {

using Handles = std::vector<rocks::ColumnFamilyHandle*>;

class IgnoringCase : public rocks::Comparator {
 public:
  const char* Name() const override { return "IgnoringCase"; }
  int Compare(const rocks::Slice& a, const rocks::Slice& b) const override {
    return strcasecmp(a.ToString().c_str(), b.ToString().c_str());
  }
  void FindShortestSeparator(std::string*, const rocks::Slice&) const override {
  }
  void FindShortSuccessor(std::string*) const override {}
};

class Host {
 public:
  explicit Host(std::string folder) : folder_(std::move(folder)) {
    table_.block_cache = rocks::NewLRUCache(1 << 20);
    table_.block_size = 1234;
    table_.filter_policy.reset(rocks::NewBloomFilterPolicy(10));
    options_.table_factory.reset(rocks::NewBlockBasedTableFactory(table_));
    options_.create_if_missing = true;
    options_.create_missing_column_families = true;
    options_.write_buffer_size = 1 << 22;
    options_.max_open_files = 77;
    options_.allow_fallocate = false;
    options_.compression = rocks::kNoCompression;
  }

  void OpenAndCreate() {
    std::unique_ptr<rocks::DB> db;
    if (!Check("open", rocks::DB::Open(options_, Path(), Opened(db).out()))) {
      return;
    }
    Write(*db, db->DefaultColumnFamily(), "key");
    Show("open", *db);
    Handles made(1);
    Check("create", db->CreateColumnFamily(options_, "a", made.data()));
    Write(*db, made[0], "key");
    rocks::Checkpoint* checkpoint = nullptr;
    rocks::ExportImportFilesMetaData* files = nullptr;
    Check("import", rocks::Checkpoint::Create(db.get(), &checkpoint));
    Check("import",
          checkpoint->ExportColumnFamily(made[0], Path("export"), &files));
    WriteFile("writer-for-a", made[0]);
    Show("create", *db, made);
    Check("create-names", db->CreateColumnFamilies(options_, {"b"}, &made));
    Show("create-names", *db, made);
    Check("create-list", db->CreateColumnFamilies({{"c", options_}}, &made));
    Show("create-list", *db, made);
    made = {nullptr};
    Check("import", db->CreateColumnFamilyWithImport(options_, "d", {}, *files,
                                                     made.data()));
    Show("import", *db, made);
    delete files;
    delete checkpoint;
  }

  void Reopen() {
    std::vector<rocks::ColumnFamilyDescriptor> all;
    for (const char* name : {"default", "b", "c", "d", "missing", "a"}) {
      all.emplace_back(name, options_);
    }
    std::unique_ptr<rocks::DB> db;
    Handles handles;
    const auto show = [&](const char* way, const rocks::Status& status) {
      if (Check(way, status)) Show(way, *db, handles);
      handles.clear();
      db.reset();
    };
    // Opened() sets `db` only at the end of the statement that it is in.
    rocks::Status status;
    using rocks::DB;
    status = DB::Open(options_, Path(), all, &handles, Opened(db).out());
    show("open-list", status);
    status = DB::OpenForReadOnly(options_, Path(), Opened(db).out());
    show("read-only", status);
    status =
        DB::OpenForReadOnly(options_, Path(), all, &handles, Opened(db).out());
    show("read-only-list", status);
    status = DB::OpenAsSecondary(options_, Path(), Path("2"), Opened(db).out());
    show("secondary", status);
    status = DB::OpenAsSecondary(options_, Path(), Path("2"), all, &handles,
                                 Opened(db).out());
    show("secondary-list", status);
#if ALEPH_ROCKSDB_AT_LEAST(9, 3)
    show("follower", DB::OpenAsFollower(options_, Path("3"), Path(), &db));
#endif
  }

  void OpenWrappers() {
    const auto show = [this](const char* way, const rocks::Status& status,
                             auto* const* opened) {
      if (!Check(way, status)) return;
      const std::unique_ptr<rocks::DB> db(*opened);
      Write(*db, db->DefaultColumnFamily(), "key");
      Show(way, *db);
    };
    rocks::TransactionDB* locking = nullptr;
    show("transactions",
         rocks::TransactionDB::Open(options_, {}, Path("locking"), &locking),
         &locking);
    rocks::OptimisticTransactionDB* optimistic = nullptr;
    show("optimistic",
         rocks::OptimisticTransactionDB::Open(options_, Path("optimistic"),
                                              &optimistic),
         &optimistic);
    rocks::DBWithTTL* expiring = nullptr;
    show("ttl", rocks::DBWithTTL::Open(options_, Path("ttl"), &expiring),
         &expiring);
  }

  void WriteFiles() {
    WriteFile("writer", nullptr);

    // A repair turns the write-ahead log into a file.
    std::unique_ptr<rocks::DB> db;
    const std::string broken = Path("broken");
    if (!Check("repair", rocks::DB::Open(options_, broken, Opened(db).out()))) {
      return;
    }
    Check("repair", db->Put({}, "key", "value"));
    db.reset();
    Check("repair", rocks::RepairDB(broken, options_));
    Check("repair", rocks::DB::Open(options_, broken, Opened(db).out()));
    Show("repair", *db);
  }

  // Families to which a filter, or a block-based table, would do harm.
  void OpenUnusual() {
    static const IgnoringCase kIgnoringCase;
    rocks::Options unfiltered = options_;
    rocks::BlockBasedTableOptions table = table_;
    table.filter_policy = nullptr;
    unfiltered.table_factory.reset(rocks::NewBlockBasedTableFactory(table));
    rocks::Options folding = unfiltered;
    folding.comparator = &kIgnoringCase;
    rocks::Options plain = options_;
    plain.table_factory.reset(rocks::NewPlainTableFactory());
    plain.prefix_extractor.reset(rocks::NewFixedPrefixTransform(1));
    plain.allow_mmap_reads = true;

    std::unique_ptr<rocks::DB> db;
    Handles handles;
    if (!Check("unusual", rocks::DB::Open(plain, Path("unusual"),
                                          {{"default", unfiltered},
                                           {"folding", folding},
                                           {"plain", plain}},
                                          &handles, Opened(db).out()))) {
      return;
    }
    Write(*db, handles[0], "key");
    Show("unfiltered", *db, {handles[0]});
    Write(*db, handles[1], "KEY");
    Show("folding", *db, {handles[1]});
    Write(*db, handles[2], "key");
    Show("plain", *db, {handles[2]});
  }

 private:
  std::string Path(const char* name = "db") const {
    return folder_ + "/" + name;
  }

  static bool Check(const char* way, const rocks::Status& status) {
    if (!status.ok()) std::printf("%s: %s\n", way, status.ToString().c_str());
    return status.ok();
  }

  static void Write(rocks::DB& db, rocks::ColumnFamilyHandle* family,
                    const char* key) {
    Check("put", db.Put({}, family, key, "value"));
    Check("flush", db.Flush({}, family));
  }

  void WriteFile(const char* way, rocks::ColumnFamilyHandle* family) const {
    const std::string path = Path(way);
    rocks::SstFileWriter writer({}, options_, family);
    Check(way, writer.Open(path));
    Check(way, writer.Put("key", "value"));
    Check(way, writer.Finish());
    rocks::SstFileReader reader(options_);
    Check(way, reader.Open(path));
    std::printf("%s: file=%s\n", way,
                reader.GetTableProperties()->filter_policy_name.c_str());
  }

  // Prints the options of the last of `handles`, or of the default column
  // family if there are none, and deletes the handles.
  void Show(const char* way, rocks::DB& db, const Handles& handles = {}) const {
    auto* family = handles.empty() ? db.DefaultColumnFamily() : handles.back();
    const rocks::Options options = db.GetOptions(family);
    const auto* table =
        options.table_factory->GetOptions<rocks::BlockBasedTableOptions>();
    const bool kept =
        options.write_buffer_size == 1 << 22 &&
        (table == nullptr || (table->block_size == 1234 &&
                              table->block_cache == table_.block_cache));
    std::string value;
    rocks::TablePropertiesCollection files;
    Check(way, db.GetPropertiesOfAllTables(family, &files));
    std::printf(
        "%s: policy=%s memtable=%s rest=%s file=%s key=%s open_files=%d "
        "listeners=[%s]\n",
        way,
        table == nullptr                  ? options.table_factory->Name()
        : table->filter_policy != nullptr ? table->filter_policy->Name()
                                          : "",
        options.memtable_factory->Name(), kept ? "kept" : "changed",
        files.empty() ? "-" : files.begin()->second->filter_policy_name.c_str(),
        db.Get({}, family, "key", &value).ok() ? "found" : "absent",
        options.max_open_files, ListenerNames(options).c_str());
    for (rocks::ColumnFamilyHandle* handle : handles) delete handle;
  }

  const std::string folder_;
  rocks::BlockBasedTableOptions table_;
  rocks::Options options_;
};

}  // namespace
}  // namespace aleph::test

int main(int /*argc*/, char** argv) {
  aleph::test::Host host(argv[1]);
  host.OpenAndCreate();
  host.Reopen();
  host.OpenWrappers();
  host.WriteFiles();
  host.OpenUnusual();
  return EXIT_SUCCESS;
}

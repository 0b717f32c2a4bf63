// Random histories, in which every move of a scan is also made with a plain
// iterator that has the same bounds.

#include <rocksdb/convenience.h>
#include <rocksdb/merge_operator.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/sst_file_writer.h>
#include <rocksdb/table.h>
#include <rocksdb/utilities/transaction_db.h>

#include <cstdlib>
#include <set>

#include "tests/core/scan/awkward_keys.h"
#include "tests/plugin/scan/scanning.h"

namespace aleph::test {
namespace {

// A scan, and its plain twin.
struct Twins {
  std::string begin;
  std::string end;
  rocks::Slice lower;
  rocks::Slice upper;
  std::unique_ptr<rocks::Iterator> plain;
  std::unique_ptr<rocks::Iterator> scan;
};

std::string Position(const rocks::Iterator& at) {
  if (!at.Valid()) return at.status().ToString();
  return at.key().ToString(/*hex=*/true) + '=' + at.value().ToString();
}

class ScanHistory {
 public:
  explicit ScanHistory(uint64_t seed)
      : random_(seed), seed_(seed), db_(RandomOptions()) {}
  ScanHistory(const ScanHistory&) = delete;
  ScanHistory& operator=(const ScanHistory&) = delete;
  ~ScanHistory() { Release(); }

  void Run(int steps) {
    for (int step = 0; step < steps && !testing::Test::HasFailure(); ++step) {
      SCOPED_TRACE(testing::Message() << "seed " << seed_ << ", step " << step);
      Change();
      for (int i = 0; i < 40; ++i) Move(*Open(/*at_snapshot=*/true));
      // These stay open while files come and go.
      if (kept_.size() < 8) kept_.push_back(Open(/*at_snapshot=*/false));
      for (const auto& twins : kept_) {
        if (OneIn(2)) {
          EXPECT_EQ(twins->scan->Refresh(), twins->plain->Refresh());
        }
        Move(*twins);
      }
    }
  }

  const ScanStats& Stats() const { return stats_; }

 private:
  bool OneIn(uint64_t count) { return random_.Below(count) == 0; }

  rocks::Options RandomOptions() {
    rocks::Options options = ScanOptions(OneIn(3) ? 4 : 32);
    Require(rocks::MergeOperator::CreateFromString({}, "stringappend",
                                                   &options.merge_operator));
    if (OneIn(2)) options.listeners.push_back(NewListener());
    options.compression = rocks::kNoCompression;
    options.target_file_size_base = 1000;
    options.level0_slowdown_writes_trigger = 1000;
    options.level0_stop_writes_trigger = 1000;
    options.enable_blob_files = OneIn(3);
    options.max_sequential_skip_in_iterations = OneIn(2) ? 1 : 8;
    rocks::BlockBasedTableOptions table;
    table.block_size = 200;
    // Seeks in prefix mode have results that RocksDB leaves undefined.
    if (seed_ % 3 == 0) {
      options.prefix_extractor.reset(
          rocks::NewCappedPrefixTransform(1 + random_.Below(3)));
      table.filter_policy.reset(rocks::NewBloomFilterPolicy(10));
    }
    options.table_factory.reset(rocks::NewBlockBasedTableFactory(table));
    return options;
  }

  std::pair<std::string, std::string> Range() {
    std::string begin = random_.Bound();
    std::string end = OneIn(5) ? random_.Bound() : random_.Beside(begin);
    if (begin > end) std::swap(begin, end);
    return {begin, end};
  }

  void Write() {
    const std::string value = std::to_string(++values_);
    if (OneIn(30)) {
      const auto [begin, end] = Range();
      Require(db_->DeleteRange({}, db_->DefaultColumnFamily(), begin, end));
    } else if (OneIn(4)) {
      Require(db_->Delete({}, random_.Bound()));
    } else if (OneIn(3)) {
      Require(db_->Merge({}, random_.Key(), value));
    } else {
      Require(db_->Put({}, random_.Key(), value));
    }
  }

  void Ingest() {
    const ScratchFolder folder;
    rocks::SstFileWriter writer({}, db_.options());
    Require(writer.Open(folder.Path("new.sst")));
    std::set<std::string> keys;
    for (uint64_t i = random_.Below(20); i < 20; ++i) {
      keys.insert(random_.Key());
    }
    for (const std::string& key : keys) {
      Require(OneIn(4) ? writer.Delete(key) : writer.Put(key, "ingested"));
    }
    if (const auto [begin, end] = Range(); begin < end && OneIn(2)) {
      Require(writer.DeleteRange(begin, end));
    }
    Require(writer.Finish());
    Require(db_->IngestExternalFile({folder.Path("new.sst")}, {}));
  }

  // Merges all files down to some level into that level, as small files.
  void Compact() {
    const int level = 1 + static_cast<int>(random_.Below(6));
    std::vector<rocks::LiveFileMetaData> files;
    db_->GetLiveFilesMetaData(&files);
    std::vector<std::string> names;
    for (const auto& file : files) {
      if (file.level <= level) names.push_back(file.name);
    }
    rocks::CompactionOptions options;
    options.compression = rocks::kNoCompression;
    options.output_file_size_limit = 1000;
    if (!names.empty()) Require(db_->CompactFiles(options, names, level));
  }

  void Change() {
    for (uint64_t i = random_.Below(80); i < 80; ++i) Write();
    if (!OneIn(5)) db_.Flush();
    if (OneIn(6)) Ingest();
    if (OneIn(3)) Compact();
    if (OneIn(4)) snapshots_.push_back(db_->GetSnapshot());
    if (OneIn(15)) {
      Release();
      db_.Reopen();
    }
  }

  void Release() {
    kept_.clear();
    for (const auto* one : std::exchange(snapshots_, {})) {
      db_->ReleaseSnapshot(one);
    }
  }

  std::unique_ptr<Twins> Open(bool at_snapshot) {
    auto twins = std::make_unique<Twins>();
    std::tie(twins->begin, twins->end) = Range();
    if (OneIn(20)) std::swap(twins->begin, twins->end);
    rocks::ReadOptions options;
    if (at_snapshot && !snapshots_.empty() && OneIn(2)) {
      options.snapshot = snapshots_[random_.Below(snapshots_.size())];
    }
    options.total_order_seek = OneIn(4);
    options.auto_prefix_mode = OneIn(4);
    options.prefix_same_as_start = OneIn(4);
    options.pin_data = OneIn(4);
    // The bounds are copies that are gone before the scan is used.
    twins->scan =
        NewScan(*db_, options, db_->DefaultColumnFamily(),
                std::string(twins->begin), std::string(twins->end), &stats_);
    options.iterate_lower_bound = &(twins->lower = twins->begin);
    options.iterate_upper_bound = &(twins->upper = twins->end);
    twins->plain.reset(db_->NewIterator(options));
    return twins;
  }

  void Move(Twins& twins) {
    std::string moves;
    for (int i = 0; i < 12; ++i) {
      const uint64_t move =
          random_.Below(i > 0 && twins.plain->Valid() ? 16 : 4);
      const std::string target =
          OneIn(4) ? random_.Bound()
                   : random_.Beside(OneIn(2) ? twins.begin : twins.end);
      for (rocks::Iterator* one : {twins.plain.get(), twins.scan.get()}) {
        if (move == 0) one->SeekToFirst();
        if (move == 1) one->SeekToLast();
        if (move == 2) one->Seek(target);
        if (move == 3) one->SeekForPrev(target);
        if (move > 3) move % 2 == 0 ? one->Next() : one->Prev();
      }
      moves += ' ' + std::to_string(move) + ':' +
               rocks::Slice(target).ToString(true);
      ASSERT_EQ(Position(*twins.scan), Position(*twins.plain))
          << twins.lower.ToString(true) << " to " << twins.upper.ToString(true)
          << ", moves" << moves;
    }
  }

  AwkwardKeys random_;
  const uint64_t seed_;
  Database db_;
  ScanStats stats_{};
  uint64_t values_ = 0;
  std::vector<const rocks::Snapshot*> snapshots_;
  std::vector<std::unique_ptr<Twins>> kept_;
};

using ScanHistories = testing::TestWithParam<uint64_t>;

// scripts/histories sets the variable, for 20 times as many.
TEST_P(ScanHistories, GiveThePlainIteratorsResults) {
  const uint64_t seeds = std::getenv("ALEPH_ALL_HISTORIES") ? 100 : 5;
  uint64_t checked = 0;
  uint64_t skipped = 0;
  for (uint64_t i = 0; i < seeds && !HasFailure(); ++i) {
    ScanHistory history(GetParam() + 4 * i);
    history.Run(30);
    checked += history.Stats().files_checked;
    skipped += history.Stats().files_skipped;
  }
  EXPECT_GT(skipped, checked / 10);
}

INSTANTIATE_TEST_SUITE_P(, ScanHistories, testing::Range<uint64_t>(0, 4));

TEST(Scan, ShowsATransactionsOwnWrites) {
  for (const auto policy : {rocks::WRITE_COMMITTED, rocks::WRITE_PREPARED}) {
    const ScratchFolder folder;
    rocks::TransactionDBOptions how;
    how.write_policy = policy;
    rocks::TransactionDB* opened = nullptr;
    Require(rocks::TransactionDB::Open(ScanOptions(), how, folder.Path("db"),
                                       &opened));
    const std::unique_ptr<rocks::TransactionDB> db(opened);
    for (const auto& file : {std::vector{"a", "z"}, {"m1", "m2"}}) {
      for (const char* key : file) Require(db->Put({}, key, key));
      Require(db->Flush({}));
    }
    const std::unique_ptr<rocks::Transaction> change(db->BeginTransaction({}));
    Require(change->Put("m3", "new"));
    Require(change->Put("x", "out of range"));
    Require(change->Delete("m1"));
    ScanStats stats{};
    auto* family = db->DefaultColumnFamily();
    // Older releases do not apply the bounds to the transaction's own writes.
    EXPECT_EQ(KeysOf(*NewScan(*change, {}, family, "m", "n", &stats)),
              ALEPH_ROCKSDB_AT_LEAST(8, 8) ? "m2 m3" : "m2 m3 x");
    EXPECT_EQ(KeysOf(*NewScan(*db, {}, family, "m", "n", &stats)), "m1 m2");
    EXPECT_EQ(stats.files_checked, 4U);
    EXPECT_EQ(stats.files_skipped, 2U);
  }
}

TEST(Scan, KeepsTheCallersBoundsAndTableFilter) {
  Database db(ScanOptions());
  WriteFileOf(db, {"a", "z"});
  WriteFileOf(db, {"k", "l", "m", "n"});
  WriteFileOf(db, {"ll"});
  rocks::Slice lower = "l";
  rocks::Slice upper = "n";
  rocks::ReadOptions options;
  options.iterate_lower_bound = &lower;
  options.iterate_upper_bound = &upper;
  EXPECT_EQ(Scanned(db, "", "zz", options), "l ll m, skipped 1");
  EXPECT_EQ(Scanned(db, "ll", "m", options), "ll, skipped 1");
  EXPECT_EQ(Scanned(db, "x", "zz", options), ", skipped 0");
  options.table_filter = [](const auto& file) { return file.num_entries > 1; };
  const auto scan = NewScan(*db, options, db->DefaultColumnFamily(), "", "zz");
  lower = "a";
  upper = "zz";
  options.table_filter = nullptr;
  EXPECT_EQ(KeysOf(*scan), "l m");
}

TEST(Scan, AppliesTheRangeDeletionsOfASkippedFile) {
  Database db(ScanOptions());
  WriteFileOf(db, {"m1", "m2"});
  Require(db->DeleteRange({}, db->DefaultColumnFamily(), "b", "m2"));
  WriteFileOf(db, {"a", "z"});
  EXPECT_EQ(Scanned(db, "m", "n"), "m2, skipped 1");
}

TEST(Scan, BackwardDoesNotWalkTheLevel) {
  Database db(ScanOptions());
  for (int file = 0; file < 20; ++file) {
    WriteFileOf(db, {Key(10 * file), Key(10 * file + 9)});
    Require(db->CompactRange({}, nullptr, nullptr));
  }
  ScanStats stats{};
  const auto scan =
      NewScan(*db, {}, db->DefaultColumnFamily(), Key(193), Key(194), &stats);
  scan->SeekToLast();
  EXPECT_FALSE(scan->Valid());
  EXPECT_EQ(stats.files_checked, 2U);
}

}  // namespace
}  // namespace aleph::test

// With prefixes=true: which seeks alephmemtable filters, how many comparisons
// they make, and which statistics count them.

#include <rocksdb/convenience.h>
#include <rocksdb/perf_context.h>
#include <rocksdb/slice_transform.h>

#include <atomic>

#include "plugin/compat/range_conversion.h"
#include "tests/plugin/support/database.h"
#include "tests/plugin/support/observers.h"

namespace aleph::test {
namespace {

// Each of Fill()'s keys is its own key prefix, so an odd key's is absent.
constexpr char kPrefixed[] =
    "prefix_extractor=fixed:8;memtable_factory={id=alephmemtable;prefixes=true}"
    ";";

std::optional<std::string> Seek(Database& db, const std::string& target,
                                const rocks::ReadOptions& options = {}) {
  const std::unique_ptr<rocks::Iterator> it(db->NewIterator(options));
  it->Seek(target);
  Require(it->status());
  return it->Valid() ? std::optional(it->key().ToString()) : std::nullopt;
}

bool FiltersSeeks(Database& db, const rocks::ReadOptions& options = {}) {
  const uint64_t before = db.Stats().seeks;
  Seek(db, Key(1), options);
  return db.Stats().seeks != before;
}

// Leaves the old memtable unflushed.
void SwitchMemTable(Database& db) {
  Require(db->PauseBackgroundWork());
  rocks::FlushOptions switch_only;
  switch_only.wait = false;
  Require(db->Flush(switch_only));
}

struct CountingComparator : rocks::Comparator {
  const char* Name() const override { return "Counting"; }
  int Compare(const rocks::Slice& a, const rocks::Slice& b) const override {
    ++calls;
    return a.compare(b);
  }
  bool CanKeysWithDifferentByteContentsBeEqual() const override {
    return false;
  }
  void FindShortestSeparator(std::string*, const rocks::Slice&) const override {
  }
  void FindShortSuccessor(std::string*) const override {}

  mutable std::atomic<int> calls{0};
};

// A search takes about 25 comparisons, or some hundreds if RocksDB has its
// assertions. A walk through the memtable would take over 100,000.
class MemTableSeekCost : public testing::Test {
 protected:
  static constexpr int kEnd = 20'000;
  static constexpr int kFewSearches = 3000;

  MemTableSeekCost() : db_(CountingOptions()) { db_.Fill(2, kEnd); }

  rocks::Options CountingOptions() {
    rocks::Options options = OptionsFrom(
        std::string(kPrefixed) +
        "memtable_factory={id=alephmemtable;prefixes=true;rate=1e-6}");
    options.comparator = &comparator_;
    return options;
  }

  int Comparisons(const std::function<void()>& moves) {
    comparator_.calls = 0;
    moves();
    return comparator_.calls;
  }

  CountingComparator comparator_;
  Database db_;
};

TEST_F(MemTableSeekCost, AnAbsentPrefixIsNotSearchedFor) {
  const std::unique_ptr<rocks::Iterator> it(db_->NewIterator({}));
  // RocksDB moves a longer target to a new buffer, and the first seek from a
  // new buffer is not filtered.
  for (const std::string& suffix : {std::string(), std::string(500, 'x')}) {
    it->Seek(Key(1) + suffix);
    for (const int absent : {1, 3, kEnd / 2 + 1, kEnd + 1}) {
      EXPECT_EQ(Comparisons([&] { it->Seek(Key(absent) + suffix); }), 0);
      EXPECT_FALSE(it->Valid());
      it->Seek(Key(4));
      it->Next();
    }
  }
}

TEST_F(MemTableSeekCost, SeekForPrevWalksNoMemTable) {
  for (const bool after_a_seek : {false, true}) {
    for (const int absent : {1, 3, kEnd / 2 + 1, kEnd + 1}) {
      const std::unique_ptr<rocks::Iterator> it(db_->NewIterator({}));
      if (after_a_seek) it->Seek(Key(absent));
      EXPECT_LE(Comparisons([&] { it->SeekForPrev(Key(absent)); }),
                kFewSearches);
      EXPECT_EQ(it->Valid(), absent > 1);
    }
  }
  EXPECT_EQ(db_.Stats().seeks_skipped, 4U);
}

// When an iterator changes direction, RocksDB seeks the older memtable to the
// current entry's internal key. In some releases, that key for a wide-column
// entity has the same type byte as the target of a user's Seek().
TEST_F(MemTableSeekCost, TurningBackWalksNoMemTable) {
  SwitchMemTable(db_);
  for (const bool entity : {false, true}) {
    Require(entity ? db_->PutEntity({}, db_->DefaultColumnFamily(), Key(3),
                                    {{"", "v"}})
                   : db_->Put({}, Key(3), "v"));
    const std::unique_ptr<rocks::Iterator> it(db_->NewIterator({}));
    it->Seek(Key(3));
    ASSERT_TRUE(it->Valid());
    EXPECT_LE(Comparisons([&] { it->Prev(); }), kFewSearches);

    const std::unique_ptr<rocks::Iterator> scan(db_->NewIterator({}));
    scan->SeekToFirst();
    scan->Next();
    ASSERT_EQ(scan->key(), Key(3));
    EXPECT_LE(Comparisons([&] { scan->Prev(); }), kFewSearches);
  }
  EXPECT_EQ(db_.Stats().seeks_skipped, 2U);
}

TEST(MemTableSeek, ARangeDeletionHidesNothingBeyondItsEnd) {
  Database db(OptionsFrom(kPrefixed));
  db.Fill(0, 100);
  SwitchMemTable(db);
  // The older memtable is asked for the absent Key(11), and not for "0".
  Require(db->DeleteRange({}, db->DefaultColumnFamily(), "", Key(11)));
  EXPECT_EQ(Seek(db, "0"), Key(12));
  EXPECT_TRUE(FiltersSeeks(db));
}

TEST(MemTableSeek, AScanLosesNothingWhereItSkipsManyVersions) {
  Database db(OptionsFrom(kPrefixed));
  db.Fill(10, 14);
  SwitchMemTable(db);
  const std::unique_ptr<rocks::Iterator> it(db->NewIterator({}));
  // RocksDB gets past each key by a seek, in the older memtable too.
  for (int i = 0; i < 100; ++i) Require(db->Put({}, Key(i % 4), "too new"));
  it->Seek("0");
  ASSERT_TRUE(it->Valid());
  EXPECT_EQ(it->key(), Key(10));
  EXPECT_TRUE(FiltersSeeks(db));
}

TEST(MemTableSeek, AnswersAndCountsWhereTheBloomFilterDoes) {
  const auto counts = [](const std::string& memtable, int flags) {
    Database db(OptionsFrom(kPrefixed + memtable));
    db.Fill(0, 100);
    rocks::ReadOptions options;
    options.prefix_same_as_start = (flags & 1) != 0;
    options.total_order_seek = (flags & 2) != 0;
    options.auto_prefix_mode = (flags & 4) != 0;
    rocks::SetPerfLevel((flags & 8) != 0 ? rocks::PerfLevel::kDisable
                                         : rocks::PerfLevel::kEnableCount);
    rocks::PerfContext& perf = *rocks::get_perf_context();
    perf.Reset();
    for (const std::string& key : {Key(1), Key(2), Key(3), Key(101), {"0"}}) {
      // Older releases would pass the short key to the extractor.
      if (key != "0" || !options.prefix_same_as_start) Seek(db, key, options);
      Get(*db, key);
    }
    return std::pair(perf.bloom_memtable_hit_count,
                     perf.bloom_memtable_miss_count);
  };
  const std::string bloom =
      "memtable_factory=skip_list;memtable_prefix_bloom_size_ratio=0.01;";
  for (int flags = 0; flags <= 8; ++flags) {
    EXPECT_EQ(counts("", flags),
              counts(bloom + "memtable_whole_key_filtering=true", flags))
        << flags;
    EXPECT_EQ(
        counts("memtable_factory={id=alephmemtable;whole_keys=false}", flags),
        counts(bloom, flags))
        << flags;
  }
  EXPECT_EQ(counts("", 0), (std::pair<uint64_t, uint64_t>(2, 7)));
}

TEST(MemTableSeek, AnOptionDropsKeysOrPrefixes) {
  const auto open = [](bool whole_keys, bool prefixes) {
    rocks::Options options = OptionsFrom("prefix_extractor=fixed:7");
    options.memtable_factory =
        NewMemTableFactory({1e-6, nullptr, whole_keys, prefixes});
    return options;
  };
  const auto entries = [&](bool whole_keys, bool prefixes) {
    Database db(open(whole_keys, prefixes));
    db.Fill(0, 1000);
    ExpectFilled(*db, 0, 1000);
    EXPECT_EQ(db.Stats().lookups_skipped, whole_keys ? 500U : 0U);
    EXPECT_EQ(FiltersSeeks(db), prefixes || !whole_keys);
    return db.Stats().entries;
  };
  EXPECT_EQ(entries(true, true), 600U);
  EXPECT_EQ(entries(true, false), 500U);
  EXPECT_EQ(entries(false, true), 100U);
  EXPECT_EQ(entries(false, false), 100U);
  std::shared_ptr<rocks::MemTableRepFactory> neither;
  EXPECT_TRUE(Contains(
      rocks::MemTableRepFactory::CreateFromString(
          {}, "{id=alephmemtable;whole_keys=false;prefixes=false}", &neither)
          .ToString(),
      "nothing to filter"));

  Database db(OptionsFrom("memtable_factory={id=alephmemtable;whole_keys=0}"));
  EXPECT_TRUE(
      Contains(db.Log(), "bypassed: whole_keys is off, and there is no"));
}

TEST(MemTableSeek, IgnoresTimestamps) {
  // The key prefix is longer than the keys, so it would include their
  // timestamps unless those were removed first.
  Database db(OptionsFrom(std::string(kPrefixed) +
                          "comparator=leveldb.BytewiseComparator.u64ts;prefix_"
                          "extractor=capped:12"));
  const auto stamp = [](char time) { return time + std::string(7, '\0'); };
  for (int i = 0; i < 100; i += 2) {
    for (const char time : {'1', '3'}) {
      Require(db->Put({}, db->DefaultColumnFamily(), Key(i), stamp(time),
                      std::string(1, time)));
    }
  }
  const std::string time = stamp('2');
  const rocks::Slice time_slice = time;
  rocks::ReadOptions options;
  options.timestamp = &time_slice;
  options.prefix_same_as_start = true;
  for (int i = 0; i < 102; ++i) {
    const bool present = i % 2 == 0 && i < 100;
    EXPECT_EQ(Seek(db, Key(i), options) == Key(i), present) << i;
  }
  EXPECT_GT(db.Stats().seeks_skipped, 49U);
}

TEST(MemTableSeek, ResumesWithAMemTableThatIsSureOfItsExtractor) {
  Database db(OptionsFrom(kPrefixed));
  const auto next_memtable = [&] {
    db.Fill(0, 10);
    db.Flush();
  };
  EXPECT_TRUE(FiltersSeeks(db));
  Require(db->SetOptions({{"prefix_extractor", "fixed:7"}}));
  EXPECT_FALSE(FiltersSeeks(db));
  next_memtable();
  // Where SetOptions() could have turned range conversion on, it never does.
  const bool resumes = !internal::kHasRangeConversion;
  EXPECT_EQ(FiltersSeeks(db), resumes);

  // After either sequence of calls, the factory cannot be sure that the next
  // memtable has the current extractor. The one after it does.
  for (const bool two_calls : {false, true}) {
    if (two_calls) Require(db->SetOptions({{"prefix_extractor", "fixed:6"}}));
    Require(db->SetOptions({{"max_write_buffer_number", "3"}}));
    next_memtable();
    EXPECT_FALSE(FiltersSeeks(db));
    next_memtable();
    EXPECT_EQ(FiltersSeeks(db), resumes);
  }
}

// A key's prefix goes up to and includes its first colon.
struct UpToColon : rocks::SliceTransform {
  const char* Name() const override { return "UpToColon"; }
  bool InDomain(const rocks::Slice& key) const override {
    ++calls;
    return key.ToStringView().find(':') != std::string_view::npos;
  }
  rocks::Slice Transform(const rocks::Slice& key) const override {
    EXPECT_TRUE(InDomain(key));
    return {key.data(), key.ToStringView().find(':') + 1};
  }

  mutable std::atomic<int> calls{0};
};

TEST(MemTableSeek, UsesACustomExtractorUntilItMayHaveBeenFreed) {
  const auto extractor = std::make_shared<UpToColon>();
  rocks::Options options = OptionsFrom(kPrefixed, "", "nullptr");
  options.prefix_extractor = extractor;
  Database db(options);
  for (const char* key : {"a:1", "b", "ccc:1", "ccc:2", "e:1", "z"}) {
    Require(db->Put({}, key, "v"));
  }
  rocks::ReadOptions same;
  same.prefix_same_as_start = true;
  EXPECT_EQ(Seek(db, "ccc:", same), "ccc:1");
  EXPECT_EQ(Seek(db, "cc:", same), std::nullopt);
  EXPECT_EQ(Seek(db, "c"), "ccc:1");
  EXPECT_EQ(db.Stats().seeks, 2U);
  EXPECT_EQ(db.Stats().seeks_skipped, 1U);

  Require(db->SetOptions({{"prefix_extractor", "fixed:2"}}));
  extractor->calls = 0;
  Require(db->Put({}, "d:1", "v"));
  EXPECT_EQ(Seek(db, "cc:", same), "ccc:1");
  EXPECT_EQ(extractor->calls, 0);
}

}  // namespace
}  // namespace aleph::test

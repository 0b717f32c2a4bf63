// The memtable filter's rate, memory and statistics.

#include <rocksdb/write_buffer_manager.h>

#include <vector>

#include "tests/plugin/support/database.h"
#include "tests/plugin/support/observers.h"

namespace aleph::test {
namespace {

constexpr char kPlainSkipList[] = "memtable_factory=skip_list;";

rocks::Options Managed(const std::string& text) {
  rocks::Options options = OptionsFrom(text);
  options.write_buffer_manager =
      std::make_shared<rocks::WriteBufferManager>(size_t{1} << 34);
  return options;
}

int64_t ManagedBytes(const Database& db) {
  return static_cast<int64_t>(
      db.options().write_buffer_manager->memory_usage());
}

int64_t MemTableBytes(Database& db) {
  uint64_t bytes = 0;
  db->GetAggregatedIntProperty(rocks::DB::Properties::kSizeAllMemTables,
                               &bytes);
  return static_cast<int64_t>(bytes);
}

TEST(MemTableUsage, HoldsItsRateAsItGrows) {
  for (const double rate : {0.01, 0.2}) {
    rocks::Options options = OptionsFrom();
    options.memtable_factory = NewMemTableFactory({rate, nullptr});
    Database db(options);
    for (int end = 2000, begin = 0; end <= 200'000; begin = end, end *= 10) {
      db.Fill(begin, end);
      const MemTableStats before = db.Stats();
      for (int i = 1; i < 20'000; i += 2) ASSERT_FALSE(Get(*db, Key(i)));
      EXPECT_EQ(db.Stats().lookups - before.lookups, 10'000U);
      EXPECT_GE(db.Stats().lookups_skipped - before.lookups_skipped,
                10'000 * (1 - rate));
    }
    EXPECT_GT(db.Stats().expansions, 4U);
  }
}

TEST(MemTableUsage, OverwritesDoNotGrowTheFilter) {
  Database db;
  db.Fill(0, 4000);
  const MemTableStats first = db.Stats();
  for (int round = 0; round < 10; ++round) db.Fill(0, 4000);
  EXPECT_EQ(db.Stats().entries, first.entries);
  EXPECT_EQ(db.Stats().bytes, first.bytes);
}

TEST(MemTableUsage, IsCountedByRocksDbAndFreedWithTheMemTable) {
  constexpr int kKeys = 150'000;
  const std::string small_blocks = "arena_block_size=32768";
  Database plain(Managed(kPlainSkipList + small_blocks));
  Database db(Managed(small_blocks));
  plain.Fill(0, 2 * kKeys);
  db.Fill(0, 2 * kKeys);

  const auto bytes = static_cast<double>(db.Stats().bytes);
  EXPECT_GT(bytes, 1.5 * kKeys);
  EXPECT_LE(bytes, 4.5 * kKeys);
  EXPECT_NEAR(ManagedBytes(db) - ManagedBytes(plain), bytes, bytes / 4);
  EXPECT_NEAR(MemTableBytes(db) - MemTableBytes(plain), bytes, bytes / 4);

  db.Flush();
  // The flush's thread may still be freeing the memtable.
  Require(db->PauseBackgroundWork());
  EXPECT_EQ(db.Stats().bytes, 0U);
  EXPECT_GT(db.Stats().entries, kKeys * 0.99);
}

TEST(MemTableUsage, IdleColumnFamiliesCostAlmostNothing) {
  constexpr int kFamilies = 15;
  struct Usage {
    int64_t empty;
    int64_t few_keys;
    int64_t reported;
  };
  const auto measure = [](const std::string& factory) {
    Database db(Managed(factory + "write_buffer_size=67108864"));
    std::vector<std::string> names(kFamilies - 1);
    for (size_t i = 0; i < names.size(); ++i) names[i] = std::to_string(i);
    std::vector<rocks::ColumnFamilyHandle*> families;
    Require(db->CreateColumnFamilies(db.options(), names, &families));
    const int64_t empty = ManagedBytes(db);
    for (auto* family : families) {
      for (int i = 0; i < 5; ++i) Require(db->Put({}, family, Key(i), "v"));
      Require(db->DestroyColumnFamilyHandle(family));
    }
    return Usage{empty, ManagedBytes(db), MemTableBytes(db)};
  };
  const Usage plain = measure(kPlainSkipList);
  const Usage filtered = measure("");
  EXPECT_EQ(filtered.empty, plain.empty);
  EXPECT_LE(filtered.few_keys - plain.few_keys, kFamilies * 4096);
  EXPECT_LE(filtered.reported - plain.reported, kFamilies * 8192);
}

TEST(MemTableUsage, TheSmallestWriteBufferStartsEmpty) {
  Database db(OptionsFrom("write_buffer_size=65536;arena_block_size=4096"));
  db.Fill(0, 200);
  EXPECT_EQ(ExpectFilled(*db, 0, 200), 0U);
  EXPECT_GT(db.Stats().lookups_skipped, 90U);
}

TEST(MemTableUsage, IsSummedUpInTheLog) {
  Database db;
  db.Fill(0, 20'000);
  ExpectFilled(*db, 0, 1000);
  const MemTableStats stats = db.Stats();
  db.Close();
  EXPECT_TRUE(Contains(db.Log(), "Options.memtable_factory: alephmemtable"));
  EXPECT_TRUE(Contains(
      db.Log(), "[alephmemtable] column_family_id=0 lookups=1000 skipped=" +
                    std::to_string(stats.lookups_skipped) +
                    " entries=" + std::to_string(stats.entries) +
                    " expansions=" + std::to_string(stats.expansions) +
                    " bytes=" + std::to_string(stats.bytes)));
  EXPECT_EQ(db.Stats().lookups, 1000U);
  EXPECT_FALSE(GetMemTableStats(rocks::SkipListFactory()));
}

}  // namespace
}  // namespace aleph::test

// SST filters in situations that have gone wrong for other filters.

#include <rocksdb/sst_file_writer.h>
#include <rocksdb/statistics.h>

#include <algorithm>
#include <array>

#include "tests/plugin/support/blocks.h"
#include "tests/plugin/support/model.h"
#include "tests/plugin/support/observers.h"

namespace aleph::test {
namespace {

ALEPH_FOR_BOTH_LAYOUTS(Tables);

constexpr char kPartitions[] =
    "partition_filters=true;index_type=kTwoLevelIndexSearch;";

TEST_P(Tables, OnePrefixSpansManyPartitions) {
  Database db(OptionsFrom(
      "prefix_extractor=fixed:4",
      std::string(kPartitions) + "block_size=256;metadata_block_size=128",
      GetParam()));
  db.Fill(0, 10'000);
  db.Fill(20'000, 30'000);
  db.Flush();
  EXPECT_GT(db.LastLogged(" blocks="), 20);
  EXPECT_GT(ExpectFilled(*db, 0, 10'000), 4500U);

  rocks::ReadOptions options;
  options.prefix_same_as_start = true;
  const std::unique_ptr<rocks::Iterator> it(db->NewIterator(options));
  const uint64_t rejections = SstRejections([&] {
    for (int i = 0; i < 30'000; i += 14) {
      it->Seek(Key(i));
      ASSERT_EQ(it->Valid() && it->key() == Key(i), i / 10'000 != 1) << i;
    }
  });
  EXPECT_GT(rejections, 500U);
}

TEST_P(Tables, SeeksBackwardsAtPartitionEdges) {
  if (!ALEPH_ROCKSDB_AT_LEAST(9, 5)) GTEST_SKIP() << "Bloom fails this too";
  Database db(OptionsFrom("prefix_extractor=fixed:7",
                          std::string(kPartitions) +
                              "whole_key_filtering=false;block_size=32;"
                              "metadata_block_size=96",
                          GetParam()));
  for (int run = 0; run < 20'000; run += 20) db.Fill(run, run + 6);
  db.Flush();
  EXPECT_GT(db.LastLogged(" blocks="), 5);
  const std::unique_ptr<rocks::Iterator> it(db->NewIterator({}));
  const uint64_t rejections = SstRejections([&] {
    for (int run = 0; run < 20'000; run += 20) {
      it->SeekForPrev(Key(run + 5));
      ASSERT_TRUE(it->Valid() && it->key() == Key(run + 4)) << run;
      it->SeekForPrev(Key(run + 15));
    }
  });
  EXPECT_GT(rejections, 900U);
}

TEST_P(Tables, SurvivesAChangeOfPrefixExtractor) {
  Database db(OptionsFrom("prefix_extractor=fixed:5", "", GetParam()));
  Model model;
  for (const char* next : {"fixed:7", "capped:6", "nullptr"}) {
    model.Write(*db, 300);
    db.Flush();
    Require(db->SetOptions({{"prefix_extractor", next}}));
    EXPECT_GT(model.Check(*db), 1000U);
  }
}

TEST_P(Tables, IntegerKeysMeetTheRateInEitherByteOrder) {
  constexpr uint64_t kKeys = 550'000;
  constexpr uint64_t kStride = 11;
  for (const bool big_endian : {false, true}) {
    const auto encode = [big_endian](uint64_t number) {
      std::string key(8, '\0');
      const uint64_t word = big_endian ? __builtin_bswap64(number) : number;
      std::memcpy(key.data(), &word, sizeof(word));
      return key;
    };
    const Policy policy(GetParam());
    const auto builder = policy.NewBuilder();
    // One full filter, then partitions of 4 KiB.
    for (const uint64_t size : {kKeys, builder->ApproximateNumEntries(4096)}) {
      int matches = 0;
      for (uint64_t first = 0; first < kKeys; first += size) {
        const uint64_t end = std::min(first + size, kKeys);
        for (uint64_t i = first; i < end; ++i) builder->AddKey(encode(2 * i));
        const std::string block = Finish(*builder);
        const auto reader = policy.NewReader(block);
        for (uint64_t i = first; i < end; i += kStride) {
          ASSERT_TRUE(reader->MayMatch(encode(2 * i)));
          matches += reader->MayMatch(encode(2 * i + 1));
        }
      }
      EXPECT_NEAR(1.0 * matches * kStride / kKeys, 0.0095, 0.002);
    }
  }
}

TEST_P(Tables, PartitionsStayNearTheMetadataBlockSize) {
  std::string table = kPartitions;
  // From 9.6, a partition that is cut with the index can be cut early.
  if (ALEPH_ROCKSDB_AT_LEAST(9, 6)) {
    table += "decouple_partitioned_filters=true";
  }
  Database db(OptionsFrom("", table, GetParam()));
  db.Fill(0, 100'000);
  db.Flush();
  EXPECT_NEAR(db.LastLogged(" bytes=") / db.LastLogged(" blocks="), 4096, 700);
}

TEST_P(Tables, IngestsExternalFiles) {
  Database db(OptionsFrom("", "", GetParam()));
  const std::string path = db.path() + "-external.sst";
  rocks::SstFileWriter writer(rocks::EnvOptions(), db.options());
  Require(writer.Open(path));
  for (int i = 0; i < 4000; i += 2) Require(writer.Put(Key(i), Key(i)));
  Require(writer.Finish());
  // The file overlaps this key. RocksDB must find that out from the memtable,
  // and flush it first.
  Require(db->Put({}, Key(10), "older"));
  Require(db->IngestExternalFile({path}, {}));
  EXPECT_GT(ExpectFilled(*db, 0, 4000), 1900U);
  EXPECT_EQ(db.PolicyNames(), std::set<std::string>{"alephfilter"});
}

TEST_P(Tables, AFileOfRangeDeletionsAloneHidesOlderKeys) {
  for (const char* table : {"", kPartitions}) {
    Database db(OptionsFrom("", table, GetParam()));
    db.Fill(0, 100);
    db.Flush();
    Require(db->DeleteRange({}, db->DefaultColumnFamily(), Key(0), Key(50)));
    db.Flush();
    EXPECT_EQ(Get(*db, Key(10)), std::nullopt);
    EXPECT_GT(ExpectFilled(*db, 50, 100), 15U);
  }
}

TEST(TablesWithoutFilters, ZeroBitsAndBottommostHitsBuildNone) {
  for (const rocks::Options& options :
       {OptionsFrom("", "", "alephfilter:0"),
        OptionsFrom("optimize_filters_for_hits=true")}) {
    Database db(options);
    db.Fill(0, 1000);
    db.Compact();
    EXPECT_EQ(ExpectFilled(*db, 0, 1000), 0U);
  }
}

// Expects each even key below 1000 from time 10 on, by Get() and by MultiGet().
void ExpectWrittenAtTimeTen(rocks::DB& db) {
  for (const uint64_t time : {5, 10, 20}) {
    const rocks::Slice timestamp(reinterpret_cast<const char*>(&time), 8);
    rocks::ReadOptions options;
    options.timestamp = &timestamp;
    for (int i = 0; i < 1000; i += 2) {
      const std::array<std::string, 2> keys = {Key(i), Key(i + 1)};
      const std::array<rocks::Slice, 2> slices = {keys[0], keys[1]};
      std::array<rocks::PinnableSlice, 2> values;
      std::array<rocks::Status, 2> statuses;
      db.MultiGet(options, db.DefaultColumnFamily(), 2, slices.data(),
                  values.data(), statuses.data());
      ASSERT_EQ(statuses[0].ok(), time >= 10);
      ASSERT_TRUE(statuses[1].IsNotFound());
      ASSERT_EQ(Get(db, keys[0], options).has_value(), time >= 10);
      ASSERT_EQ(Get(db, keys[1], options), std::nullopt);
    }
  }
}

TEST_P(Tables, TimestampsAreNeverHashed) {
  Database db(OptionsFrom("comparator=leveldb.BytewiseComparator.u64ts", "",
                          GetParam()));
  for (const uint64_t time : {10, 15}) {
    const rocks::Slice timestamp(reinterpret_cast<const char*>(&time), 8);
    for (int i = 0; i < 1000; i += 2) {
      Require(db->Put({}, db->DefaultColumnFamily(), Key(i), timestamp, "v"));
    }
  }
  ExpectWrittenAtTimeTen(*db);
  EXPECT_LE(db.Stats().entries, 500U);
  EXPECT_GT(db.Stats().lookups_skipped, 2800U);
  db.Flush();
  EXPECT_GT(SstRejections([&] { ExpectWrittenAtTimeTen(*db); }), 1800U);
  db.Reopen();
  EXPECT_GT(SstRejections([&] { ExpectWrittenAtTimeTen(*db); }), 1800U);
}

}  // namespace
}  // namespace aleph::test

// The alert rule of docs/monitoring.md, on RocksDB's own counters.

#include <rocksdb/statistics.h>

#include <map>

#include "tests/plugin/support/database.h"

namespace aleph::test {
namespace {

constexpr int kAlertKeys = 4000;

// Looks for the absent keys between those of Fill(), and returns the files
// that filters ruled out for each lookup.
double RejectionsPerLookup(Database& db, const std::string& call) {
  rocks::Statistics& statistics = *db.options().statistics;
  Require(statistics.Reset());
  const std::unique_ptr<rocks::Iterator> cursor(db->NewIterator({}));
  for (int i = 1; i < kAlertKeys - 1; i += 2) {
    const std::string key = Key(i);
    if (call == "Get") {
      EXPECT_FALSE(Get(*db, key));
    } else if (call == "MultiGet") {
      const rocks::Slice slice(key);
      rocks::PinnableSlice value;
      rocks::Status status;
      db->MultiGet({}, db->DefaultColumnFamily(), 1, &slice, &value, &status);
    } else {
      cursor->Seek(key);
    }
  }
  std::map<std::string, uint64_t> counts;
  statistics.getTickerMap(&counts);
  const auto sum = [&](std::initializer_list<std::string> names) {
    double total = 0;
    for (const std::string& name : names) total += counts["rocksdb." + name];
    return total;
  };
  return sum({"bloom.filter.useful", "bloom.filter.prefix.useful",
              "last.level.seek.filtered", "non.last.level.seek.filtered"}) /
         sum({"number.keys.read", "number.multiget.keys.read",
              "number.db.seek"});
}

TEST(AlertRule, RejectionsStopWhenThePluginIsLost) {
  for (const std::string call : {"Get", "MultiGet", "Seek"}) {
    const auto options_with = [&](const char* policy) {
      rocks::Options options = OptionsFrom(
          call == "Seek" ? "prefix_extractor=capped:32" : "", "", policy);
      options.statistics = rocks::CreateDBStatistics();
      return options;
    };
    Database db(options_with("alephfilter:10:auto"));
    db.Fill(0, kAlertKeys);
    db.Flush();
    EXPECT_NEAR(RejectionsPerLookup(db, call), 1, 0.03) << call;
    for (const char* lost : {"nullptr", "bloomfilter:10"}) {
      db.Reopen(options_with(lost));
      EXPECT_EQ(RejectionsPerLookup(db, call), 0) << call << " " << lost;
    }
  }
}

}  // namespace
}  // namespace aleph::test

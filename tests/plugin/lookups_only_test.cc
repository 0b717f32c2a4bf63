// With prefixes=false, alephfilter filters only point lookups, so a scan
// returns the same keys as it would with no filter.

#include <rocksdb/slice_transform.h>

#include <functional>
#include <random>
#include <vector>

#include "tests/plugin/support/database.h"
#include "tests/plugin/support/observers.h"

namespace aleph::test {
namespace {

// Cuts a key to the length that a function gives; npos is outside the domain.
class CuttingExtractor : public rocks::SliceTransform {
 public:
  using Length = size_t (*)(std::string_view key);
  explicit CuttingExtractor(Length length) : length_(length) {}

  const char* Name() const override { return "CuttingExtractor"; }
  bool InDomain(const rocks::Slice& key) const override {
    return length_(key.ToStringView()) != std::string_view::npos;
  }
  rocks::Slice Transform(const rocks::Slice& key) const override {
    EXPECT_TRUE(InDomain(key));
    return {key.data(), length_(key.ToStringView())};
  }

 private:
  const Length length_;
};

struct ExtractorCase {
  const char* name;
  std::shared_ptr<const rocks::SliceTransform> extractor;
  // Whether Get() is filtered, which it is if the extractor's key prefixes can
  // be told from the whole keys that RowKey() gives.
  bool filters_get;
};

std::vector<ExtractorCase> ExtractorCases() {
  using Shared = std::shared_ptr<const rocks::SliceTransform>;
  using Text = std::string_view;
  const auto cutting = [](CuttingExtractor::Length length) {
    return std::make_shared<CuttingExtractor>(length);
  };
  return {
      {"Fixed", Shared(rocks::NewFixedPrefixTransform(8)), true},
      {"Capped", Shared(rocks::NewCappedPrefixTransform(8)), true},
      {"Noop", Shared(rocks::NewNoopTransform()), false},
      {"ThroughAColon", cutting([](Text key) {
         return key.find(':') == Text::npos ? Text::npos : key.find(':') + 1;
       }),
       true},
      {"BeforeAColon", cutting([](Text key) { return key.find(':'); }), false},
      {"LessASuffix", cutting([](Text key) {
         return key.size() >= 5 ? key.size() - 5 : Text::npos;
       }),
       false},
      {"LessASuffixIfLonger", cutting([](Text key) {
         return key.size() > 5 ? key.size() - 5 : key.size();
       }),
       false}};
}

std::string RowKey(int group, int row) {
  return Key(group) + ":" + Key(row).substr(4);
}

// Files whose ranges overlap, each with few of the even groups.
void WriteGroups(Database& db) {
  for (int file = 0; file < 4; ++file) {
    for (int group = 2 * file; group < 200; group += 8) {
      for (int row = 0; row < 20; row += 2) {
        Require(db->Put({}, RowKey(group, row), "v"));
      }
    }
    db.Flush();
    if (file == 1) db.Compact();
  }
}

// The results of seeded random scans that cross key prefixes freely.
std::vector<std::string> ScanAcrossPrefixes(Database& db) {
  std::mt19937 random(1);
  std::vector<std::string> seen;
  const std::unique_ptr<rocks::Iterator> it(db->NewIterator({}));
  for (int scan = 0; scan < 200; ++scan) {
    const std::string target = RowKey(random() % 200, random() % 20);
    const bool forward = scan % 2 == 0;
    forward ? it->Seek(target) : it->SeekForPrev(target);
    for (int i = 0; i < 30 && it->Valid(); ++i) {
      seen.push_back(it->key().ToString());
      forward ? it->Next() : it->Prev();
    }
    Require(it->status());
  }
  return seen;
}

using LookupsOnly = testing::TestWithParam<ExtractorCase>;
INSTANTIATE_TEST_SUITE_P(, LookupsOnly, testing::ValuesIn(ExtractorCases()),
                         [](const auto& named) { return named.param.name; });

TEST_P(LookupsOnly, ScansAsWithNoFilter) {
  const auto written = [](const std::string& table, const std::string& policy) {
    rocks::Options options = OptionsFrom("", table, policy);
    options.prefix_extractor = GetParam().extractor;
    auto db = std::make_unique<Database>(options);
    WriteGroups(*db);
    return db;
  };
  const auto expected = ScanAcrossPrefixes(*written("", "nullptr"));
  EXPECT_NE(ScanAcrossPrefixes(*written("", kQuotient)), expected);

  const std::pair<const char*, const char*> settings[] = {
      {"detect_filter_construct_corruption=true", ""},
      {"partition_filters=true;index_type=kTwoLevelIndexSearch;block_size=128;"
       "metadata_block_size=128;detect_filter_construct_corruption=true",
       "auto_rates=true"},
      {"", "write_as=bloomfilter:10"}};
  for (const auto& [table, more] : settings) {
    const auto db = written(
        table, std::string("{id=alephfilter;prefixes=false;") + more + "}");
    EXPECT_EQ(ScanAcrossPrefixes(*db), expected) << table << more;
    const uint64_t rejected = SstRejections([&] {
      for (int i = 0; i < 400; ++i) {
        const int row = i % 4;
        EXPECT_EQ(Get(**db, RowKey(i / 4 * 2, row)).has_value(), row % 2 == 0);
      }
    });
    EXPECT_EQ(rejected > 500, GetParam().filters_get) << rejected;
  }
}

TEST(LookupsOnlyPolicy, MatchesEverySingleProbeUntilItHasSeenTheExtractor) {
  const auto options = [] {
    return OptionsFrom("prefix_extractor=fixed:8", "",
                       "{id=alephfilter;prefixes=false}");
  };
  Database db(options());
  WriteGroups(db);
  db.Close();
  std::unique_ptr<rocks::DB> reader;
  Require(
      rocks::DB::OpenForReadOnly(options(), db.path(), Opened(reader).out()));
  const std::string absent = RowKey(101, 0);
  EXPECT_EQ(
      SstRejections([&] {
        std::unique_ptr<rocks::Iterator>(reader->NewIterator({}))->Seek(absent);
        Get(*reader, absent);
      }),
      0U);
  db.Reopen();
  EXPECT_GT(SstRejections([&] {
              const rocks::Slice key = absent;
              rocks::PinnableSlice value;
              rocks::Status status;
              db->MultiGet({}, db->DefaultColumnFamily(), 1, &key, &value,
                           &status);
              EXPECT_TRUE(status.IsNotFound());
            }),
            0U);
}

}  // namespace
}  // namespace aleph::test

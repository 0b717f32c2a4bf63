// Option strings, the C++ factories, and OPTIONS files.

#include <rocksdb/utilities/options_util.h>

#include <vector>

#include "tests/plugin/support/blocks.h"
#include "tests/plugin/support/observers.h"

namespace aleph::test {
namespace {

const rocks::FilterPolicy& PolicyOf(const rocks::ColumnFamilyOptions& options) {
  return *options.table_factory->GetOptions<rocks::BlockBasedTableOptions>()
              ->filter_policy;
}

// The id, then each option that is set, in a fixed order.
std::string Describe(const rocks::Customizable& object) {
  std::string text = object.GetId();
  for (const std::string name :
       {"bits_per_key", "rate", "budget_bits_per_key", "auto_rates", "layout",
        "compact_from_level", "max_rate", "write_as", "wrapped", "prefixes",
        "whole_keys"}) {
    std::string value;
    if (object.GetOption({}, name, &value).ok() && !value.empty()) {
      text.append(" ").append(name).append("=").append(value);
    }
  }
  return text;
}

std::string Describe(const rocks::ColumnFamilyOptions& options) {
  return Describe(PolicyOf(options)) + ", " +
         Describe(*options.memtable_factory);
}

TEST(Options, SpellingsOfOnePolicyBuildTheSameBytes) {
  Policy policy(kCompact);
  const std::string expected = policy.Build(3000);
  for (const char* text :
       {"id=alephfilter;layout=compact", "{id=alephfilter:10.0;layout=compact}",
        "{ id = AlephFilter ; layout = COMPACT ; bits_per_key = 1e1 ; }",
        "{id=alephfilter;compact_from_level=0}"}) {
    EXPECT_EQ(Policy(text).Build(3000), expected) << text;
  }
  FilterPolicyOptions options;
  options.layout = Layout::kCompact;
  policy.policy = NewFilterPolicy(options);
  EXPECT_EQ(policy.Build(3000), expected);
}

TEST(Options, ANewPolicyKeepsWhatItDoesNotMention) {
  const auto changed = [](const std::string& policy) {
    rocks::Options options;
    Require(rocks::GetOptionsFromString(
        {}, OptionsFrom("", "", kCompact),
        "block_based_table_factory={filter_policy=" + policy + "}", &options));
    return Describe(PolicyOf(options));
  };
  EXPECT_EQ(changed("{id=alephfilter;bits_per_key=16}"),
            "alephfilter bits_per_key=16 layout=compact");
  EXPECT_EQ(changed("{id=alephfilter;bits_per_key=;rate=0.1}"),
            "alephfilter rate=0.1 layout=compact");
  EXPECT_EQ(changed("alephfilter:16"), "alephfilter bits_per_key=16");
}

TEST(Options, UnknownNamesAreIgnoredOnRequest) {
  Require(RegisterPlugin());
  rocks::ConfigOptions config;
  config.ignore_unknown_options = true;
  std::shared_ptr<const rocks::FilterPolicy> policy;
  Require(rocks::FilterPolicy::CreateFromString(
      config, "{id=alephfilter;rate=0.1;later=1}", &policy));
  EXPECT_EQ(Describe(*policy), "alephfilter rate=0.1");
}

TEST(Options, SurviveTheOptionsFile) {
  FilterPolicyOptions tiny_rate;
  tiny_rate.rate = 1.25e-9;
  tiny_rate.compact_from_level = -1;
  FilterPolicyOptions budget;
  budget.budget_bits_per_key = 9.5;
  budget.write_as = "ribbonfilter:10:1";
  const std::pair<rocks::Options, const char*> cases[] = {
      {OptionsFrom("fail_if_options_file_error=true", "",
                   "AlephFilter:12:Auto"),
       "alephfilter bits_per_key=12 auto_rates=true, alephmemtable"},
      {OptionsWith(NewFilterPolicy(budget), NewMemTableFactory()),
       "alephfilter budget_bits_per_key=9.5 write_as=ribbonfilter:10:1, "
       "alephmemtable rate=0.01"},
      {OptionsFrom("fail_if_options_file_error=true", "", "alephfilter:9.55"),
       "alephfilter bits_per_key=9.55, alephmemtable"},
      {OptionsFrom("fail_if_options_file_error=true;memtable_factory={"
                   "id=alephmemtable;wrapped={id=skip_list;lookahead=2}}",
                   "", kCompact),
       "alephfilter bits_per_key=10 layout=compact, "
       "alephmemtable wrapped={id=skip_list;lookahead=2}"},
      {OptionsWith(NewFilterPolicy(tiny_rate),
                   NewMemTableFactory(
                       {2.5e-6, std::make_shared<rocks::SkipListFactory>(3)})),
       "alephfilter rate=1.25e-09 compact_from_level=-1, "
       "alephmemtable rate=2.5e-06 wrapped=SkipListFactory:3"},
  };
  for (const auto& [options, description] : cases) {
    Database db(options);
    rocks::DBOptions db_options;
    std::vector<rocks::ColumnFamilyDescriptor> families;
    Require(rocks::LoadLatestOptions({}, db.path(), &db_options, &families));
    EXPECT_EQ(Describe(families.at(0).options), description);
    db.Reopen({db_options, families[0].options});
  }
}

// Describes each family of a golden file, and opens a database with it.
std::vector<std::string> LoadGolden(const std::string& name) {
  Require(RegisterPlugin());
  rocks::ConfigOptions config;
  config.ignore_unsupported_options = false;
  rocks::DBOptions db_options;
  std::vector<rocks::ColumnFamilyDescriptor> families;
  Require(rocks::LoadOptionsFromFile(config, ALEPH_GOLDEN_DIR "/" + name,
                                     &db_options, &families));
  std::vector<std::string> found;
  for (const auto& family : families) {
    found.push_back(Describe(family.options));
    EXPECT_EQ(OpenError({db_options, family.options}), "");
  }
  return found;
}

TEST(Options, GoldenFileOfRelease12Loads) {
  const std::vector<std::string> expected = {
      "alephfilter bits_per_key=10 prefixes=false, alephmemtable "
      "prefixes=true",
      "alephfilter bits_per_key=10 auto_rates=true layout=ribbon "
      "max_rate=0.02, "
      "alephmemtable"};
  EXPECT_EQ(LoadGolden("OPTIONS-1.2"), expected);
}

TEST(Options, GoldenFileOfRelease11Loads) {
  const std::vector<std::string> expected = {
      "alephfilter bits_per_key=10 auto_rates=true, alephmemtable",
      "alephfilter budget_bits_per_key=9.5, alephmemtable prefixes=false",
      "alephfilter write_as=ribbonfilter:10:1, alephmemtable whole_keys=false"};
  EXPECT_EQ(LoadGolden("OPTIONS-1.1"), expected);
}

TEST(Options, GoldenFileLoads) {
  const std::vector<std::string> expected = {
      "alephfilter bits_per_key=10, alephmemtable",
      "alephfilter bits_per_key=9.5 layout=compact, alephmemtable rate=0.001",
      "alephfilter rate=1e-06 compact_from_level=2, "
      "alephmemtable wrapped={id=skip_list;lookahead=2}",
      "alephfilter, alephmemtable rate=0.01 wrapped=SkipListFactory:3"};
  EXPECT_EQ(LoadGolden("OPTIONS-1.0"), expected);
}

TEST(Options, ChangeWhileRunningAppliesToNewFiles) {
  if (!ALEPH_ROCKSDB_AT_LEAST(9, 8)) GTEST_SKIP() << "races inside RocksDB";
  Database db;
  int end = 0;
  const auto expect_next_file = [&](const std::string& summary) {
    db.Fill(end, end + 1000);
    end += 1000;
    db.Flush();
    const std::string log = db.Log();
    EXPECT_TRUE(Contains(log.substr(log.rfind("[alephfilter]")), summary));
    EXPECT_GT(ExpectFilled(*db, 0, end), end * 0.4);
  };
  const auto set_policy = [&](const std::string& policy) {
    return db->SetOptions(
        {{"block_based_table_factory", "{filter_policy=" + policy + "}"}});
  };
  expect_next_file("layout=quotient rate=0.00953");
  Require(set_policy(kCompact));
  expect_next_file("layout=compact rate=0.00953");
  Require(db->SetOptions({{"table_factory.filter_policy.rate", "0.002"}}));
  expect_next_file("layout=compact rate=0.002");
  EXPECT_TRUE(Contains(set_policy("alephfilter:x").ToString(), "=x"));
  expect_next_file("layout=quotient rate=0.00953");
  Require(set_policy("alephfilter:16"));
  expect_next_file("layout=quotient rate=0.000");
  EXPECT_FALSE(db->SetOptions({{"memtable_factory", "skip_list"}}).ok());
}

}  // namespace
}  // namespace aleph::test

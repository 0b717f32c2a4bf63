// Bad options are refused with a message that names them.

#include <rocksdb/convenience.h>

#include <cmath>

#include "tests/plugin/support/database.h"
#include "tests/plugin/support/observers.h"

namespace aleph::test {
namespace {

// Expects `text` to be refused with `cause`, both when RocksDB prepares options
// as it parses them and when it leaves them for DB::Open().
void ExpectRefused(const std::string& text, const std::string& cause) {
  for (const bool prepare : {true, false}) {
    rocks::ConfigOptions config;
    config.invoke_prepare_options = prepare;
    rocks::Options options;
    const rocks::Status parsed =
        rocks::GetOptionsFromString(config, OptionsFrom(), text, &options);
    EXPECT_TRUE(
        Contains(parsed.ok() ? OpenError(options) : parsed.ToString(), cause))
        << text;
  }
}

TEST(OptionErrors, ABadPolicyIsRefusedByName) {
  const std::pair<const char*, const char*> cases[] = {
      {"alephfilter:ten", "bits_per_key=ten"},
      {"alephfilter:10x", "bits_per_key=10x"},
      {"alephfilter:9,5", "bits_per_key=9,5"},
      {"alephfilter:10:compact", "bits_per_key=10:compact"},
      {"alephfilter:-1", "bits_per_key=-1"},
      {"alephfilter:nan", "bits_per_key=nan"},
      {"alephfilter:1e999", "bits_per_key=1e999"},
      {"alephfilter:", "\"alephfilter:\""},
      {"alephfilter10", "alephfilter10"},
      {"alephfiltre:10", "alephfiltre:10"},
      {"alephmemtable", "expected alephfilter"},
      {"{id=alephfilter;bits=10}", "unknown option bits"},
      {"{id=alephfilter;layout=small}", "layout=small"},
      {"{id=alephfilter;layout}", "layout"},
      {"{layout=compact;id=alephfilter;bits_per_key}", "bits_per_key"},
      {"{id=alephfilter;rate=0}", "rate=0 "},
      {"{id=alephfilter;rate=1}", "rate=1 "},
      {"{id=alephfilter;rate=1e-12}", "rate=1e-12"},
      {"{id=alephfilter;rate=1%}", "rate=1%"},
      {"{id=alephfilter;rate=0.01;bits_per_key=10}", "with bits_per_key"},
      {"{id=alephfilter;compact_from_level=1.5}", "compact_from_level=1.5"},
      {"{id=alephfilter;compact_from_level=-2}", "compact_from_level=-2"},
      {"{id=alephfilter;layout=ribbon;compact_from_level=1}",
       "compact_from_level=1 cannot be given with layout=ribbon"},
      {"alephfilter:x:auto", "bits_per_key=x "},
      {"alephfilter:10:automatic", "bits_per_key=10:automatic"},
      {"{id=alephfilter;auto_rates=yes}", "auto_rates=yes"},
      {"{id=alephfilter;budget_bits_per_key=1}", "budget_bits_per_key=1 "},
      {"{id=alephfilter;budget_bits_per_key=99}", "budget_bits_per_key=99"},
      {"{id=alephfilter;budget_bits_per_key=9;bits_per_key=10}",
       "budget_bits_per_key=9 cannot be given with bits_per_key"},
      {"{id=alephfilter;bits_per_key=;budget_bits_per_key=9;rate=0.1}",
       "budget_bits_per_key=9 cannot be given with rate"},
      {"{id=alephfilter:10:auto;budget_bits_per_key=9}",
       "budget_bits_per_key=9 cannot be given with auto_rates"},
      {"{id=alephfilter;write_as=bloom}", "write_as=bloom "},
      {"{id=alephfilter;write_as=bloomfilter:x}", "write_as=bloomfilter:x"},
      {"{id=alephfilter;write_as=alephfilter:10}", "write_as=alephfilter:10"},
      {"{id=alephfilter;write_as=ribbonfilter:1:99999999999999}", "write_as="},
  };
  for (const auto& [policy, cause] : cases) {
    ExpectRefused(
        std::string("block_based_table_factory={filter_policy=") + policy + "}",
        cause);
  }
}

TEST(OptionErrors, ABadMemTableIsRefusedByName) {
  const std::pair<const char*, const char*> cases[] = {
      {"alephmemtabel", "alephmemtabel"},
      {"alephmemtable:0.01", "alephmemtable:0.01"},
      {"{id=alephmemtable;rate=0.6}", "rate=0.6"},
      {"{id=alephmemtable;rate=1e-7}", "rate=1e-7"},
      {"{id=alephmemtable;size=3}", "unknown option size"},
      {"{id=alephmemtable;wrapped=skiplst}", "wrapped=skiplst"},
      {"{id=alephmemtable;wrapped=nullptr}", "wrapped=nullptr"},
      {"{id=alephmemtable;wrapped=vector:99999999999999999999}", "wrapped="},
      {"{id=alephmemtable;wrapped=alephmemtable}", "filtered twice"},
  };
  for (const auto& [factory, cause] : cases) {
    ExpectRefused(std::string("memtable_factory=") + factory, cause);
  }
}

TEST(OptionErrors, BadArgumentsInCppFailTheOpen) {
  EXPECT_TRUE(Contains(OpenError(OptionsWith(NewFilterPolicy(std::nan("")),
                                             NewMemTableFactory())),
                       "alephfilter: bits_per_key=nan"));
  FilterPolicyOptions both;
  both.auto_rates = true;
  both.budget_bits_per_key = 9;
  EXPECT_TRUE(Contains(
      OpenError(OptionsWith(NewFilterPolicy(both), NewMemTableFactory())),
      "budget_bits_per_key=9 cannot be given with auto_rates"));
  EXPECT_TRUE(Contains(OpenError(OptionsWith(NewFilterPolicy(10),
                                             NewMemTableFactory({2, nullptr}))),
                       "alephmemtable: rate=2"));
}

TEST(OptionErrors, ANewColumnFamilyWithBadOptionsSaysSoAndStillFilters) {
  Database db(OptionsFrom("fail_if_options_file_error=true"));
  rocks::ColumnFamilyHandle* created = nullptr;
  const rocks::Status status = db->CreateColumnFamily(
      OptionsWith(NewFilterPolicy(-3), NewMemTableFactory({2, nullptr})), "bad",
      &created);
  // RocksDB creates the family, and then fails to save its options.
  const std::unique_ptr<rocks::ColumnFamilyHandle> family(created);
  EXPECT_TRUE(Contains(status.ToString(), "bits_per_key=-3"));
  ASSERT_NE(created, nullptr);
  Require(db->Put({}, created, "key", "v"));
  EXPECT_EQ(Get(*db, "key", {}, created), "v");
  Require(db->Flush({}, created));
  EXPECT_EQ(Get(*db, "key", {}, created), "v");
  EXPECT_TRUE(Contains(db.Log(), "invalid options: alephfilter: bits_per_key"));
  EXPECT_TRUE(Contains(db.Log(), "=bad level=0 layout=quotient rate=0.00953"));
  EXPECT_TRUE(Contains(db.Log(), "filter bypassed: alephmemtable: rate=2"));
}

}  // namespace
}  // namespace aleph::test

// --from_db --check, and the faults that the advice leads with.

#include <absl/strings/str_replace.h>

#include <atomic>
#include <thread>

#include "tests/db_bench_ext/from_db_fixture.h"

namespace aleph::bench {
namespace {

using ::testing::AllOf;
using ::testing::StartsWith;

constexpr const char* kExpectAuto = "--expected_policy=alephfilter:10:auto";

class CheckTest : public FromDbTest {
 protected:
  static std::string Aleph() {
    return "listeners=alephlistener;" +
           Table("filter_policy=alephfilter:10:auto");
  }

  // Expects this exit status, and returns the output.
  std::string Check(int status, const std::string& flags = "") {
    const Completed run = Launch("--from_db=db --check " + flags);
    EXPECT_EQ(run.status, status) << flags << '\n' << run.out << run.err;
    return run.out;
  }
};

TEST_F(CheckTest, PassesWorkingFiltersOfEveryKindAndChangesNothing) {
  Open(Aleph());
  EXPECT_THAT(Check(0, kExpectAuto), StartsWith("OK"));
  for (const std::string table :
       {"filter_policy=bloomfilter:10", "filter_policy=ribbonfilter:1:-1",
        "filter_policy=bloomfilter:10;format_version=4",
        "filter_policy={id=alephfilter;layout=ribbon;auto_rates=true}",
        "filter_policy={id=alephfilter;rate=0.9}",
        ("filter_policy=alephfilter:10;partition_filters=true;"
         "index_type=kTwoLevelIndexSearch")}) {
    Open(Table(table));
    for (const int keys : {1, 50, 5000}) WriteTable(keys);
  }
  // These files have no key for a filter.
  ASSERT_OK(db_->DeleteRange({}, db_->DefaultColumnFamily(), "a", "b"));
  ASSERT_OK(db_->Flush({}));
  WriteTable(
      100, AddFamily("no keys", OptionsOf(Table("filter_policy=alephfilter;"
                                                "whole_key_filtering=false"))));
  Close();
  const auto before = Snapshot("db");
  EXPECT_EQ(Check(0, kExpectAuto),
            "OK: SST files with a working filter: 18. Files that need none: "
            "2.\n");
  Check(0);
  EXPECT_EQ(Snapshot("db"), before);
}

// RocksDB saves "nullptr" for a policy that it cannot find.
TEST_F(CheckTest, FailsForALostPluginAndTheAdviceLeadsWithIt) {
  for (const std::string policy : {"nullptr", "bloomfilter:10"}) {
    SCOPED_TRACE(policy);
    OpenAfresh(Aleph());
    WriteTable();
    Check(0);
    Open(Table("filter_policy=" + policy));
    const auto fault =
        AllOf(StartsWith("FAULT: default ("), HasSubstr("cannot read"),
              HasSubstr("Load the aleph plugin"));
    EXPECT_THAT(Check(3), fault);
    EXPECT_THAT(Words(), AllOf(fault, Not(HasSubstr("Keep today's"))));
    EXPECT_EQ(AdviceFor()["today"]["wasted_reads"].asDouble(), 1000);
    EXPECT_EQ(AdviceFor()["auto"]["filter_policy"], "alephfilter:10:auto");
    EXPECT_EQ(AdviceFor()["faults"].size(), 1);
    Open(Aleph());
    Check(0, kExpectAuto);
  }
}

TEST_F(CheckTest, StaysRedAsCompactionsWriteFilesWithNoFilter) {
  Open(Aleph());
  WriteTable();
  Open("");
  Compact();
  EXPECT_THAT(
      Check(3, kExpectAuto),
      AllOf(HasSubstr("is nullptr, but alephfilter:10:auto is expected"),
            HasSubstr("there is no filter")));
  EXPECT_THAT(Check(1), HasSubstr("--expected_policy"));
  Check(0, "--expected_policy=nullptr");
  Open(Aleph());
  EXPECT_THAT(Check(3), HasSubstr("there is no filter"));
  Compact();
  Check(0, kExpectAuto);
}

TEST_F(CheckTest, NeedsNoPluginForTheRibbonLayoutUnlessItIsExpected) {
  Open(Table("filter_policy={id=alephfilter;layout=ribbon;auto_rates=true}"));
  WriteTable();
  Open(Bloom());
  Check(0, "--expected_policy=bloomfilter:10");
  EXPECT_THAT(Check(3, kExpectAuto), HasSubstr("Load the aleph plugin"));
}

TEST_F(CheckTest, SaysWhetherADatabaseIsDrained) {
  Open(Aleph());
  WriteTable();
  Open(Table("filter_policy={id=alephfilter;write_as=bloomfilter:10}"));
  Check(0);
  EXPECT_THAT(Check(3, "--expected_policy=bloomfilter:10"),
              HasSubstr("the expected policy, bloomfilter:10, cannot read"));
  Compact();
  Check(0, "--expected_policy=bloomfilter:10");
}

TEST_F(CheckTest, ExcusesOnlyTheFilesThatOptimizeFiltersForHitsSkips) {
  const std::string hits = "optimize_filters_for_hits=true;";
  Open(hits);
  WriteTable();
  Compact();
  Open(hits + Aleph());
  WriteTable();
  Check(0, kExpectAuto);
  Compact();
  Check(0, kExpectAuto);
  Open(hits);
  WriteTable();
  Open(hits + Aleph());
  Check(3, kExpectAuto);
}

TEST_F(CheckTest, FailsForAFilterThatIsDamagedOrMatchesEverything) {
  for (const bool damaged : {true, false}) {
    OpenAfresh(Table(damaged ? "filter_policy=alephfilter"
                             : "filter_policy=bloomfilter:10;"
                               "checksum=kNoChecksum"));
    WriteTable();
    rocksdb::TablePropertiesCollection tables;
    ASSERT_OK(db_->GetPropertiesOfAllTables(&tables));
    Close();
    const auto& [path, table] = *tables.begin();
    std::string bytes = ReadFile(path);
    // The filter follows the data. A Bloom filter with no probes matches all.
    bytes.replace(table->data_size + table->filter_size - 5, 5, 5, '\0');
    WriteFile(path, bytes);

    const auto fault = HasSubstr(damaged ? "is damaged" : "matches every key");
    EXPECT_THAT(Check(3), fault);
    EXPECT_THAT(Words(), AllOf(StartsWith("FAULT"), fault));
    EXPECT_EQ(AdviceFor()["today"]["wasted_reads"].asDouble(), 1000);
    EXPECT_EQ(AdviceFor()["auto"]["filter_policy"], "alephfilter:10:auto");
  }
}

TEST_F(CheckTest, TakesAPolicyForEachFamilyAndNamesEveryFaultyOne) {
  Open(Aleph());
  WriteTable(100);
  for (const char* name : {"a", "b", "c", "d", "e"}) {
    WriteTable(100, AddFamily(name, OptionsOf("")));
  }
  WriteTable(100, AddFamily("old", OptionsOf(Bloom())));
  const std::string flags = std::string(kExpectAuto) + " --family_policies=";
  EXPECT_THAT(Check(3, flags + "old=bloomfilter:10"),
              StartsWith("FAULT: a, b, c, d, e: "));
  const std::string others =
      "a=nullptr;b=nullptr;c=nullptr;d=nullptr;e=nullptr;old=bloomfilter:10";
  Check(0, flags + others + ";default={id=alephfilter;auto_rates=true}");
  EXPECT_THAT(Check(1, flags + others + ";typo=nullptr"),
              HasSubstr("typo: in --family_policies, but not"));
}

TEST_F(CheckTest, ExitsWithOneWhenItCannotTell) {
  EXPECT_THAT(Check(1), HasSubstr("not a RocksDB database"));
  Open(Aleph());
  WriteTable();
  WriteTable();
  Close();
  const std::string options = FilesNamed("OPTIONS").back();
  const std::string saved = ReadFile(options);
  WriteFile(options, absl::StrReplaceAll(saved, {{"alephfilter", "app.Own"}}));
  EXPECT_THAT(Check(1), HasSubstr("not one that this tool knows"));
  for (const std::string& path : FilesNamed("OPTIONS")) {
    std::filesystem::remove(path);
  }
  EXPECT_THAT(Check(1, kExpectAuto), HasSubstr("not in an OPTIONS file"));
  WriteFile(options, saved);
  std::filesystem::resize_file(FilesNamed(".sst")[0], 1000);
  EXPECT_THAT(Check(1), HasSubstr(".sst): not checked"));

  EXPECT_THAT(Refusal("--check"), HasSubstr("--from_db=DIR"));
  EXPECT_THAT(Refusal("--from_db=db --check --expected_policy=bloom"),
              HasSubstr("\"bloom\" is not a filter policy"));
  EXPECT_THAT(Refusal("--from_db=db --check --family_policies=users"),
              HasSubstr("NAME=POLICY"));
  EXPECT_THAT(Refusal("--from_db=db --check --details"),
              HasSubstr("no effect"));
  EXPECT_THAT(Refusal("--from_db=db --prometheus=out.prom"),
              HasSubstr("no effect"));
}

TEST_F(CheckTest, WritesItsFiguresForPrometheus) {
  Open(Aleph());
  WriteTable();
  Compact();
  Open(Bloom());
  WriteTable(5120);
  WriteTable(10, AddFamily("a\"b\\\n", OptionsOf(Bloom())));
  Check(3, "--prometheus=out.prom");
  const std::string text = ReadFile(PathOf("out.prom"));
  for (
      const char* line : {
          R"(aleph_check_status{db="db"} 3)",
          R"(# TYPE aleph_sst_files gauge)",
          R"(aleph_sst_files{db="db",family="default",level="0",state="working"} 1)",
          R"(aleph_sst_files{db="db",family="default",level="0",state="wrong_policy"} 0)",
          R"(aleph_filter_keys{db="db",family="default",level="0"} 5120)",
          R"(aleph_filter_bytes{db="db",family="default",level="0"} 6405)",
          R"(aleph_filter_keys{db="db",family="a\"b\\\\\\x0a",level="0"} 10)",
      }) {
    EXPECT_THAT(text, HasSubstr('\n' + std::string(line) + '\n'));
  }
  EXPECT_THAT(text,
              AllOf(testing::ContainsRegex("\"wrong_policy\". 1\n"),
                    testing::ContainsRegex("_ratio[^\n]*\"[1-6]\". 1\n"),
                    testing::ContainsRegex("_ratio[^\n]*\"0\". 0.0[01]")));

  Close();
  std::filesystem::remove_all(PathOf("db"));
  Check(1, "--prometheus=out.prom");
  EXPECT_THAT(ReadFile(PathOf("out.prom")),
              HasSubstr("aleph_check_status{db=\"db\"} 1\n"));
}

TEST_F(CheckTest, PassesWhileTheManifestRollsOverAndFilesGo) {
  Open(Aleph() + "max_manifest_file_size=1");
  WriteTable(100);
  std::atomic<bool> done = false;
  std::thread writer([&] {
    for (int i = 0; !done; ++i) {
      WriteTable(100);
      if (i % 3 == 0) Compact();
      ASSERT_OK(db_->SetOptions({{"max_write_buffer_number", "3"}}));
    }
  });
  for (int i = 0; i < 40; ++i) Check(0, kExpectAuto);
  done = true;
  writer.join();
}

// The race above is seldom lost, so this loses it on purpose.
TEST_F(CheckTest, ReadsTheNewManifestIfTheOldOneHasGone) {
  WriteFile(PathOf("3"), "newest");
  int asked = 0;
  EXPECT_EQ(
      ReadNewestFile([&] { return PathOf(std::to_string(++asked)); }).second,
      "newest");
  EXPECT_THROW(ReadNewestFile([&] { return PathOf("1"); }), std::runtime_error);
}

}  // namespace
}  // namespace aleph::bench

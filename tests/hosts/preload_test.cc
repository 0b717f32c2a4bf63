// libaleph_preload.so and ALEPH_OPTIONS, in hosts that know nothing of aleph.

#include <algorithm>
#include <set>

#include "tests/hosts/hosts.h"

namespace aleph::test {
namespace {

constexpr char kDbBench[] = ALEPH_TOOLS_DIR "/db_bench";
constexpr char kLdb[] = ALEPH_TOOLS_DIR "/ldb";
constexpr char kSstDump[] = ALEPH_TOOLS_DIR "/sst_dump";

// The calls through which every_open.cc opens or creates an ordinary column
// family.
std::vector<std::string> OrdinaryWays() {
  std::vector<std::string> ways = {
      "open",      "create",         "create-names", "create-list",
      "import",    "open-list",      "read-only",    "read-only-list",
      "secondary", "secondary-list", "transactions", "optimistic",
      "ttl",       "repair",         "unfiltered"};
  if (ALEPH_ROCKSDB_AT_LEAST(9, 3)) ways.emplace_back("follower");
  return ways;
}

// The lines of the latest OPTIONS file in `db` that `other`'s lacks.
std::vector<std::string> ChangedOptions(const std::string& db,
                                        const std::string& other) {
  const auto lines = [](const std::string& folder) {
    const auto all = LinesWith(LatestOptions(folder), "=");
    return std::set<std::string>(all.begin(), all.end());
  };
  const std::set<std::string> own = lines(db);
  const std::set<std::string> others = lines(other);
  std::vector<std::string> changed;
  std::set_difference(own.begin(), own.end(), others.begin(), others.end(),
                      std::back_inserter(changed));
  return changed;
}

const auto kOnlyAlephsOptions =
    ElementsAre(HasSubstr("filter_policy={id=alephfilter;"),
                testing::ContainsRegex("listeners=.*alephlistener"),
                testing::ContainsRegex("memtable_factory=.*alephmemtable"));

class Preload : public HostTest {
 protected:
  std::string EveryOpen(const std::string& options) {
    return RunProgram({kPreload, "ALEPH_OPTIONS=" + options,
                       Program("every_open"), Folder()});
  }
};

TEST_F(Preload, ReachesEveryFamilyAndLeavesTheRest) {
  const std::string with = Folder();
  const std::string without = Folder();
  const std::string output =
      RunProgram({kPreload, kBothParts, Program("every_open"), with});
  for (const std::string& way : OrdinaryWays()) {
    const bool empty = way == "create-names" || way == "create-list";
    EXPECT_THAT(LineOf(output, way),
                HasSubstr(std::string("policy=alephfilter "
                                      "memtable=alephmemtable rest=kept ") +
                          (empty ? "file=-" : "file=alephfilter key=found")));
    EXPECT_THAT(LineOf(output, way), HasSubstr("listeners=[alephlistener]"));
  }
  EXPECT_EQ(LineOf(output, "writer"), "writer: file=alephfilter");
  EXPECT_EQ(LinesWith(output, "is in effect").size(), 1U);

  RunProgram({Program("every_open"), without});
  EXPECT_THAT(ChangedOptions(with + "/db", without + "/db"),
              kOnlyAlephsOptions);
}

TEST_F(Preload, SparesTheFamiliesThatAFilterWouldHarm) {
  // The second form changes a table factory in place, and two families share
  // it.
  for (const char* options :
       {"block_based_table_factory={filter_policy=alephfilter:10}",
        "block_based_table_factory.filter_policy=alephfilter:10"}) {
    const std::string output = EveryOpen(options);
    EXPECT_THAT(LineOf(output, "unfiltered"), HasSubstr("file=alephfilter"));
    EXPECT_THAT(LineOf(output, "folding"),
                AllOf(HasSubstr("policy= "), HasSubstr("file= key=found")));
    EXPECT_THAT(LineOf(output, "plain"),
                AllOf(HasSubstr("policy=PlainTable"), HasSubstr("key=found")));
    EXPECT_THAT(
        Messages(output),
        ElementsAre(HasSubstr("is in effect"),
                    AllOf(HasSubstr("own SST filter under IgnoringCase"),
                          HasSubstr("other than BlockBasedTable"))));
  }
}

TEST_F(Preload, TakesTheDatabasesOptionsToo) {
  const std::string output =
      EveryOpen(" max_open_files = 99;\r\n memtable_factory=alephmemtable;\n");
  for (const char* way : {"open", "open-list", "read-only", "transactions"}) {
    EXPECT_THAT(LineOf(output, way),
                AllOf(HasSubstr("policy=bloomfilter memtable=alephmemtable"),
                      HasSubstr("open_files=99")));
  }
}

TEST_F(Preload, DoesNothingWithoutOptions) {
  const std::string plain = RunProgram({Program("every_open"), Folder()});
  EXPECT_THAT(plain, HasSubstr("open: policy=bloomfilter"));
  EXPECT_EQ(RunProgram({kPreload, Program("every_open"), Folder()}), plain);
  EXPECT_EQ(EveryOpen(""), plain);
}

TEST_F(Preload, KeepsTheHostsTableOptionsHoweverTheFactoryIsNamed) {
  for (const char* options :
       {"table_factory={id=BlockBasedTable;filter_policy=alephfilter:10}",
        "table_factory={filter_policy={id=alephfilter;layout=compact}}"}) {
    EXPECT_THAT(LineOf(EveryOpen(options), "open"),
                HasSubstr("rest=kept file=alephfilter"))
        << options;
  }
}

TEST_F(Preload, ReachesTheWriterOfEitherCompiler) {
  for (const char* host : {"writer_g++", "writer_clang++"}) {
    if (!std::filesystem::exists(Program(host))) GTEST_SKIP() << "no " << host;
    const std::string file = Folder() + "/file.sst";
    RunProgram({kPreload, kBothParts, Program(host), file});
    EXPECT_THAT(ReadFile(file), HasSubstr("alephfilter")) << host;
  }
}

TEST_F(Preload, GivesAFamilyItsOwnStringOrNone) {
  constexpr char kRibbon[] =
      "block_based_table_factory={filter_policy=ribbonfilter:9}";
  for (const std::string& strings :
       {std::string("default={};a={") + kRibbon + "};c=;unborn={}",
        std::string(" %61 = { ") + kRibbon +
            "; } ;\r\nc={ };default=;unborn=;\n"}) {
    const std::string output = RunProgram(
        {kPreload, kBothParts + std::string(";max_open_files=99"),
         "ALEPH_FAMILY_OPTIONS=" + strings, Program("every_open"), Folder()});
    for (const char* way :
         {"open", "read-only", "transactions", "create-list"}) {
      EXPECT_THAT(
          LineOf(output, way),
          AllOf(HasSubstr("policy=bloomfilter memtable=SkipListFactory"),
                HasSubstr("open_files=99")));
    }
    for (const char* way : {"create", "open-list", "secondary-list"}) {
      EXPECT_THAT(LineOf(output, way),
                  HasSubstr("policy=ribbonfilter memtable=SkipListFactory "
                            "rest=kept file=ribbonfilter"));
    }
    EXPECT_THAT(LineOf(output, "create-names"),
                HasSubstr("policy=alephfilter memtable=alephmemtable"));
    EXPECT_EQ(LineOf(output, "writer-for-a"),
              "writer-for-a: file=ribbonfilter");
    EXPECT_EQ(LineOf(output, "writer"), "writer: file=alephfilter");
    EXPECT_EQ(LinesWith(output, "the family 'a' has its own string").size(),
              1U);
    EXPECT_EQ(LinesWith(output, "no family 'unborn' is in this open").size(),
              1U);
  }
}

TEST_F(Preload, NeedsOnlyTheFamiliesVariable) {
  const std::string output = RunProgram(
      {kPreload, "ALEPH_FAMILY_OPTIONS=a={memtable_factory=alephmemtable}",
       Program("every_open"), Folder()});
  EXPECT_THAT(LineOf(output, "open"), HasSubstr("memtable=SkipListFactory"));
  EXPECT_THAT(LineOf(output, "create"), HasSubstr("memtable=alephmemtable"));
  EXPECT_THAT(LineOf(output, "open"), HasSubstr("listeners=[alephlistener]"));
  EXPECT_THAT(output, HasSubstr("ALEPH_FAMILY_OPTIONS is in effect"));
}

TEST_F(Preload, ABadStringOfAnyFamilyFailsTheFirstOpen) {
  const std::pair<std::string, std::string> cases[] = {
      {"a={memtable_factory=alef}", "for the family 'a': "},
      {"a={max_open_files=5}", "max_open_files"},
      {"a=alephfilter:10", "for the family 'a': "},
      {"a={", "braces"},
      {"a", "'=' expected"}};
  for (const auto& [strings, cause] : cases) {
    const std::string output =
        RunProgram({kPreload, "ALEPH_FAMILY_OPTIONS=" + strings,
                    Program("every_open"), Folder()});
    EXPECT_THAT(LineOf(output, "open"),
                AllOf(HasSubstr("ALEPH_FAMILY_OPTIONS='" + strings + "': "),
                      HasSubstr(cause)));
  }
}

TEST_F(Preload, NamesADatabaseOptionWithABadValue) {
  EXPECT_THAT(LineOf(EveryOpen("max_open_files=many"), "open"),
              HasSubstr("Error parsing max_open_files"));
}

TEST_F(Preload, ABadStringFailsEveryOpenAndIsNamed) {
  for (const std::string options :
       {"block_based_table_factory={filter_policy=alephfilter:x}",
        "block_based_table_factory={filter_policy=alefilter:10}",
        "block_based_table_factory={filter_policy={id=alephfilter;size=1}}",
        "block_based_table_factory={filter_policy=alephfilter:10",
        "memtable_factory={id=alephmemtable;rate=7}", "memtable_factory=alef",
        "listeners=alephlistner", "filter_policy=alephfilter:10",
        "alephfilter:10"}) {
    const std::string folder = Folder();
    const std::string output = RunProgram(
        {kPreload, "ALEPH_OPTIONS=" + options, Program("every_open"), folder});
    for (const char* way :
         {"open", "open-list", "read-only", "read-only-list", "secondary",
          "secondary-list", "transactions", "optimistic", "ttl"}) {
      EXPECT_THAT(
          LineOf(output, way),
          HasSubstr(": Invalid argument: ALEPH_OPTIONS='" + options + "': "));
    }
    EXPECT_EQ(Messages(output).size(), 1U) << output;
    EXPECT_EQ(LineOf(output, "writer"), "writer: file=bloomfilter");
    EXPECT_FALSE(std::filesystem::exists(folder + "/db"));
  }
}

class StockTools : public HostTest {
 protected:
  void SetUp() override {
    HostTest::SetUp();
    if (!std::filesystem::exists(kDbBench)) GTEST_SKIP() << "no " << kDbBench;
  }

  static void ExpectOnlyAlephFiles(const std::string& db) {
    const std::string output = RunProgram(
        {kSstDump, "--file=" + db, "--command=none", "--show_properties"});
    EXPECT_THAT(LinesWith(output, "filter policy name"),
                AllOf(Not(IsEmpty()), testing::Each(HasSubstr("alephfilter"))));
  }
};

TEST_F(StockTools, DbBenchFindsTheSameKeys) {
  const auto run = [](const char* preload, const std::string& db) {
    return RunProgram({preload, kBothParts, kDbBench, "--db=" + db,
                       "--bloom_bits=10", "--num=10000", "--seed=7",
                       "--num_column_families=2", "--statistics",
                       "--benchmarks=fillrandom,readrandom,flush,readrandom"});
  };
  const auto found = [](const std::string& output) {
    std::vector<std::string> counts = LinesWith(output, " found)");
    for (std::string& line : counts) line.erase(0, line.rfind('('));
    return counts;
  };
  const std::string with = Folder();
  const std::string without = Folder();
  const std::string output = run(kPreload, with);
  EXPECT_THAT(found(output),
              AllOf(testing::SizeIs(2), found(run("LD_PRELOAD=", without))));
  EXPECT_THAT(output, testing::ContainsRegex("filter.useful COUNT : [1-9]"));
  EXPECT_THAT(Messages(output), ElementsAre(HasSubstr("is in effect")));
  ExpectOnlyAlephFiles(with);
  EXPECT_THAT(ChangedOptions(with, without), kOnlyAlephsOptions);
}

TEST_F(StockTools, FilesOfTheRibbonLayoutStayFilteredWithoutThePreload) {
  const std::string db = Folder();
  const auto rejected = [&](const char* preload, const char* existing,
                            const std::string& first) {
    const std::string output = RunProgram(
        {preload,
         ("ALEPH_OPTIONS=block_based_table_factory={filter_policy={"
          "id=alephfilter;auto_rates=true;layout=ribbon}}"),
         kDbBench, "--db=" + db, existing, "--bloom_bits=10", "--num=10000",
         "--seed=7", "--statistics", "--benchmarks=" + first + "readmissing"});
    return LinesWith(output, "bloom.filter.useful COUNT").at(0);
  };
  rejected(kPreload, "--use_existing_db=0", "fillseq,flush,");
  ExpectOnlyAlephFiles(db);
  EXPECT_THAT(rejected("LD_PRELOAD=", "--use_existing_db=1", ""),
              AllOf(testing::ContainsRegex(": 9[89][0-9][0-9]$"),
                    rejected(kPreload, "--use_existing_db=1", "")));
}

TEST_F(StockTools, LdbGivesTheSameAnswers) {
  const auto session = [](const char* preload, const std::string& db) {
    std::string answers;
    for (std::vector<std::string> words :
         {std::vector<std::string>{"batchput", "a", "1", "b", "2",
                                   "--create_if_missing"},
          {"put", "c", "3"},
          {"delete", "a"},
          {"compact"},
          {"get", "b"},
          {"scan"}}) {
      words.insert(words.begin(), {preload, kBothParts, kLdb, "--db=" + db});
      for (const std::string& line : LinesWith(RunProgram(words), "")) {
        if (Messages(line).empty()) answers += line + "\n";
      }
    }
    return answers;
  };
  const std::string with = Folder();
  EXPECT_THAT(session(kPreload, with), AllOf(HasSubstr("b : 2\nc : 3\n"),
                                             session("LD_PRELOAD=", Folder())));
  ExpectOnlyAlephFiles(with);
}

// ldb reads the OPTIONS file, so its own policy is the one from the previous
// run.
TEST_F(StockTools, APolicyInheritsNothingFromTheLastOne) {
  const std::string db = Folder();
  const auto saved_after = [&](const std::string& table) {
    RunProgram({kPreload, "ALEPH_OPTIONS=block_based_table_factory=" + table,
                kLdb, "--db=" + db, "--create_if_missing", "put", "a", "1"});
    return LinesWith(LatestOptions(db), "filter_policy=").at(0);
  };
  const std::string budget =
      "{filter_policy={id=alephfilter;budget_bits_per_key=10}}";
  const std::string alone = saved_after(budget);
  EXPECT_THAT(alone, HasSubstr("budget_bits_per_key=10"));
  for (const std::string before :
       {"alephfilter:12:auto", "{id=alephfilter;write_as=bloomfilter:10}"}) {
    EXPECT_THAT(saved_after("{filter_policy=" + before + "}"),
                Not(HasSubstr("budget")));
    EXPECT_EQ(saved_after(budget), alone);
  }
}

}  // namespace
}  // namespace aleph::test

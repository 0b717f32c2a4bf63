// Checks the advice of --from_db against what RocksDB then really does.

#include "benchmarks/tree/tree.h"
#include "db_bench_ext/advice/survey.h"
#include "db_bench_ext/advice/tree_costs.h"
#include "tests/db_bench_ext/from_db_fixture.h"

namespace aleph::bench {
namespace {

using AdviceTest = FromDbTest;

constexpr const char* kPartitioned =
    ";partition_filters=true;index_type=kTwoLevelIndexSearch";

TEST_F(AdviceTest, AnswersOnOneScreenAndInEveryFormat) {
  Open(Bloom());
  WriteTable();
  for (const char* name : {"users", "orders", "events"}) {
    WriteTable(5000, AddFamily(name, OptionsOf(Bloom())));
  }
  WriteTable(5000, AddFamily("a:b#c",
                             OptionsOf(Table("filter_policy=bloomfilter:14"))));
  const Completed run =
      Launch("--from_db=db --json=out.json --csv=out.csv --report=out.html");
  EXPECT_EQ(run.err, "");
  const Strings lines = absl::StrSplit(run.out, '\n');
  EXPECT_LE(lines.size(), 25) << run.out;
  for (const std::string& line : lines) EXPECT_LE(line.size(), 80) << line;
  EXPECT_THAT(run.out, testing::ContainsRegex(
                           "default +bloom +10.0 +25 kB +(9|10)[.0-9]* "
                           "+(29|30)% +17.[0-9] kB +3[01]% +1[.0-9]*\n"));
  EXPECT_THAT(run.out, Not(HasSubstr("*")));
  EXPECT_THAT(Words(), HasSubstr("loses to auto where filters overflow"));

  const std::string page = ReadFile(PathOf("out.html"));
  for (const char* policy :
       {"alephfilter:10:auto", "alephfilter:14:auto", "budget_bits_per_key",
        "listeners=alephlistener", "ribbonfilter:N:-1"}) {
    EXPECT_THAT(run.out, HasSubstr(policy));
    EXPECT_LT(page.find(policy), page.find("<svg")) << policy;
  }
  EXPECT_EQ(AdviceFor()["budget"]["filter_policy"],
            "{id=alephfilter;budget_bits_per_key=10}");
  EXPECT_EQ(AdviceFor()["auto"]["estimate"], true);
  EXPECT_EQ(AdviceFor()["auto"]["listeners"], "alephlistener");
  EXPECT_THAT(
      ReadFile(PathOf("out.csv")),
      HasSubstr(R"csv("advice","users","auto (estimate)","filter total")csv"));
  EXPECT_THAT(Words("--details"), HasSubstr("users, level 0: 1 file"));
}

TEST_F(AdviceTest, FoldsSmallFamiliesButCountsThem) {
  Open(Bloom());
  for (int i = 0; i < 10; ++i) {
    WriteTable(2048, AddFamily(fmt::format("f{}", i), OptionsOf(Bloom())));
  }
  EXPECT_THAT(Words(), testing::AllOf(HasSubstr("4 others 10.0 10.3 kB"),
                                      HasSubstr("total 10.0 25.6 kB")));
  EXPECT_EQ(AdviceFor("f9")["keys"], 2048);
}

TEST_F(AdviceTest, ComparesEachFamilyAtItsOwnRate) {
  Open(Table("filter_policy=ribbonfilter:16:-1"));
  WriteTable();
  WriteTable(
      kFileKeys,
      AddFamily("coarse", OptionsOf(Table("filter_policy=bloomfilter:6"))));
  WriteTable(
      kFileKeys,
      AddFamily(
          "legacy",
          OptionsOf(Table("filter_policy=bloomfilter:16;format_version=4"))));
  const Json::Value section = Succeed("--from_db=db --filters=bloom,ribbon");
  EXPECT_EQ(Median(section, "ribbon", "filter total", "default"),
            Median(section, "today", "filter total", "default"));
  for (const char* family : {"coarse", "legacy"}) {
    EXPECT_EQ(Median(section, "bloom", "filter total", family),
              Median(section, "today", "filter total", family));
    const double rate = Median(section, "bloom", "false positives", family);
    EXPECT_NEAR(Median(section, "today", "false positives", family), rate,
                0.25 * rate);
  }
  EXPECT_EQ(AdviceFor()["auto"]["filter_policy"], "alephfilter:16:auto");
  EXPECT_EQ(AdviceFor()["auto"]["worthwhile"], false);
  EXPECT_EQ(AdviceFor("coarse")["auto"]["filter_policy"], "alephfilter:6:auto");
  EXPECT_NEAR(Median(Succeed("--from_db=db --filters=bloom --bits_per_key=8"),
                     "bloom", "filter size"),
              8, 0.1);
}

TEST_F(AdviceTest, BelievesTheFilesOverTheOptions) {
  Open(Table("filter_policy=bloomfilter:6"));
  WriteTable();
  Open(Table("filter_policy=bloomfilter:20"));
  ExpectTheSameBloom(0.02);
}

TEST_F(AdviceTest, PredictsPartitionsThatTheIndexCuts) {
  for (const size_t value_bytes : {4096, 1000, 5}) {
    SCOPED_TRACE(value_bytes);
    value_.assign(value_bytes, 'v');
    OpenAfresh(
        Table(std::string("filter_policy=bloomfilter:10") + kPartitioned));
    WriteTable(8000);
    Compact();
    ExpectTheSameBloom(0.05);
    const double built = Median(Succeed("--from_db=db --filters=aleph-compact"),
                                "aleph-compact", "filter total");
    const Json::Value advice = AdviceFor()["auto"];

    Open(Table(std::string("filter_policy={id=alephfilter;layout=compact}") +
               kPartitioned));
    Compact();
    EXPECT_NEAR(built / FilterBytes(), 1, 0.05);
    Open(Table("filter_policy=" + advice["filter_policy"].asString() +
               kPartitioned));
    Compact();
    EXPECT_NEAR(advice["bytes"].asDouble() / FilterBytes(), 1, 0.05);
    const Json::Value ribbon = AdviceFor()["ribbon"];
    Open(Table("filter_policy=" + ribbon["filter_policy"].asString() +
               kPartitioned));
    Compact();
    EXPECT_NEAR(ribbon["bytes"].asDouble() / FilterBytes(), 1, 0.05);
  }
}

TEST_F(AdviceTest, CountsOnlyTheFilesThatALookupAsks) {
  Open(Bloom());
  for (int i = 0; i < 4; ++i) WriteTable(5000, nullptr, 5000 * i);
  Words();
  EXPECT_NEAR(AdviceFor()["today"]["wasted_reads"].asDouble(), 9.5, 1);
  // The first of these files spans a quarter of the keys, and the second all.
  WriteTable(500, nullptr, 2500, 10);
  WriteTable(500, nullptr, 0, 40);
  Words();
  EXPECT_NEAR(AdviceFor()["today"]["wasted_reads"].asDouble(), 2.25 * 9.5, 2);
}

TEST_F(AdviceTest, WarnsWhileCompactionsAreBehind) {
  Open(Bloom() + "level0_file_num_compaction_trigger=2");
  WriteTable(2000);
  Compact();
  WriteTable(2000);
  EXPECT_THAT(Words("--sample=0"), Not(HasSubstr("behind")));
  WriteTable(2000);
  WriteTable(2000);
  EXPECT_THAT(Words("--sample=0"), HasSubstr("compactions are behind"));
}

TEST_F(AdviceTest, LeavesRatesByLevelAsTheyAre) {
  for (const std::string policy :
       {"alephfilter:10:auto", "{id=alephfilter;auto_rates=1}"}) {
    SCOPED_TRACE(policy);
    OpenAfresh(Table("filter_policy=" + policy));
    WriteTable();
    EXPECT_THAT(Words("--sample=0"),
                testing::AllOf(HasSubstr("Keep today's filters"),
                               HasSubstr("rates by level are in use already")));
    EXPECT_EQ(AdviceFor()["today"]["filter"], "aleph-compact");
  }
}

TEST_F(AdviceTest, KnowsThatWriteAsOverridesRatesByLevel) {
  Open(
      Table("filter_policy={id=alephfilter;bits_per_key=6;auto_rates=true;"
            "write_as=bloomfilter:16}"));
  WriteTable();
  EXPECT_THAT(Words(), Not(HasSubstr("in use already")));
  EXPECT_THAT(ReadJson()["sections"][0]["notes"].toStyledString(),
              HasSubstr("16 for default"));
  EXPECT_EQ(AdviceFor()["auto"]["filter_policy"], "alephfilter:16:auto");
  EXPECT_EQ(AdviceFor()["auto"]["worthwhile"], true);
}

TEST_F(AdviceTest, KeepsFilesWithNoFilterOutOfTheSaving) {
  Open("");
  WriteTable();
  EXPECT_THAT(Words(),
              testing::AllOf(HasSubstr("default: has no filter"),
                             HasSubstr("add listeners=alephlistener")));
  EXPECT_EQ(AdviceFor()["today"]["wasted_reads"].asDouble(), 1000);
  Open(Bloom());
  WriteTable(5000);
  EXPECT_THAT(Words(), HasSubstr("counts only in today's wasted reads"));
  EXPECT_EQ(AdviceFor()["keys"], 5000);
  EXPECT_NEAR(AdviceFor()["today"]["wasted_reads"].asDouble(), 1004, 2);
}

TEST_F(AdviceTest, SaysThatTheAdvisedPolicyIsSetWhateverTheFilesHave) {
  for (const std::string& before : {std::string(), Bloom()}) {
    for (const auto& [kind, policy] :
         {std::pair("auto", "alephfilter:12:auto"),
          std::pair("budget", "{id=alephfilter;budget_bits_per_key=12}")}) {
      OpenAfresh(before);
      WriteTable();
      Open(Table(std::string("filter_policy=") + policy));
      EXPECT_THAT(Words(), testing::AllOf(HasSubstr("already"),
                                          Not(HasSubstr("set filter_policy"))));
      if (!AdviceFor().isMember(kind)) continue;
      EXPECT_EQ(AdviceFor()[kind]["in_use"], true);
      EXPECT_EQ(AdviceFor()[kind]["filter_policy"], policy);
    }
  }
}

TEST_F(AdviceTest, RecommendsAFilterUnderOptimizeFiltersForHits) {
  Open("optimize_filters_for_hits=true");
  WriteTable();
  EXPECT_THAT(Words(), testing::AllOf(HasSubstr("has no filter"),
                                      HasSubstr("alephfilter:10:auto")));
  Compact();
  EXPECT_THAT(Words(), HasSubstr("hold only with that option off"));
}

TEST_F(AdviceTest, SaysWhenTheOptionsPutNothingInAFilter) {
  for (const std::string policy : {"nullptr", "bloomfilter:10"}) {
    OpenAfresh(Table("whole_key_filtering=false;filter_policy=" + policy));
    WriteTable();
    for (const char* flags : {"", "--sample=0", "--details"}) {
      EXPECT_THAT(Words(flags),
                  testing::AllOf(testing::StartsWith("20k keys"),
                                 HasSubstr("put nothing in a filter"),
                                 HasSubstr("No filter policy can help")));
      EXPECT_EQ(AdviceFor()["auto"]["wasted_reads"].asDouble(), 1000);
    }
  }
}

TEST_F(AdviceTest, NeverAdvisesAFilterThatWouldChangeScans) {
  for (const std::string policy :
       {"nullptr", "{id=alephfilter;prefixes=false}", "bloomfilter:10"}) {
    SCOPED_TRACE(policy);
    const bool at_risk = policy != "bloomfilter:10";
    OpenAfresh("prefix_extractor=fixed:6;" + Table("filter_policy=" + policy));
    WriteTable();
    EXPECT_EQ(absl::StrContains(Words(), "misses rows"), at_risk);
    EXPECT_EQ(AdviceFor()["ribbon"]["worthwhile"], !at_risk);
    EXPECT_EQ(NamedPolicy(AdviceFor()["auto"]["filter_policy"].asString())
                  .filters_seeks,
              !at_risk);
  }
}

TEST_F(AdviceTest, AdvisesTheSettingOfTinyFiltersAndNotTheirRoundedRate) {
  Open(Bloom());
  WriteTable(20);
  Words();
  EXPECT_EQ(AdviceFor()["auto"]["filter_policy"], "alephfilter:10:auto");
}

TEST_F(AdviceTest, MarksTheWastedReadsOfAMomentWithLevel0Empty) {
  Open(Bloom());
  WriteTable();
  EXPECT_THAT(Words(), Not(HasSubstr("~")));
  Compact();
  EXPECT_THAT(Words(), testing::ContainsRegex("kB ~[0-9].*~ One moment's"));
  EXPECT_EQ(AdviceFor()["today"]["one_moment"], true);
}

TEST_F(AdviceTest, ShowsEveryFamilysNameDistinctly) {
  Open(Bloom());
  for (const std::string& name : Strings{"\1", "\2", {'\0'}, "\\x01", "\xff"}) {
    WriteTable(100, AddFamily(name, OptionsOf(Bloom())));
  }
  const std::string words = Words();
  for (const char* name : {R"( \x01 bloom)", R"( \x02 bloom)", R"( \x00 bloom)",
                           R"( \\x01 bloom)", R"( \xff bloom)"}) {
    EXPECT_THAT(words, HasSubstr(name));
  }
}

TEST_F(AdviceTest, TakesMemoryInProportionToHugeKeys) {
  constexpr uint64_t kKeyBytes = 1 << 20;
  constexpr int kKeys = 9;
  const auto peak = [&](uint64_t key_bytes, int keys_per_file) {
    OpenAfresh(Bloom());
    for (int i = 1; i <= kKeys; ++i) {
      EXPECT_TRUE(
          db_->Put({}, std::string(key_bytes, 'k') + KeyOf(i), "").ok());
      if (i % keys_per_file == 0) db_->Flush({}).PermitUncheckedError();
    }
    Close();
    const Completed run = Launch("--from_db=db");
    EXPECT_EQ(run.status, 0) << run.err;
    return run.peak_resident_bytes;
  };
  const uint64_t small = peak(1, 1);
  for (const int keys_per_file : {1, kKeys}) {
    EXPECT_LT(peak(kKeyBytes, keys_per_file), small + 12 * kKeys * kKeyBytes);
  }
}

TEST_F(AdviceTest, ReadsOnlyOneOfSimilarFiltersPastItsAllowance) {
  for (const std::string policy : {"bloomfilter:10", "alephfilter:16"}) {
    Open(Table("filter_policy=" + policy));
    for (int i = 0; i < 3; ++i) WriteTable(5000);
  }
  const Survey brief = SurveyDatabase(PathOf("db"), {}, 0);
  const Survey whole = SurveyDatabase(PathOf("db"), {}, UINT64_MAX);
  for (size_t i = 0; i < 6; ++i) {
    const SurveyedFile& file = brief.families[0].files.at(i);
    EXPECT_EQ(file.filter_read, i % 3 == 0);
    EXPECT_EQ(file.FilterName(), i < 3 ? "bloom" : "aleph");
    EXPECT_NEAR(file.rate / whole.families[0].files.at(i).rate, 1, 0.07);
  }
  EXPECT_THAT(
      brief.caveats.Sentences(),
      testing::ElementsAre(HasSubstr("and 3 more): the filter was not read")));
  EXPECT_THAT(whole.caveats.Sentences(), testing::IsEmpty());
}

// Adds `count` files of 100,000 keys, evenly spaced over the key space. Each
// covers `cover` of the distance to the next.
void AddLevel(int level, int count, double cover,
              std::vector<SurveyedFile>& files) {
  const auto key = [&](double at) {
    return fmt::format("{:012.0f}", at / count * 999e9);
  };
  for (int i = 0; i < count; ++i) {
    SurveyedFile& file = files.emplace_back();
    file.family = std::make_shared<Family>(
        Family{"default", "leveldb.BytewiseComparator"});
    file.level = level;
    file.first_key = key(i);
    file.last_key = key(i + cover);
    file.keys = 100'000;
  }
}

// Only the larger tree's files are estimated in groups.
TEST(TreeCostsTest, GivesALargeTreeTheEstimateOfASmallOneOfItsShape) {
  for (const auto& goal :
       {internal::RateGoal::OfBloom(10), internal::RateGoal::OfBudget(10)}) {
    std::vector<Cost> costs;
    for (const int scale : {1, 100}) {
      std::vector<SurveyedFile> files;
      AddLevel(5, 12 * scale, 0.5, files);
      AddLevel(6, 108 * scale, 0.999, files);
      const TreeCosts tree(files, {});
      EXPECT_NEAR(tree.FiltersAsked(), 1.55, 0.01);
      costs.push_back(tree.Estimate(goal));
    }
    EXPECT_NEAR(costs[1].bytes / costs[0].bytes, 100, 1);
    EXPECT_NEAR(costs[1].wasted_reads / costs[0].wasted_reads, 1, 0.03);
  }
}

// A KeyMap keeps only a sample of so many sorted runs.
TEST(TreeCostsTest, CountsEveryFileOfABulkLoad) {
  constexpr int kFiles = 500;
  for (const bool in_order : {true, false}) {
    std::vector<SurveyedFile> files;
    while (files.size() < kFiles) {
      AddLevel(0, in_order ? kFiles : 1, 0.999, files);
    }
    const TreeCosts tree(files, {});
    EXPECT_NEAR(tree.FiltersAsked(), in_order ? 1 : kFiles, 0.01);
    const Cost budget = tree.Estimate(internal::RateGoal::OfBudget(10));
    EXPECT_NEAR(8 * budget.bytes / (kFiles * 100'000), 10, 0.3);
  }
}

// A tree syncs its files at each of hundreds of flushes and compactions, which
// costs nothing in a folder that is in memory.
class TreeAdviceTest : public FromDbTest {
 protected:
  TreeAdviceTest() {
    std::filesystem::create_directory(TreeFolder("db"));
    std::filesystem::create_directory_symlink(TreeFolder("db"), PathOf("db"));
  }

  std::string TreeFolder(const std::string& name) const {
    return in_memory_.Path() / name;
  }

 private:
  const ScratchFolder in_memory_{"/dev/shm"};
};

// Takes the advice for a Bloom tree, and then repeats the same writes with the
// advised policy.
TEST_F(TreeAdviceTest, ComesTrueInARealTree) {
  const auto fill = [&](const std::string& folder, const std::string& policy) {
    tree::Recipe recipe;
    recipe.policy = tree::PolicyNamed(policy);
    recipe.keys_per_flush = 1000;
    recipe.lookups = 500;
    auto filled = std::make_unique<tree::Tree>(TreeFolder(folder), recipe);
    const tree::Counts counts = filled->Fill(122'000);
    return std::pair(std::move(filled), counts);
  };
  const auto [today, bloom] = fill("db", "bloomfilter:10");
  Words("--sample=0");
  const Json::Value advice = AdviceFor();
  const tree::Counts now = today->Count(100'000);
  EXPECT_EQ(advice["today"]["bytes"].asDouble(), now.Total().filter_bytes);
  EXPECT_NEAR(
      advice["today"]["wasted_reads"].asDouble() / (1000 * now.AbsentWaste()),
      1, 0.1);

  const tree::Counts automatic =
      fill("auto", advice["auto"]["filter_policy"].asString()).second;
  const double bits =
      8 * advice["auto"]["bytes"].asDouble() / advice["keys"].asDouble();
  EXPECT_NEAR(automatic.BitsPerKey() / bits, 1, 0.12);
  EXPECT_LT(automatic.AbsentWaste(), 1.15 * bloom.AbsentWaste());

  const tree::Counts budget =
      fill("budget", advice["budget"]["filter_policy"].asString()).second;
  EXPECT_NEAR(
      8 * advice["budget"]["bytes"].asDouble() / advice["keys"].asDouble(),
      budget.BitsPerKey(), 0.3);
}

// A universal tree's shape changes the most from one moment to the next.
TEST_F(TreeAdviceTest, HoldsAtAnyMomentOfAUniversalTree) {
  tree::Recipe recipe;
  recipe.shape = tree::Shape::kUniversal;
  recipe.keys_per_flush = 1000;
  recipe.lookups = 0;
  recipe.policy = tree::PolicyNamed("alephfilter:10:auto");
  const double real =
      tree::Tree(TreeFolder("auto"), recipe).Fill(120'000).BitsPerKey();
  recipe.policy = tree::PolicyNamed("bloomfilter:10");
  tree::Tree today(TreeFolder("db"), recipe);
  today.Fill(60'000);
  for (int moment = 0; moment < 8; ++moment) {
    today.Fill(7000);
    Words("--sample=0");
    const Json::Value advice = AdviceFor();
    EXPECT_NEAR(
        8 * advice["auto"]["bytes"].asDouble() / advice["keys"].asDouble(),
        real, 0.12 * real)
        << moment;
  }
}

}  // namespace
}  // namespace aleph::bench

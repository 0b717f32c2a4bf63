// The shared library in other programs: linked, preloaded, opened, and absent.

#include <filesystem>
#include <vector>

#include "tests/plugin/support/model.h"
#include "tests/plugin/support/observers.h"
#include "tests/plugin/support/remote_compactions.h"
#include "tests/plugin/support/run_program.h"

namespace aleph::test {
namespace {

constexpr char kPreloadPlugin[] = "LD_PRELOAD=" ALEPH_SHARED_LIBRARY;
constexpr char kPreloadOtherRelease[] = "LD_PRELOAD=" ALEPH_OTHER_RELEASE;

// A closed database of 1000 keys in a file and 100 in the write-ahead log.
class Processes : public testing::Test {
 protected:
  void SetUp() override {
    if (ALEPH_SANITIZED) GTEST_SKIP() << "a sanitizer must be loaded first";
    db.Fill(0, 2000);
    db.Flush();
    db.Fill(2000, 2200);
    db.Close();
  }

  Database db{
      OptionsFrom("memtable_factory={id=alephmemtable;rate=0.002};"
                  "listeners=alephlistener",
                  "", "{id=alephfilter;rate=0.003;layout=compact}")};
};

TEST_F(Processes, TheLibraryRegistersItselfHoweverItIsLoaded) {
  for (const std::string& output :
       {RunProgram({ALEPH_LINKED_HOST, "read", db.path(), "2200"}),
        RunProgram({kPreloadPlugin, ALEPH_HOST, "read", db.path(), "2200"}),
        RunProgram(
            {ALEPH_HOST, "read", db.path(), "2200", ALEPH_SHARED_LIBRARY})}) {
    for (const char* part :
         {"policy {id=alephfilter;", "rate=0.003;", "layout=compact;",
          "memtable {id=alephmemtable;rate=0.002;}",
          "listeners [alephlistener]", "found 1100 filtered"}) {
      EXPECT_TRUE(Contains(output, part));
    }
  }
}

TEST_F(Processes, WithoutTheLibraryEveryKeyIsReadable) {
  const std::string output =
      RunProgram({ALEPH_HOST, "read", db.path(), "2200"});
  EXPECT_TRUE(Contains(output, "policy none"));
  EXPECT_TRUE(Contains(output, "SkipListFactory"));
  EXPECT_TRUE(Contains(output, "listeners []"));
  EXPECT_TRUE(Contains(output, "found 1100 unfiltered"));
}

TEST_F(Processes, AnotherReleaseOfRocksDbIsRefused) {
  const std::string message =
      "aleph was built for RocksDB " + rocks::GetRocksVersionAsString() +
      ", but this program runs 6.29.5; rebuild aleph with";
  const std::string output = RunProgram(
      {kPreloadOtherRelease, ALEPH_LINKED_HOST, "read", db.path(), "2200"});
  EXPECT_TRUE(Contains(output, "is not in use: " + message));
  EXPECT_TRUE(Contains(output, "found 1100 unfiltered"));
  EXPECT_TRUE(Contains(
      RunProgram({kPreloadOtherRelease, ALEPH_C_EXAMPLE, db.path()}, 1),
      "Invalid argument: " + message));
}

TEST_F(Processes, TheCExampleFiltersAndReportsErrors) {
  const std::string path = db.path() + "-c";
  EXPECT_TRUE(Contains(RunProgram({ALEPH_C_EXAMPLE, path, kCompact}),
                       "found 500, spared 4"));
  EXPECT_TRUE(Contains(ReadFile(path + "/LOG"), "level=0 layout=compact"));
  EXPECT_TRUE(Contains(ReadFile(path + "/LOG"), "[alephmemtable]"));
  EXPECT_TRUE(Contains(RunProgram({ALEPH_LINKED_HOST, "read", path, "0"}),
                       "listeners [alephlistener]"));

  const auto error = [&](const char* policy, const char* memtable) {
    return RunProgram({ALEPH_C_EXAMPLE, path, policy, memtable}, 1);
  };
  EXPECT_TRUE(Contains(error("alephfilter:x", "alephmemtable"), "key=x"));
  EXPECT_TRUE(Contains(error("alefilter:10", "alephmemtable"), "alefilter"));
  EXPECT_TRUE(Contains(error(kQuotient, "{id=alephmemtable;r=1}"), "option r"));
  EXPECT_TRUE(Contains(error(kQuotient, ""), "names no"));
}

TEST_F(Processes, StockToolsWorkWithAndWithoutThePreload) {
  const std::string ldb = ALEPH_TOOLS_DIR "/ldb";
  const std::string sst_dump = ALEPH_TOOLS_DIR "/sst_dump";
  if (!std::filesystem::exists(ldb)) GTEST_SKIP() << "there is no " << ldb;
  for (const bool preload : {true, false}) {
    const auto tool = [&](const std::string& program,
                          std::vector<std::string> words) {
      words.insert(words.begin(),
                   {preload ? kPreloadPlugin : "LD_PRELOAD=", program});
      if (program == ldb) {
        words.insert(words.end(), {"--db=" + db.path(), "--try_load_options"});
      } else {
        words.push_back("--file=" + db.path());
      }
      return RunProgram(words);
    };
    EXPECT_TRUE(Contains(tool(ldb, {"get", Key(10)}), Key(10)));
    EXPECT_TRUE(Contains(tool(ldb, {"scan"}), Key(2198)));
    EXPECT_TRUE(Contains(tool(ldb, {"checkconsistency"}), "OK"));
    EXPECT_TRUE(Contains(tool(sst_dump, {"--command=scan"}), Key(1998)));
    EXPECT_TRUE(Contains(
        tool(sst_dump, {"--command=verify", "--verify_checksum"}), "is ok"));
    EXPECT_TRUE(Contains(tool(sst_dump, {"--show_properties"}),
                         "filter policy name: alephfilter"));

    // ldb saves a new OPTIONS file when it writes, so aleph's options survive
    // only if ldb has the plugin.
    tool(ldb, {"put", Key(0), Key(0)});
    tool(ldb, {"compact"});
    EXPECT_TRUE(
        Contains(RunProgram({ALEPH_LINKED_HOST, "read", db.path(), "2200"}),
                 preload ? "found 1100 filtered" : "policy none"));
  }
}

TEST_F(Processes, AnotherProcessBuildsTheFiltersOfACompaction) {
  const std::string path = db.path() + "-primary";
  rocks::Options options =
      OptionsFrom("", "", "{id=alephfilter;compact_from_level=1}");
  options.compaction_service =
      std::make_shared<RemoteCompactions>([&](const std::string& job) {
        const std::string file = path + "-job";
        Require(rocks::WriteStringToFile(rocks::Env::Default(), job, file));
        RunProgram({kPreloadPlugin, ALEPH_HOST, "compact", path,
                    path + "-output", file});
        return ReadFile(file);
      });
  Database primary(options, path);
  Model model;
  for (int file = 0; file < 2; ++file) {
    model.Write(*primary, 500);
    primary.Flush();
  }
  Require(primary->CompactRange({}, nullptr, nullptr));
  EXPECT_GT(model.Check(*primary), 1800U);
  EXPECT_EQ(primary.PolicyNames(), std::set<std::string>{"alephfilter"});
  EXPECT_FALSE(Contains(primary.Log(), "layout=compact rate="));
  EXPECT_TRUE(Contains(ReadFile(path + "-output/LOG"), "layout=compact rate="));
}

}  // namespace
}  // namespace aleph::test

// The preload changes what its strings name, and no other setting or answer of
// the host's.

#include <algorithm>

#include "tests/hosts/hosts.h"

namespace aleph::test {
namespace {

constexpr char kAlephTables[] =
    "block_based_table_factory={filter_policy=alephfilter:10};";

class OwnSettings : public HostTest {
 protected:
  // Runs one part of own_settings.cc, in the new folder `last_folder`.
  std::string Run(const char* part, const std::string& options) {
    last_folder = Folder();
    return RunProgram({kPreload, "ALEPH_OPTIONS=" + options,
                       Program("own_settings"), part, last_folder});
  }

  // The options that RocksDB's LOG lists, without addresses and folders, which
  // differ between runs.
  std::vector<std::string> LoggedOptions() const {
    std::vector<std::string> options;
    for (const auto& line :
         LinesWith(ReadFile(last_folder + "/LOG"), "Options.")) {
      if (line.find("0x") != std::string::npos) continue;
      options.push_back(line.substr(line.find("Options.")));
    }
    return options;
  }

  std::string last_folder;
};

TEST_F(OwnSettings, TheHostsMemTableIsWrapped) {
  EXPECT_THAT(Run("memtables", ""), HasSubstr("hash: hashed\nsaved: hashed\n"));
  for (const char* options : {"memtable_factory=alephmemtable",
                              "memtable={id=alephmemtable;rate=0.001}"}) {
    EXPECT_THAT(Run("memtables", options),
                AllOf(HasSubstr("hash: hashed, filtered\n"
                                "saved: hashed, filtered\n"
                                "own: searched, filtered\n"),
                      testing::ContainsRegex("own made [1-9]"),
                      HasSubstr("own-saved: searched, filtered\n")));
  }
}

TEST_F(OwnSettings, AMemTableThatTheStringNamesReplacesIt) {
  EXPECT_THAT(
      Run("memtables", "memtable_factory={id=alephmemtable;wrapped=skip_list}"),
      AllOf(HasSubstr("hash: searched, filtered\n"), HasSubstr("own made 0")));
  EXPECT_THAT(Run("memtables", "memtable_factory=skip_list"),
              HasSubstr("hash: searched\n"));
}

TEST_F(OwnSettings, ADatabaseOptionLeavesTheOthers) {
  EXPECT_THAT(Run("database", ""), HasSubstr("remote jobs 1, file=\n"));
  std::vector<std::string> expected = LoggedOptions();
  ASSERT_THAT(expected, testing::Contains("Options.max_open_files: -1"));
  *std::find(expected.begin(), expected.end(), "Options.max_open_files: -1") =
      "Options.max_open_files: 500";
  EXPECT_THAT(Run("database", "max_open_files=500"),
              HasSubstr("remote jobs 1, file=\n"));
  EXPECT_EQ(LoggedOptions(), expected);

  // RocksDB's own option parser drops this option even when a string names it.
  for (const std::string value : {"0", "1"}) {
    Run("database", "write_dbid_to_manifest=" + value);
    EXPECT_THAT(LoggedOptions(),
                testing::Contains("Options.write_dbid_to_manifest: " + value));
  }
}

TEST_F(OwnSettings, OpenAndCompactBuildsFilters) {
  EXPECT_THAT(Run("database", kAlephTables),
              HasSubstr("remote jobs 1, file=alephfilter\n"));
}

TEST_F(OwnSettings, ListsAreAddedToOnce) {
  EXPECT_THAT(Run("lists", ""), HasSubstr("own: heard 1 and 0, triggers 7\n"));
  EXPECT_THAT(
      Run("lists",
          "listeners=named;table_properties_collectors={{id="
          "CompactOnDeletionCollector;window_size=128;deletion_trigger=9}}"),
      // Old releases do not load collectors from an OPTIONS file.
      testing::ContainsRegex("own: heard 1 and 1, triggers 7 9\n"
                             "saved: heard 1 and 2, triggers (7 )?9\n"));
  EXPECT_THAT(Run("lists", "listeners=nmaed"),
              AllOf(HasSubstr("own: heard 1 and 0"),
                    HasSubstr("listeners=nmaed names no listener")));
}

TEST_F(OwnSettings, AlephsListenerJoinsTheHostsOnce) {
  EXPECT_EQ(Run("listeners", ""),
            "own: [- Audit] heard 1, depth 3\n"
            "saved: [Audit] heard 1, depth 3\n");
  for (const char* options :
       {kAlephTables, "max_open_files=500", "listeners=alephlistener",
        "listeners=alephlistener:AlephListener"}) {
    EXPECT_THAT(
        Run("listeners", options),
        AllOf(HasSubstr("own: [- Audit alephlistener] heard 1, depth 3\n"
                        "saved: [Audit alephlistener] heard 1, depth 3\n"),
              Not(HasSubstr("names no listener"))))
        << options;
  }
}

// In these runs the host has not registered its own listener, Audit.
TEST_F(OwnSettings, TheSavedListenersLoadWithAndWithoutThePlugin) {
  const auto reopened = [&](std::vector<std::string> words) {
    Run("listeners", kAlephTables);
    EXPECT_THAT(LatestOptions(last_folder),
                testing::ContainsRegex("listeners=.*Audit.*:alephlistener"));
    words.insert(words.end(), {Program("own_settings"), "saved", last_folder});
    return LineOf(RunProgram(words), "saved");
  };
  EXPECT_EQ(reopened({}), "saved: [] heard 0");
  EXPECT_EQ(reopened({kPreloadRegistering}), "saved: [alephlistener] heard 0");
  EXPECT_EQ(reopened({kPreload, kBothParts}), "saved: [alephlistener] heard 0");
}

constexpr const char* kUnfilteredWays[] = {"set-later", "open",    "saved",
                                           "read-only", "created", "bloom-0"};

TEST_F(OwnSettings, AFamilyWithNoFilterGainsOneForLookupsOnly) {
  const std::string plain = Run("scans", "");
  const std::string output = Run("scans", kAlephTables);
  for (const std::string way : kUnfilteredWays) {
    EXPECT_EQ(LineOf(plain, way), way + ": 5000 rows");
    EXPECT_EQ(LineOf(output, way), way + ": 5000 rows, filtered");
  }
  // This host has asked for prefix filtering itself.
  EXPECT_EQ(LineOf(plain, "bloom-10"), "bloom-10: 1000 rows, filtered");
  EXPECT_EQ(LineOf(output, "bloom-10"), LineOf(plain, "bloom-10"));
  EXPECT_THAT(LinesWith(output, "filter only point lookups"),
              ElementsAre(HasSubstr("prefixes=true")));
}

TEST_F(OwnSettings, PrefixFilteringCanBeAskedFor) {
  for (const std::string policy :
       {"{id=alephfilter;prefixes=true}", "bloomfilter:10"}) {
    const std::string output = Run(
        "scans", "block_based_table_factory={filter_policy=" + policy + "}");
    for (const std::string way : kUnfilteredWays) {
      EXPECT_EQ(LineOf(output, way), way + ": 1000 rows, filtered");
    }
    EXPECT_THAT(output, HasSubstr("now filter prefix seeks, as asked"));
    if (ALEPH_ROCKSDB_AT_LEAST(11, 2) && policy.front() == '{') {
      EXPECT_EQ(LineOf(output, "converting"),
                "converting: 5000 rows, filtered");
      EXPECT_THAT(output, HasSubstr("ignore prefixes=true"));
    }
  }
}

TEST_F(OwnSettings, MemTableSeeksAreFilteredOnlyIfAskedAndSafe) {
  EXPECT_THAT(Run("seeks", "memtable_factory=alephmemtable"),
              HasSubstr("plain: skipped 0"));
  const std::string asked =
      Run("seeks", "memtable_factory={id=alephmemtable;prefixes=true}");
  EXPECT_THAT(asked, HasSubstr("plain: skipped 1"));
  if (ALEPH_ROCKSDB_AT_LEAST(11, 2)) {
    EXPECT_THAT(asked, HasSubstr("converting: skipped 0"));
  }
}

}  // namespace
}  // namespace aleph::test

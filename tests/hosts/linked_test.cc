// Programs that are linked with aleph: through the shared library, the archive
// or, as with releases 1.0 and 1.1, the loader.

#include <rocksdb/version.h>

#include <set>

#include "tests/hosts/hosts.h"

namespace aleph::test {
namespace {

constexpr char kSharedLibrary[] = ALEPH_LIBRARY_DIR "/libaleph_plugin.so";

// What cpp_host.cc prints when aleph is running.
const auto kAlephsObjects = AllOf(
    HasSubstr("register: OK\npolicies {id=alephfilter;"),
    HasSubstr("memtables alephmemtable alephmemtable\n"),
    HasSubstr("listeners [alephlistener]"), HasSubstr("open: OK"),
    HasSubstr("get: OK"), testing::ContainsRegex("scan finds 1, checks [1-9]"),
    HasSubstr("filter=scan"),
    testing::ContainsRegex("entries (49..|5000), fence whole"),
    HasSubstr("filter=aleph-"), Not(HasSubstr(kNotInUse)));

std::string Claim(int major, int minor, int patch) {
  return "CLAIMED_RELEASE=" + std::to_string(major) + "." +
         std::to_string(minor) + "." + std::to_string(patch);
}

std::set<std::string> Exports(const std::string& library) {
  const auto lines = LinesWith(
      RunProgram({"nm", "-D", "--defined-only", "--just-symbols", library}),
      "");
  return {lines.begin(), lines.end()};
}

using Linked = HostTest;

TEST_F(Linked, TheSharedLibraryIsAnOrdinaryOne) {
  EXPECT_THAT(RunProgram({"readelf", "--dynamic", kSharedLibrary}),
              HasSubstr("Shared library: [librocksdb.so"));
  // The dynamic linker reports each library that it starts.
  EXPECT_THAT(
      RunProgram({"LD_DEBUG=files", Program("c_linked"), Folder()}),
      AllOf(HasSubstr("found 500 filtered"), HasSubstr("libaleph_plugin.so"),
            Not(HasSubstr("librocksdb_aleph")), Not(HasSubstr("backend"))));

  // It has all of the loader's API, and replaces no function of RocksDB's.
  std::set<std::string> api;
  for (const std::string& symbol : Exports(kRegistering)) {
    if (symbol.find("aleph") <= 4 && symbol != "aleph_loader") {
      api.insert(symbol);
    }
  }
  EXPECT_EQ(api.count("aleph_register"), 1U);
  EXPECT_EQ(Exports(kSharedLibrary), api);
}

TEST_F(Linked, TheLoadersExportAllThatThoseOfRelease11Did) {
  // The preload's functions have the signatures of one release of RocksDB.
  if (ROCKSDB_MAJOR != 7) GTEST_SKIP() << "the lists are for RocksDB 7.8";
  for (const std::string loader :
       {"/librocksdb_aleph.so", "/libaleph_preload.so"}) {
    const auto released =
        LinesWith(ReadFile(ALEPH_GOLDEN_DIR + loader + "-1.1.exports"), "");
    ASSERT_THAT(released, Not(IsEmpty()));
    EXPECT_THAT(Exports(ALEPH_LIBRARY_DIR + loader),
                testing::IsSupersetOf(released));
  }
}

TEST_F(Linked, TheSharedLibrariesDoNotCarryTheStandaloneFilter) {
  for (const char* library :
       {kSharedLibrary, ALEPH_LIBRARY_DIR "/libaleph_backend.so"}) {
    const std::string symbols = RunProgram({"nm", "--demangle", library});
    EXPECT_THAT(LinesWith(symbols, "BlockBuilder::"), Not(IsEmpty()));
    EXPECT_THAT(LinesWith(symbols, "aleph::Filter::"), IsEmpty());
  }
}

// RocksDB's release builds have no RTTI, and the program may have it.
TEST_F(Linked, TheInlineFunctionsNeedNoTypeinfoFromRocksDb) {
  const std::string symbols =
      RunProgram({"nm", "--demangle", Program("cpp_shared")});
  EXPECT_THAT(LinesWith(symbols, "aleph::NewListener()"), Not(IsEmpty()));
  EXPECT_THAT(LinesWith(symbols, "U typeinfo for rocksdb::"), IsEmpty());
}

TEST_F(Linked, TheFunctionsOfEarlierReleasesWork) {
  for (const char* host : kCppHosts) {
    EXPECT_THAT(RunProgram({Program(host), Folder()}),
                AllOf(kAlephsObjects,
                      testing::ContainsRegex(
                          "filter=aleph-compact .* rate=0.00(1[5-9]|2)")));
  }
}

TEST_F(Linked, EveryPolicyOptionOfRelease11Arrives) {
  for (const char* host : kCppHosts) {
    const std::string output = RunProgram({Program(host), Folder()});
    EXPECT_THAT(
        LinesWith(output, "1.1 policy"),
        ElementsAre(
            AllOf(HasSubstr("bits_per_key=12;"), HasSubstr("layout=compact;"),
                  HasSubstr("auto_rates=true;")),
            AllOf(HasSubstr("rate=0.001;"), HasSubstr("compact_from_level=2;")),
            HasSubstr("budget_bits_per_key=7;"),
            HasSubstr("write_as=ribbonfilter:9:1;")));
    // The bytes after the old struct must not be read as max_rate.
    EXPECT_THAT(LinesWith(output, "1.1 policy"),
                testing::Each(Not(testing::ContainsRegex("max_rate=[^;]"))));
  }
}

TEST_F(Linked, AProgramOfAnEarlierReleaseHasNotAskedForFilteredSeeks) {
  for (const char* host : kCppHosts) {
    EXPECT_THAT(
        RunProgram({Program(host), Folder()}),
        AllOf(HasSubstr("1.0 finds 5000 rows"),
              HasSubstr("rows from an absent prefix: 1.1 finds 1, 1.1 without "
                        "whole keys 0, today 1, today if asked 0\n")));
  }
}

TEST_F(Linked, FiltersUnderAnyPatchOfItsRelease) {
  for (const int patch : {0, ROCKSDB_PATCH + 1, 123}) {
    const std::string claim = Claim(ROCKSDB_MAJOR, ROCKSDB_MINOR, patch);
    for (const char* host : {"cpp_shared", "cpp_archive"}) {
      EXPECT_THAT(RunProgram({kRequired, kClaimOtherRelease, claim,
                              Program(host), Folder()}),
                  kAlephsObjects);
    }
    EXPECT_THAT(RunProgram({kRequired, kClaimOtherRelease, claim,
                            Program("c_linked"), Folder()}),
                HasSubstr("found 500 filtered"));
  }
}

TEST_F(Linked, DeclinesUnderAnyOtherMajorOrMinorRelease) {
  for (const std::string& claim :
       {Claim(ROCKSDB_MAJOR, ROCKSDB_MINOR + 1, ROCKSDB_PATCH),
        Claim(ROCKSDB_MAJOR, ROCKSDB_MINOR * 10 + 1, ROCKSDB_PATCH),
        Claim(ROCKSDB_MAJOR + 1, ROCKSDB_MINOR, ROCKSDB_PATCH)}) {
    const std::string output =
        RunProgram({kClaimOtherRelease, claim, Program("c_linked"), Folder()});
    EXPECT_THAT(output, HasSubstr("found 500 unfiltered"));
    EXPECT_THAT(LinesWith(output, kNotInUse),
                ElementsAre(HasSubstr(claim.substr(claim.find('=') + 1))));
  }
}

// As after an upgrade that keeps the soname. The other release lacks some of
// the functions that aleph names, and LD_BIND_NOW looks all of them up at the
// start.
TEST_F(Linked, DeclinesWhenARealOtherReleaseReplacesItsOwn) {
  if (!ALEPH_HAS_OTHER) GTEST_SKIP() << "configure with ALEPH_OTHER_ROCKSDB";
  const std::string needed =
      LinesWith(RunProgram({"readelf", "--dynamic", kSharedLibrary}),
                "[librocksdb.so")
          .at(0);
  const size_t start = needed.find('[') + 1;
  const std::string soname = needed.substr(start, needed.find(']') - start);
  const std::filesystem::path other = ALEPH_OTHER_LIBRARY;
  const std::string folder = Folder();
  std::filesystem::create_symlink(other, folder + "/" + soname);
  // The other release's folder has the libraries that it depends on. If those
  // are the system's, an older C++ library there must not be preferred.
  const std::string path = ROCKSDB_MAJOR > std::stoi(ALEPH_OTHER_RELEASE)
                               ? folder
                               : folder + ":" + other.parent_path().string();

  const std::string output =
      RunProgram({"LD_LIBRARY_PATH=" + path, "LD_BIND_NOW=1",
                  Program("c_linked"), Folder()});
  EXPECT_THAT(output, AllOf(HasSubstr("found 500 unfiltered"),
                            HasSubstr("ran to the end")));
  EXPECT_THAT(LinesWith(output, kNotInUse),
              ElementsAre(HasSubstr("this program runs " ALEPH_OTHER_RELEASE)));
}

// The program's own functions then see the objects that the preload has made.
TEST_F(Linked, MeetsThePreloadInOneProcess) {
  for (const char* host : kCppHosts) {
    const std::string output =
        RunProgram({kRequired, kPreload, kBothParts, Program(host), Folder()});
    EXPECT_THAT(output,
                AllOf(kAlephsObjects, HasSubstr("is in effect"),
                      HasSubstr("1.0 finds 5000 rows"),
                      // auto's rate with the listener, not the program's 0.002
                      testing::ContainsRegex("filter=aleph-.* rate=0.00[89]")))
        << host;
    EXPECT_THAT(
        RunProgram({kRequired, kPreloadRegistering, Program(host), Folder()}),
        kAlephsObjects)
        << host;
  }
}

TEST_F(Linked, DeclinesBesideAnotherReleaseOfAleph) {
  const std::string other = Program("other_aleph.so");
  const auto reason = HasSubstr("already has another release of aleph");
  const std::string linked =
      RunProgram({"LD_PRELOAD=" + other, Program("cpp_archive"), Folder()});
  EXPECT_THAT(LinesWith(linked, kNotInUse), ElementsAre(reason));
  EXPECT_THAT(linked, AllOf(HasSubstr("policies bloomfilter:10 "),
                            HasSubstr("inspect: Invalid argument"),
                            HasSubstr("get: OK")));

  // Preloaded libraries start in reverse order.
  const std::string preloaded = RunProgram(
      {kPreload + (" " + other), kBothParts, Program("own_shared"), Folder()});
  EXPECT_THAT(LinesWith(preloaded, kNotInUse), ElementsAre(reason));
  EXPECT_THAT(preloaded, HasSubstr("found 500 unfiltered"));
}

}  // namespace
}  // namespace aleph::test

// Whatever RocksDB a host has, and however aleph gets in, aleph works or
// declines with one message, and the host runs to its end.

#include <rocksdb/version.h>

#include "tests/hosts/hosts.h"

namespace aleph::test {
namespace {

constexpr char kNotExported[] = "has not loaded a RocksDB, or does not export";
constexpr char kOutOfReach[] = "has RocksDB linked into it";

class Survival : public HostTest {
 protected:
  // Runs c_host.c, built as `host`, with each loader. The two reasons are why
  // librocksdb_aleph.so and libaleph_preload.so decline; empty if they work.
  void Expect(const std::string& host, const std::string& reason,
              const std::string& preload_reason) {
    const auto run = [&](std::vector<std::string> words, const char* library) {
      const std::string db = Folder() + "/db";
      if (host.find(".so") == std::string::npos) {
        words.insert(words.end(), {Program(host), db});
        if (*library != '\0') words.emplace_back(library);
      } else {
        words.insert(words.end(),
                     {Program("late_host"), library, db, Program(host)});
      }
      std::string output = RunProgram(words);
      EXPECT_THAT(output, HasSubstr("ran to the end"));
      return output;
    };
    const auto found = [](const std::string& why_not) {
      return HasSubstr(why_not.empty() ? "found 500 filtered"
                                       : "found 500 unfiltered");
    };

    const std::string opened = run({}, kRegistering);
    const std::string preloaded = run({kPreloadRegistering}, "");
    EXPECT_THAT(opened, found(reason));
    EXPECT_THAT(preloaded, found(reason));
    if (reason.empty()) {
      EXPECT_THAT(Messages(opened), IsEmpty());
      EXPECT_THAT(
          opened,
          HasSubstr("register: OK\npolicy: OK\nmemtable: OK\nlistener: OK"));
    } else {
      EXPECT_THAT(Messages(opened), ElementsAre(HasSubstr(reason)));
      EXPECT_THAT(Messages(preloaded), ElementsAre(HasSubstr("not in use")));
      EXPECT_THAT(LinesWith(opened, ": Invalid argument: "),
                  AllOf(testing::SizeIs(4), testing::Each(HasSubstr(reason))));
    }

    const std::string overlaid = run({kPreload, kBothParts}, "");
    EXPECT_THAT(overlaid, found(preload_reason));
    EXPECT_THAT(Messages(overlaid),
                ElementsAre(HasSubstr(
                    preload_reason.empty() ? "is in effect" : preload_reason)));
    EXPECT_THAT(Messages(run({kPreload}, "")), IsEmpty());
  }
};

TEST_F(Survival, ItsOwnReleaseShared) { Expect("own_shared", "", ""); }

TEST_F(Survival, ItsOwnReleaseLoadedLateAndPrivately) {
  Expect("own_module.so", "", "");
}

TEST_F(Survival, ItsOwnReleaseWithAPrivateAllocator) {
  Expect("own_allocator.so", "", "");
}

TEST_F(Survival, OpenedBeforeRocksDb) {
  EXPECT_THAT(
      RunProgram({std::string("FIRST=") + kRegistering, Program("late_host"),
                  "", Folder() + "/db", Program("own_module.so")}),
      HasSubstr("found 500 filtered"));
}

// The host names the listener before it names anything else of aleph's.
TEST_F(Survival, ALateRocksDbGetsTheListenerByNameOrFromC) {
  for (const char* library : {"", kRegistering}) {
    const std::string db = Folder() + "/db";
    RunProgram({kPreloadRegistering, Program("late_host"), library, db,
                Program("own_module.so")});
    EXPECT_THAT(LatestOptions(db + "-0"),
                HasSubstr("listeners={alephlistener}\n"));
  }
}

TEST_F(Survival, LoadedByADescriptorThatIsThenClosed) {
  for (const char* preload : {kPreload, kPreloadRegistering}) {
    EXPECT_THAT(
        RunProgram({preload, kBothParts, "BY_DESCRIPTOR=1",
                    Program("late_host"), "", Folder() + "/db",
                    Program("own_module.so")}),
        AllOf(HasSubstr("found 500 filtered"), Not(HasSubstr("not in use"))));
  }
}

// If a loader brought in the system's C++ library, that would hide a newer one
// that the host ships.
TEST_F(Survival, TheLoadersBringNoOtherLibrary) {
  for (const char* preload : {kPreload, kPreloadRegistering}) {
    EXPECT_THAT(RunProgram({preload, kBothParts, "cat", "/proc/self/maps"}),
                AllOf(HasSubstr(ALEPH_LIBRARY_DIR), Not(HasSubstr("libstdc++")),
                      Not(HasSubstr("libgcc")), Not(HasSubstr("backend")),
                      Not(HasSubstr("librocksdb.so"))));
  }
}

TEST_F(Survival, ALoaderNeedsTheBackendBesideItsRealFile) {
  const std::string link = Folder() + "/librocksdb_aleph.so";
  std::filesystem::create_symlink(kRegistering, link);
  EXPECT_THAT(RunProgram({Program("own_shared"), Folder(), link}),
              HasSubstr("found 500 filtered"));
  const std::string copy = Folder() + "/librocksdb_aleph.so";
  std::filesystem::copy_file(kRegistering, copy);
  const std::string output =
      RunProgram({Program("own_shared"), Folder(), copy});
  EXPECT_THAT(output, HasSubstr("found 500 unfiltered"));
  EXPECT_THAT(Messages(output), ElementsAre(HasSubstr("libaleph_backend.so")));
}

TEST_F(Survival, AProgramWhoseLinkerDroppedRocksDb) {
  EXPECT_THAT(RunProgram({"ldd", Program("aleph_alone")}),
              Not(HasSubstr("librocksdb.so")));
  EXPECT_THAT(RunProgram({Program("aleph_alone")}),
              HasSubstr("made alephfilter"));
}

class StaticSurvival : public Survival {
  void SetUp() override {
    Survival::SetUp();
    if (!ALEPH_HAS_OWN_STATIC) GTEST_SKIP() << "there is no librocksdb.a";
  }
};

TEST_F(StaticSurvival, ItsOwnReleaseHidden) {
  Expect("own_static", kNotExported, kOutOfReach);
}

TEST_F(StaticSurvival, ItsOwnReleaseExported) {
  Expect("own_exported", "", kOutOfReach);
}

TEST_F(StaticSurvival, LinkedWithTheSharedLibraryFromC) {
  EXPECT_THAT(
      RunProgram({Program("example_static"), Folder()}, 1),
      HasSubstr(std::string("Invalid argument: this program ") + kNotExported));
}

TEST_F(StaticSurvival, LinkedWithTheSharedLibraryFromCpp) {
  const std::string output = RunProgram({Program("cpp_static"), Folder()});
  EXPECT_THAT(Messages(output), ElementsAre(HasSubstr(kNotExported)));
  EXPECT_THAT(output, AllOf(HasSubstr("register: Invalid argument: this"),
                            HasSubstr("entries -1, fence whole"),
                            HasSubstr("inspect: Invalid argument")));
}

class OtherReleaseSurvival : public Survival {
 protected:
  void SetUp() override {
    Survival::SetUp();
    if (!ALEPH_HAS_OTHER) GTEST_SKIP() << "configure with ALEPH_OTHER_ROCKSDB";
  }

  const std::string misfit = "aleph was built for RocksDB " +
                             rocks::GetRocksVersionAsString() +
                             ", but this program runs " ALEPH_OTHER_RELEASE;
};

TEST_F(OtherReleaseSurvival, Shared) { Expect("other_shared", misfit, misfit); }

TEST_F(OtherReleaseSurvival, LoadedLateAndPrivately) {
  Expect("other_module.so", misfit, misfit);
}

TEST_F(OtherReleaseSurvival, Hidden) {
  Expect("other_static", kNotExported, kOutOfReach);
}

TEST_F(OtherReleaseSurvival, Exported) {
  Expect("other_exported", misfit, kOutOfReach);
}

TEST_F(OtherReleaseSurvival, BesideItsOwnInOneProcess) {
  // The newer release's C++ library has to be loaded first.
  const bool own_is_newer = ROCKSDB_MAJOR > std::stoi(ALEPH_OTHER_RELEASE);
  std::vector<std::string> words = {kPreload, kBothParts, Program("late_host"),
                                    "", Folder() + "/db"};
  for (const bool own : {own_is_newer, !own_is_newer}) {
    words.push_back(Program(own ? "own_module.so" : "other_module.so"));
  }
  // Two builds of RocksDB that define the same gflags abort their host, with or
  // without aleph.
  const std::string without_aleph = "'" + words[2] + "' '' '" + Folder() +
                                    "/plain' '" + words[5] + "' '" + words[6] +
                                    "' 2>&1 | grep -q 'defined more than once'";
  if (std::system(without_aleph.c_str()) == 0) {
    GTEST_SKIP() << "these two releases cannot share a process";
  }
  const std::string output = RunProgram(words);
  const std::vector<std::string> found = LinesWith(output, "found");
  ASSERT_EQ(found.size(), 2U) << output;
  EXPECT_EQ(found[own_is_newer ? 0 : 1], "found 500 filtered");
  EXPECT_EQ(found[own_is_newer ? 1 : 0], "found 500 unfiltered");
}

}  // namespace
}  // namespace aleph::test

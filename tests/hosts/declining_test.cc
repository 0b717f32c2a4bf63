// What a program gets when aleph declines, when standard error says so, and
// when ALEPH_REQUIRED ends the program.

#include "tests/hosts/hosts.h"

namespace aleph::test {
namespace {

// What cpp_host.cc prints of the objects that it gets in aleph's place.
const auto kRocksDbsOwnObjects = AllOf(
    HasSubstr("register: Invalid argument: "),
    HasSubstr("policies bloomfilter:10 bloomfilter:12.5 bloomfilter:15.5 "
              "bloomfilter:7 bloomfilter:9 bloomfilter:10 bloomfilter:13.7\n"),
    HasSubstr("capped: bloomfilter:15.5 bloomfilter:15.5 bloomfilter:20 "
              "bloomfilter:9 bloomfilter:0\n"),
    HasSubstr("1.1 policy 0: bloomfilter:12\n1.1 policy 1: bloomfilter:15.5\n"
              "1.1 policy 2: bloomfilter:7\n1.1 policy 3: bloomfilter:9\n"),
    HasSubstr("memtables SkipListFactory VectorRepFactory"),
    HasSubstr("listeners [-]"), HasSubstr("open: OK"), HasSubstr("get: OK"),
    HasSubstr("scan finds 1, checks 0"));

class Declining : public HostTest {
 protected:
  // Expects the command to be ended before it opens the database `db`.
  void ExpectEnded(std::vector<std::string> words, const std::string& reason) {
    words.insert(words.begin(), kRequired);
    EXPECT_THAT(Messages(RunProgram(words, 1)),
                ElementsAre(AllOf(HasSubstr(kNotInUse), HasSubstr(reason),
                                  HasSubstr("as ALEPH_REQUIRED=1 asks"))));
    for (const std::string& path : {db, db + "-0"}) {
      EXPECT_FALSE(std::filesystem::exists(path + "/CURRENT"));
    }
  }

  const std::string db = Folder() + "/db";
};

TEST_F(Declining, GivesRocksDbsOwnObjectsAtTheSettingsAskedFor) {
  for (const char* host : kCppHosts) {
    const std::string output =
        RunProgram({kClaimOtherRelease, Program(host), Folder()});
    EXPECT_THAT(output, kRocksDbsOwnObjects);
    EXPECT_THAT(LinesWith(output, kNotInUse), ElementsAre(HasSubstr("6.29.5")));
  }
}

TEST_F(Declining, InAProgramWithAStaticRocksDb) {
  if (!ALEPH_HAS_OWN_STATIC) GTEST_SKIP() << "there is no librocksdb.a";
  EXPECT_THAT(RunProgram({Program("cpp_static"), Folder()}),
              kRocksDbsOwnObjects);
  EXPECT_THAT(RunProgram({Program("cpp_hidden"), Folder()}),
              AllOf(HasSubstr("policies null null"),
                    HasSubstr("memtables SkipListFactory VectorRepFactory"),
                    HasSubstr("listeners [-]"), HasSubstr("get: OK")));

  ExpectEnded({Program("cpp_static"), db}, "does not export it");
  ExpectEnded({kPreloadRegistering, Program("own_static"), db},
              "does not export it");
  ExpectEnded({kPreload, kBothParts, Program("own_static"), db},
              "linked into it");
}

TEST_F(Declining, EndsAProgramThatRequiresAleph) {
  for (const char* host : kCppHosts) {
    const std::string output =
        RunProgram({kRequired, kClaimOtherRelease, Program(host), db}, 1);
    EXPECT_THAT(output, HasSubstr("6.29.5"));
    EXPECT_FALSE(std::filesystem::exists(db));
  }
  if (!ALEPH_HAS_OTHER) GTEST_SKIP() << "configure with ALEPH_OTHER_ROCKSDB";
  const std::string misfit = "but this program runs " ALEPH_OTHER_RELEASE;
  const std::string late = Program("late_host");
  const std::string module = Program("other_module.so");
  ExpectEnded({kPreload, kBothParts, Program("other_shared"), db}, misfit);
  ExpectEnded({kPreloadRegistering, Program("other_shared"), db}, misfit);
  ExpectEnded({kPreload, kBothParts, late, "", db, module}, misfit);
  ExpectEnded({kPreloadRegistering, late, "", db, module}, misfit);
  ExpectEnded({late, kRegistering, db, module}, misfit);
  // A RocksDB that comes late and is never called is found on exit.
  ExpectEnded({kPreload, kBothParts, "FIRST=" + module, late}, misfit);
  ExpectEnded({kPreloadRegistering, "FIRST=" + module, late}, misfit);
}

TEST_F(Declining, EndsNothingUnlessTheVariableAsks) {
  const auto run = [&](const std::string& value, int exit_code) {
    return RunProgram({"ALEPH_REQUIRED=" + value, kClaimOtherRelease,
                       Program("cpp_shared"), Folder()},
                      exit_code);
  };
  for (const char* value : {"", "0", "False"}) {
    EXPECT_THAT(run(value, 0), Not(HasSubstr("ALEPH_REQUIRED")));
  }
  EXPECT_THAT(run("2", 0), HasSubstr("ALEPH_REQUIRED is neither 1 nor 0"));
  EXPECT_THAT(run("TRUE", 1), HasSubstr("ending the process"));
}

TEST_F(Declining, IsNotClaimedWhereNothingFailed) {
  for (const char* preload : {kPreload, kPreloadRegistering}) {
    const auto run = [&](std::vector<std::string> words) {
      words.insert(words.begin(), {kRequired, preload, kBothParts});
      const std::string output = RunProgram(words);
      EXPECT_THAT(output, Not(HasSubstr(kNotInUse))) << words.back();
      return output;
    };
    // no_rocksdb has one of RocksDB's strings, which no loader may search for.
    EXPECT_EQ(run({"bash", "-c", "echo word | cat; " + Program("no_rocksdb")}),
              "word\nran to the end\n");
    const auto filtered = HasSubstr("found 500 filtered");
    EXPECT_THAT(run({Program("own_shared"), Folder()}), filtered);
    EXPECT_THAT(run({"IN_A_CHILD=1", Program("own_shared"), Folder()}),
                filtered);
    EXPECT_THAT(run({Program("late_host"), "", Folder() + "/db",
                     Program("own_module.so")}),
                filtered);
    EXPECT_THAT(run({Program("aleph_alone")}), HasSubstr("made alephfilter"));
  }
}

TEST_F(Declining, FailsACallButSparesAProcessWithNoRocksDb) {
  const std::string output =
      RunProgram({kRequired, Program("no_rocksdb"), "", kRegistering});
  EXPECT_THAT(Messages(output),
              ElementsAre(HasSubstr("has not loaded a RocksDB")));
  EXPECT_EQ(LinesWith(output, ": Invalid argument: ").size(), 4U);
}

}  // namespace
}  // namespace aleph::test

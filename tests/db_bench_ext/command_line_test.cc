// Tests how db_bench_ext parses its command line, and its messages for
// mistakes.

#include <rocksdb/version.h>

#include "db_bench_ext/catalog.h"
#include "tests/db_bench_ext/program.h"

namespace aleph::bench {
namespace {

using CommandLineTest = ProgramTest;

TEST(FlagsTest, TakesEveryFormThatDbBenchDoes) {
  Flags flags(OwnFlags(),
              Split("-num 5 --cache-size -1 --sync --json a.json --reads=1 "
                    "--reads=2 --benchmarks= --wal_dir=[a,b] --verbose",
                    " "));
  EXPECT_EQ(flags.Take("json"), "a.json");
  EXPECT_TRUE(flags.TakeSwitch("verbose"));
  const FlagMap expected = {{"num", "5"},       {"cache_size", "-1"},
                            {"sync", "true"},   {"reads", "2"},
                            {"benchmarks", ""}, {"wal_dir", "[a,b]"}};
  EXPECT_EQ(flags.TakeForeign(), expected);
}

TEST_F(CommandLineTest, HelpNamesEveryFlagAndScenarioWithoutADbBench) {
  const Completed help = Launch("--help", {"PATH=/nonexistent"});
  EXPECT_EQ(help.status, 0);
  for (const OwnFlag& flag : OwnFlags()) {
    EXPECT_THAT(help.out, HasSubstr(std::string("\n  --") + flag.name));
  }
  for (const Scenario& scenario : Scenarios()) {
    EXPECT_THAT(help.out, HasSubstr(std::string("\n  ") + scenario.name + ' '));
  }
}

TEST_F(CommandLineTest, MistakesGetAMessageThatSaysWhatToDo) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"--filtres=bloom", "Did you mean --filters?"},
      {"--cache_sise=1", "Did you mean --cache_size?"},
      {"--scenario=bitz", "Did you mean bits?"},
      {"--scenario=bits --filters=alef", "Did you mean aleph?"},
      {"--scenario=bits --filters=bloom,bloom", "lists bloom twice"},
      {"--scenario=bits --filters=alephfilter:ten", "ten"},
      {"--scenario=bits --baseline=none", "Choose from bloom, ribbon"},
      {"--scenario=bits --bits_per_key=nan", "from 1 to 100"},
      {"--scenario=bits --num=1e6", "--num=1e6: expected a whole number"},
      {"--repeats=0", "from 1 to 1000"},
      {"--json", "--json=FILE"},
      {"compare", "is not a flag"},
      {"--json=missing/a.json", "No such file"},
      {"--json=a --csv=./a", "another output"},
      {"--db_bench=missing", "is not an executable file"},
      {"--db_bench=/bin/true", "as db_bench does"},
      {"--block_size=big", "block_size"},
      {"--benchmarks=fillrandum", "unknown benchmark 'fillrandum'"},
  };
  for (const auto& [flags, advice] : mistakes) {
    EXPECT_THAT(Refusal(flags), HasSubstr(advice)) << flags;
  }
}

TEST_F(CommandLineTest, FlagsThatCouldNotTakeEffectAreRefusedByName) {
  for (const std::string flags :
       {"--cost_write_buffer_to_cache", "--charge_filter_construction=1",
        "--use_existing_db", "--use_ribbon_filter", "--trace_file=no",
        "--statistics=false", "--read_cache_direct_read=false", "--flagfile=f",
        "--print_overall_stats", "--block_size=8192 --options_file=f",
        "--memtables=aleph", "--key_format=hex",
        "--benchmarks=fillseq --scenario=read",
        "--cache_size=1 --scenario=bits",
        "--bloom_bits=9 --scenario=memtable"}) {
    EXPECT_THAT(Refusal(flags),
                HasSubstr("db_bench_ext: " +
                          flags.substr(0, flags.find_first_of("= "))));
  }
}

TEST_F(CommandLineTest, MissingProgramsAreNamedWithTheirPackages) {
  EXPECT_THAT(Launch("", {"PATH=/nonexistent"}).err,
              HasSubstr("rocksdb-tools"));
  EXPECT_THAT(Launch("--report=r.html", {"PATH=/nonexistent"}).err,
              HasSubstr("gnuplot-nox"));
}

TEST_F(CommandLineTest, DbBenchOfAnotherVersionIsRefusedBeforeAnyPreload) {
  WrapDbBench("");
  WriteFile(PathOf("wrapper"),
            "#!/bin/sh\nprintf %s \"$LD_PRELOAD\" >> \"$TEST/preloads\"\n"
            "db_bench \"$@\" | sed 's/^db_bench version .*/db_bench version "
            "6.1.2/'\n");
  const std::string message = Refusal("--db_bench=./wrapper");
  EXPECT_THAT(message, HasSubstr("is RocksDB 6.1.2"));
  EXPECT_THAT(message, HasSubstr(rocksdb::GetRocksVersionAsString()));
  EXPECT_THAT(message, HasSubstr("CMAKE_PREFIX_PATH"));
  EXPECT_THAT(ReadFile(PathOf("preloads")), Not(HasSubstr("aleph")));
}

TEST_F(CommandLineTest, ReplacesOnlyTheOutputFilesThatItWrote) {
  const std::string run =
      "--scenario=bits --bits_per_key=8 --num=9 --reads=999 ";
  for (int time = 0; time < 2; ++time) {
    Succeed(run + "--csv=a.csv --report=a.html --svg=a.svg");
  }
  WriteFile(PathOf("mine.csv"), "a,b\n");
  EXPECT_THAT(Refusal(run + "--csv=mine.csv"), HasSubstr("did not write it"));
  EXPECT_EQ(ReadFile(PathOf("mine.csv")), "a,b\n");
}

}  // namespace
}  // namespace aleph::bench

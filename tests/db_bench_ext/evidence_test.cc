// Each test makes db_bench run without the filter or option that was asked for,
// in a way that db_bench itself does not notice. db_bench_ext must notice.

#include "tests/db_bench_ext/program.h"

namespace aleph::bench {
namespace {

class EvidenceTest : public ProgramTest {
 protected:
  std::string RefusalAfter(const std::string& change,
                           const std::string& flags) {
    WrapDbBench(change);
    return Refusal("--db_bench=./wrapper --num=3000 " + flags);
  }
};

TEST_F(EvidenceTest, PluginThatDidNotLoad) {
  EXPECT_THAT(RefusalAfter("unset LD_PRELOAD", "--filters=aleph"),
              HasSubstr("aleph was not in use"));
  EXPECT_THAT(
      RefusalAfter("unset LD_PRELOAD", "--scenario=memtable --memtables=aleph"),
      HasSubstr("aleph was not in use"));
}

TEST_F(EvidenceTest, BloomInItsPlace) {
  const std::string fall_back =
      R"(sed -i '/^filter_policy/d' trial.ini; set -- "$@" --bloom_bits=10)";
  EXPECT_THAT(RefusalAfter(fall_back, "--filters=aleph"),
              HasSubstr("but ran with bloomfilter"));
  EXPECT_THAT(RefusalAfter(fall_back, "--filters=none"),
              HasSubstr("none was not in use"));
}

TEST_F(EvidenceTest, ListenerThatDidNotLoad) {
  EXPECT_THAT(
      RefusalAfter("sed -i /^listeners=/d trial.ini", "--filters=aleph-auto"),
      HasSubstr("ran without alephlistener"));
}

TEST_F(EvidenceTest, AnotherLayoutOrSize) {
  EXPECT_THAT(RefusalAfter("sed -i s/layout=compact/layout=quotient/ trial.ini",
                           "--filters=aleph-compact"),
              HasSubstr("aleph-compact was not in use"));
  EXPECT_THAT(RefusalAfter("sed -i s/filter:10/filter:11/ trial.ini",
                           "--filters=bloom"),
              HasSubstr("bloom was not in use"));
}

TEST_F(EvidenceTest, RibbonThatWritesBloomBlocks) {
  EXPECT_THAT(Refusal("--num=70 --filters=ribbon"),
              HasSubstr("most filter blocks are bloom"));
}

TEST_F(EvidenceTest, FilesWithoutAFilter) {
  EXPECT_THAT(Refusal("--num=3000 --filters=aleph --whole_key_filtering=0"),
              HasSubstr("has no filter"));
  EXPECT_THAT(Refusal("--num=3000 --filters=aleph --benchmarks=readrandom"),
              HasSubstr("no keys in SST files"));
}

TEST_F(EvidenceTest, FilterThatRejectsNothing) {
  EXPECT_THAT(
      RefusalAfter(
          R"(db_bench "$@" | sed '/filter.useful/s/: .*/: 0/;/filter.full.positive/s/: .*/: 9999/'; exit)",
          "--filters=aleph"),
      HasSubstr("rejected none of"));
}

TEST_F(EvidenceTest, DamagedFilter) {
  // At 100 bits a key, the filter is most of the file's last 20 KB.
  EXPECT_THAT(RefusalAfter(R"(db_bench "$@"; for file in db/*.sst; do
      echo flaw | dd of=$file bs=1 conv=notrunc seek=$(($(wc -c <$file) - 9999))
      done; exit)",
                           "--filters=bloom --bits_per_key=100"),
              HasSubstr("has a damaged filter"));
}

TEST_F(EvidenceTest, OptionThatDidNotSurvive) {
  EXPECT_THAT(RefusalAfter("sed -i /^block_size=/d trial.ini",
                           "--filters=bloom --block_size=999"),
              HasSubstr("block_size=999, but ran with 4096"));
}

TEST_F(EvidenceTest, MemTableThatOverflowed) {
  EXPECT_THAT(
      Refusal("--scenario=memtable --num=9000 --write_buffer_size=99999"),
      HasSubstr("did not fit"));
}

TEST_F(EvidenceTest, FilterThatFindsOtherKeysGetsAWarning) {
  WrapDbBench(R"(grep -q alephfilter trial.ini && set -- "$@" --writes=2000)");
  EXPECT_THAT(
      Launch("--db_bench=./wrapper --num=3000 --repeats=1 --filters=none,aleph")
          .out,
      HasSubstr("WARNING: with seed 1, none found"));
}

}  // namespace
}  // namespace aleph::bench

// Filtered seeks give the same results as the plain skip list, wherever RocksDB
// defines the result.

#include <deque>
#include <vector>

#include "plugin/compat/range_conversion.h"
#include "tests/plugin/memtable/twins.h"

namespace aleph::test {
namespace {

std::vector<rocks::ReadOptions> EveryReadMode() {
  static const rocks::Slice kLower = "bd";
  static const rocks::Slice kUpper = "fdd";
  std::vector<rocks::ReadOptions> modes;
  for (int flags = 0; flags < 16; ++flags) {
    rocks::ReadOptions& mode = modes.emplace_back();
    mode.prefix_same_as_start = (flags & 1) != 0;
    mode.total_order_seek = (flags & 2) != 0;
    mode.auto_prefix_mode = (flags & 4) != 0;
    if ((flags & 8) != 0) {
      mode.iterate_lower_bound = &kLower;
      mode.iterate_upper_bound = &kUpper;
    }
  }
  return modes;
}

// Compares the two databases in every read mode, between rounds of writes. Some
// iterators are kept across later writes, memtable switches and option changes.
void CompareWhileWriting(Twins& twins, bool bounds,
                         const std::function<void()>& each_round) {
  std::deque<Twins::Iterators> old;
  for (int round = 0; round < 10; ++round) {
    SCOPED_TRACE(round);
    twins.Write(1 + static_cast<int>(twins.Below(25)));
    each_round();
    twins.Write(static_cast<int>(twins.Below(10)));
    twins.CompareLookups(20);
    for (Twins::Iterators& iterators : old) twins.Compare(iterators, 10, true);
    for (const rocks::ReadOptions& mode : EveryReadMode()) {
      if (mode.iterate_upper_bound != nullptr && !bounds) continue;
      // Older releases pass whatever key they meet to the extractor.
      if (mode.prefix_same_as_start && twins.writes_outside_domain() &&
          !ALEPH_ROCKSDB_AT_LEAST(11, 8)) {
        continue;
      }
      SCOPED_TRACE(testing::Message() << "same " << mode.prefix_same_as_start
                                      << ", total " << mode.total_order_seek
                                      << ", auto " << mode.auto_prefix_mode);
      // Several short-lived iterators, since one stops filtering its seeks once
      // it has moved backward.
      for (int life = 0; life < 4; ++life) {
        Twins::Iterators iterators = twins.NewIterators(mode);
        twins.Compare(iterators, static_cast<int>(twins.Below(8)), true);
        twins.Compare(iterators, 8, false);
      }
      if (twins.Below(16) == 0) old.push_back(twins.NewIterators(mode));
    }
    if (testing::Test::HasFailure()) return;
    if (round == 3) {
      twins.Flush();
    } else if (round % 2 == 0) {
      twins.SwitchMemTable();
    }
  }
}

struct SeekSetting {
  const char* name;
  std::string options;
};

std::vector<SeekSetting> SeekSettings() {
  const std::string fixed = "prefix_extractor=fixed:3;";
  const auto aleph = [&](const std::string& options) {
    return fixed + "allow_concurrent_memtable_write=false;" +
           "memtable_factory={id=alephmemtable;prefixes=true;" + options + "}";
  };
  std::vector<SeekSetting> settings = {
      {"Fixed", fixed},
      {"Capped", "prefix_extractor=capped:3"},
      {"Noop", "prefix_extractor=rocksdb.Noop"},
      {"Reversed", fixed + "comparator=rocksdb.ReverseBytewiseComparator"},
      {"EntryChecksums", fixed + "memtable_protection_bytes_per_key=8"},
      {"SuccessiveMerges", fixed + "max_successive_merges=2"},
      {"PrefixesOnly", aleph("whole_keys=false")},
      {"WrappedLookahead",
       aleph("wrapped=skip_list:4") + ";prefix_extractor=capped:3"},
      {"WrappedVector", aleph("wrapped=vector")}};
  if (ALEPH_ROCKSDB_AT_LEAST(9, 6)) {
    settings.push_back({"Paranoid", fixed + "paranoid_memory_checks=true"});
  }
  if (ALEPH_ROCKSDB_AT_LEAST(9, 8)) {
    settings.push_back(
        {"OptInOnly",
         "prefix_extractor=capped:3;prefix_seek_opt_in_only=true"});
  }
  if (ALEPH_ROCKSDB_AT_LEAST(11, 8)) {
    settings.push_back({"BatchedPrefixesOnly",
                        aleph("whole_keys=false") +
                            ";memtable_batch_lookup_optimization=true"});
  }
  return settings;
}

using MemTableSeeks = testing::TestWithParam<SeekSetting>;
INSTANTIATE_TEST_SUITE_P(, MemTableSeeks, testing::ValuesIn(SeekSettings()),
                         [](const auto& named) { return named.param.name; });

TEST_P(MemTableSeeks, AgreeWithTheSkipList) {
  for (uint32_t seed = FirstSeed(); seed < FirstSeed() + 3; ++seed) {
    SCOPED_TRACE(seed);
    // A later memtable_factory replaces this one.
    Twins twins(kFilteringSeeks + GetParam().options, seed);
    // The bounds are in bytewise order.
    const bool bounds = std::string(GetParam().name) != "Reversed";
    CompareWhileWriting(twins, bounds, [] {});
    EXPECT_GT(twins.Stats().seeks_skipped, 200U);
    EXPECT_GT(twins.Stats().lookups_skipped, 50U);
  }
}

TEST(MemTableSeek, AgreesWithTheSkipListAsTheExtractorChanges) {
  uint64_t skipped = 0;
  for (uint32_t seed = FirstSeed(); seed < FirstSeed() + 6; ++seed) {
    SCOPED_TRACE(seed);
    Twins twins(
        std::string("prefix_extractor=fixed:3;") +
            "memtable_factory={id=alephmemtable;prefixes=true;whole_keys=" +
            (seed % 4 < 2 ? "true}" : "false}"),
        seed);
    CompareWhileWriting(twins, true, [&] {
      constexpr const char* kNames[] = {"fixed:1",  "fixed:2",  "fixed:4",
                                        "capped:2", "capped:3", "nullptr"};
      // Consecutive changes free an extractor, and a new one may get its
      // address.
      while (twins.Below(3) == 0) twins.SetExtractor(kNames[twins.Below(6)]);
    });
    skipped += twins.Stats().seeks_skipped;
  }
  // With range conversion, the first SetOptions() ends the filtering.
  EXPECT_GT(skipped, internal::kHasRangeConversion ? 0U : 200U);
}

TEST(MemTableSeek, TailingAndRefreshedIteratorsAgreeWithTheSkipList) {
  for (uint32_t seed = FirstSeed(); seed < FirstSeed() + 4; ++seed) {
    SCOPED_TRACE(seed);
    const bool tailing = seed % 2 == 0;
    // A tailing iterator passes any key to the extractor, and refuses range
    // deletions.
    Twins twins(kFilteringSeeks + std::string("prefix_extractor=capped:3"),
                seed);
    rocks::ReadOptions mode;
    mode.tailing = mode.ignore_range_deletions = tailing;
    mode.prefix_same_as_start = seed % 4 < 2;
    Twins::Iterators iterators = twins.NewIterators(mode);
    for (int round = 0; round < 60; ++round) {
      twins.Write(2);
      if (round % 10 == 0) twins.SwitchMemTable();
      if (round == 30) twins.Flush();
      for (const auto& it : iterators.each) {
        if (!tailing) Require(it->Refresh());
      }
      iterators.can_step = false;
      ASSERT_NO_FATAL_FAILURE(twins.Compare(iterators, 20, true));
    }
    EXPECT_EQ(twins.Stats().seeks_skipped > 100, !tailing);
  }
}

}  // namespace
}  // namespace aleph::test

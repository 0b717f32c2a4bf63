// Compares a database with a map, under each configuration in which RocksDB
// calls the plugin in a different way.

#include <vector>

#include "tests/plugin/support/model.h"
#include "tests/plugin/support/observers.h"

namespace aleph::test {
namespace {

struct Configuration {
  std::string name;
  std::string options;
  std::string table;
  const char* policy = kQuotient;
};

std::vector<Configuration> TableConfigurations() {
  const std::string partitioned =
      "partition_filters=true;index_type=kTwoLevelIndexSearch;block_size=128;"
      "metadata_block_size=96;";
  const std::string cached = "cache_index_and_filter_blocks=true;";
  const std::string prefixes = "prefix_extractor=fixed:7;";
  const std::string no_whole_keys = "whole_key_filtering=false;";
  // Whichever way of cutting partitions is not the default.
  const std::string other_cuts =
      ALEPH_ROCKSDB_AT_LEAST(10, 6)  ? "decouple_partitioned_filters=false"
      : ALEPH_ROCKSDB_AT_LEAST(9, 6) ? "decouple_partitioned_filters=true"
                                     : "format_version=4";
  const std::string small_files = "target_file_size_base=2048;";
  return {
      {"Full", "", ""},
      {"Partitioned", "", partitioned},
      {"CachedAndPinned", "",
       cached + "pin_l0_filter_and_index_blocks_in_cache=true"},
      {"EvictedFromTheCache", "", cached + "block_cache=1K"},
      {"PartitionsEvictedFromTheCache", "",
       cached + partitioned + "block_cache=1K"},
      {"Mapped", "allow_mmap_reads=true", partitioned + "no_block_cache=true"},
      {"Prefixes", prefixes, ""},
      {"PartitionedPrefixes", prefixes, partitioned},
      {"PartitionedPrefixesOtherCuts", prefixes, partitioned + other_cuts},
      {"PrefixesOnly", prefixes, no_whole_keys},
      {"PartitionedPrefixesOnly", prefixes, partitioned + no_whole_keys},
      {"Merges", "merge_operator=stringappend", ""},
      {"Subcompactions", small_files + "max_subcompactions=4",
       "block_size=128"},
      {"ParallelCompression",
       "compression=kSnappyCompression;compression_opts={parallel_threads=3}",
       partitioned},
      {"VerifiedAndFitted", prefixes,
       partitioned + "detect_filter_construct_corruption=true;"
                     "optimize_filters_for_memory=true"},
  };
}

std::vector<Configuration> OtherConfigurations() {
  const std::string one_writer = "allow_concurrent_memtable_write=false;";
  const std::string prefixes = "prefix_extractor=fixed:7;";
  const auto wrapping = [&](const std::string& wrapped) {
    return one_writer +
           "memtable_factory={id=alephmemtable;wrapped=" + wrapped + "};";
  };
  return {
    {"Universal", "compaction_style=kCompactionStyleUniversal", ""},
        {"OldTableFormat", "", "format_version=4"},
        {"BlobFiles", "enable_blob_files=true", ""},
        {"OneWriter", one_writer, ""},
        {"PipelinedWrites", "enable_pipelined_write=true", ""},
        {"UnorderedWrites", "unordered_write=true", ""},
        {"InsertHints", "memtable_insert_with_hint_prefix_extractor=fixed:6",
         ""},
        {"InPlaceUpdates", one_writer + "inplace_update_support=true", ""},
        {"SuccessiveMerges",
         "merge_operator=stringappend;max_successive_merges=1", ""},
        {"EntryChecksums", "memtable_protection_bytes_per_key=8", ""},
        {"WrappedLookahead", wrapping("skip_list:4"), ""},
        {"WrappedVector", wrapping("vector"), ""},
        {"WrappedHashSkipList", prefixes + wrapping("prefix_hash:100"), ""},
        {"WrappedHashLinkedList", prefixes + wrapping("hash_linkedlist:100"),
         ""},
        {"WrappedHashWithoutPrefixes", wrapping("hash_linkedlist:100"), ""},
#if ALEPH_ROCKSDB_AT_LEAST(9, 6)
        {"ParanoidMemoryChecks", "paranoid_memory_checks=true", ""},
#endif
#if ALEPH_ROCKSDB_AT_LEAST(11, 1)
        {"ChecksumsOnSeek",
         "memtable_protection_bytes_per_key=8;"
         "memtable_verify_per_key_checksum_on_seek=true",
         ""},
        {"BatchedMemTableLookups", "memtable_batch_lookup_optimization=true",
         ""},
#endif
  };
}

std::vector<Configuration> AllConfigurations() {
  std::vector<Configuration> all = OtherConfigurations();
  for (const Configuration& each : TableConfigurations()) {
    all.push_back(each);
    for (const auto& [name, policy] :
         {std::pair("Compact", kCompact), std::pair("Ribbon", kRibbon)}) {
      all.push_back(each);
      all.back().name += name;
      all.back().policy = policy;
    }
  }
  return all;
}

using Configurations = testing::TestWithParam<Configuration>;
INSTANTIATE_TEST_SUITE_P(, Configurations,
                         testing::ValuesIn(AllConfigurations()),
                         [](const auto& named) { return named.param.name; });

TEST_P(Configurations, AgreesWithAMap) {
  const Configuration& configuration = GetParam();
  Database db(OptionsFrom(configuration.options, configuration.table,
                          configuration.policy));
  Model model;
  // Half of the keys have a key prefix that is never written, and Check() asks
  // for each by Get() and by MultiGet().
  constexpr uint64_t kMostAbsentKeys = Model::kKeys * 9 / 10;

  model.Write(*db, 600);
  EXPECT_EQ(model.Check(*db), 0U);
  EXPECT_GT(db.Stats().lookups, Model::kKeys * 19U / 10);
  EXPECT_GT(db.Stats().lookups_skipped, kMostAbsentKeys);

  db.Flush();
  model.Write(*db, 300);
  db.Flush();
  model.Write(*db, 100);
  EXPECT_GT(model.Check(*db), kMostAbsentKeys);

  db.Compact();
  std::string layout = "quotient";
  if (configuration.policy == kCompact) layout = "compact";
  if (configuration.policy == kRibbon) layout = "ribbon";
  EXPECT_TRUE(Contains(db.Log(), "layout=" + layout + " rate="));
  EXPECT_EQ(db.LastLogged(" blocks=") > 1,
            !!Contains(configuration.table, "partition_filters"));
  EXPECT_EQ(!!Contains(db.Log(), "\"num_subcompactions\": 4"),
            db.options().max_subcompactions == 4);
  model.Write(*db, 100);
  db.Reopen();
  EXPECT_GT(model.Check(*db), kMostAbsentKeys);
  EXPECT_EQ(db.PolicyNames(), std::set<std::string>{"alephfilter"});
}

}  // namespace
}  // namespace aleph::test

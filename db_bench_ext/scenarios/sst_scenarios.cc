// The scenarios that compare SST filters through db_bench.

#include <algorithm>

#include "db_bench_ext/scenarios/scenarios.h"
#include "db_bench_ext/scenarios/workload.h"

namespace aleph::bench {
namespace {

constexpr int64_t kOverlappingFiles = 8;
constexpr int64_t kSmallestWriteBuffer = 1 << 20;
const Strings kOwnWorkload = {"benchmarks", "options_file"};

// The write buffer is sized so that a fill makes about kOverlappingFiles files.
// Automatic compactions are off, because they would give each run a database of
// a different shape.
FlagMap SstFlags(Plan& plan, FlagMap defaults) {
  defaults.insert({{"num", "1000000"},
                   {"key_size", "24"},
                   {"value_size", "100"},
                   {"disable_auto_compactions", "true"},
                   {"statistics", "true"},
                   {"stats_level", "1"}});
  const FlagMap flags = WithDefaults(plan, defaults);
  const int64_t keys = CountOf(flags, "num");
  defaults.emplace("reads", std::to_string(std::max<int64_t>(1, keys / 4)));
  defaults.emplace(
      "write_buffer_size",
      std::to_string(std::max(kSmallestWriteBuffer,
                              keys * EntryBytes(flags) / kOverlappingFiles)));
  return WithDefaults(plan, defaults);
}

Variant SstVariant(Plan& plan, const std::string& label, const FlagMap& flags,
                   const std::vector<Stage>& stages) {
  Flags& command_line = plan.CommandLine();
  return {label, flags, stages,
          TakeFilters(command_line, TakeBits(command_line))};
}

// One process fills the database, and a second runs the measured benchmark. The
// second's counters and peak memory therefore include nothing of the fill.
std::vector<Stage> LoadThen(const std::string& fill,
                            const std::string& measured) {
  return {{{{"benchmarks", fill + ",flush"},
            {"threads", "1"},
            {"duration", "0"},
            {"disable_wal", "true"},
            {"batch_size", "1"}},
           {""}},
          {{{"benchmarks", measured}, {"use_existing_db", "true"}}}};
}

// Adds a flush after each fill, so that later reads go to SST files and not to
// the last memtable.
std::string FlushedAfterFills(const std::string& benchmarks) {
  const Strings given = Split(benchmarks, ",");
  if (given.empty()) Fail("--benchmarks lists nothing.");
  Strings list;
  for (size_t i = 0; i < given.size(); ++i) {
    list.push_back(given[i]);
    const bool flushes_next = i + 1 < given.size() && given[i + 1] == "flush";
    if (absl::StartsWith(given[i], "fill") && !flushes_next) {
      list.emplace_back("flush");
    }
  }
  return absl::StrJoin(list, ",");
}

void AddLookups(Plan& plan, const std::string& title,
                const std::string& benchmark, const FlagMap& defaults = {}) {
  AddWorkload(plan,
              {title,
               "A fill leaves overlapping files on level 0, and a new process "
               "then runs " +
                   benchmark + ".",
               kOwnWorkload,
               {SstVariant(plan, "", SstFlags(plan, defaults),
                           LoadThen("filluniquerandom", benchmark))}});
}

void PlanCompare(Plan& plan) {
  FlagMap flags = SstFlags(
      plan, {{"benchmarks",
              "fillrandom,compact,readrandom,readmissing,multireadrandom"},
             {"num", "300000"},
             {"batch_size", "32"},
             {"multiread_batched", "true"}});
  flags["benchmarks"] = FlushedAfterFills(flags["benchmarks"]);
  AddWorkload(plan, {"The whole database",
                     fmt::format("Filters at {} Bloom-equivalent bits per key. "
                                 "A flush follows every fill.",
                                 TakeBits(plan.CommandLine())),
                     {},
                     {SstVariant(plan, "", flags, {Stage{}})}});
}

void PlanFill(Plan& plan) {
  AddWorkload(
      plan,
      {"Fill",
       "Random writes, while flushes and compactions build filters behind "
       "them.",
       kOwnWorkload,
       {SstVariant(plan, "",
                   SstFlags(plan, {{"disable_auto_compactions", "false"}}),
                   {{{{"benchmarks", "fillrandom,flush"}}}})}});
}

void PlanMultiGet(Plan& plan) {
  AddLookups(plan, "MultiGet", "multireadrandom",
             {{"batch_size", "32"}, {"multiread_batched", "true"}});
}

void PlanPrefixSeek(Plan& plan) {
  Workload workload{"Prefix seeks",
                    "The filters hold prefixes only. For absent prefixes, the "
                    "checks that pass are the false positives.",
                    kOwnWorkload};
  for (const std::string& absent :
       SweepOf(plan, "seek_missing_prefix", {"false", "true"})) {
    const FlagMap flags = SstFlags(plan, {{"seek_missing_prefix", absent},
                                          {"prefix_size", "12"},
                                          {"keys_per_prefix", "4"},
                                          {"prefix_same_as_start", "true"},
                                          {"whole_key_filtering", "false"}});
    CountOf(flags, "num", CountOf(flags, "keys_per_prefix", 0));
    workload.variants.push_back(
        SstVariant(plan, IsOff(absent) ? "present prefixes" : "absent prefixes",
                   flags, LoadThen("filluniquerandom", "seekrandom")));
  }
  AddWorkload(plan, workload);
}

void PlanCache(Plan& plan) {
  Workload workload{"A tight block cache",
                    "Partitioned filters share one small cache with the index "
                    "and the data, and absent keys are looked up. Each case "
                    "gives the cache's size for each key in the database.",
                    kOwnWorkload};
  workload.reports_block_reads = true;
  FlagMap defaults = {{"cache_index_and_filter_blocks", "true"},
                      {"partition_index_and_filters", "true"},
                      {"pin_top_level_index_and_filter", "true"},
                      {"cache_high_pri_pool_ratio", "0.95"},
                      {"cache_numshardbits", "0"},
                      {"value_size", "8"}};
  const int64_t keys = CountOf(SstFlags(plan, defaults), "num");
  const double bloom_bytes = keys * TakeBits(plan.CommandLine()) / 8;
  Strings sizes;
  for (const double multiple : {0.6, 0.85, 1.1, 1.5}) {
    sizes.push_back(fmt::format("{:.0f}", multiple * bloom_bytes + 1));
  }
  for (const std::string& size : SweepOf(plan, "cache_size", sizes)) {
    defaults["cache_size"] = size;
    const FlagMap flags = SstFlags(plan, defaults);
    const double bits = 8.0 * CountOf(flags, "cache_size") / keys;
    workload.variants.push_back(
        SstVariant(plan, fmt::format("{:.1f} bits of cache", bits), flags,
                   LoadThen("fillseq", "readmissing")));
  }
  AddWorkload(plan, workload);
}

}  // namespace

std::vector<Scenario> SstScenarios() {
  return {
      {"compare", "Fill, compact and read one database, or run --benchmarks.",
       PlanCompare},
      {"fill", "Random writes, with flushes and compactions behind them.",
       PlanFill},
      {"read", "Get of present keys, through overlapping files.",
       [](Plan& plan) { AddLookups(plan, "Present keys", "readrandom"); }},
      {"read-missing", "Get of absent keys, likewise.",
       [](Plan& plan) { AddLookups(plan, "Absent keys", "readmissing"); }},
      {"multi-get", "MultiGet in batches of 32, likewise.", PlanMultiGet},
      {"prefix-seek", "Seek to present and absent prefixes, likewise.",
       PlanPrefixSeek},
      {"cache", "Block reads when the filters barely fit the block cache.",
       PlanCache},
  };
}

void PlanLargeCompaction(Plan& plan) {
  const std::string unlimited = std::to_string(kLargestCount);
  Workload workload{
      "One large compaction",
      "A new db_bench process compacts the whole database into one file.",
      kOwnWorkload,
      {SstVariant(plan, "",
                  SstFlags(plan, {{"num", "4000000"},
                                  {"value_size", "8"},
                                  {"target_file_size_base", unlimited},
                                  {"max_compaction_bytes", unlimited}}),
                  LoadThen("fillseq", "compact"))}};
  workload.reports_peak_memory = true;
  AddWorkload(plan, workload);
}

}  // namespace aleph::bench

#include "db_bench_ext/driver/flag_rules.h"

#include <fnmatch.h>

#include <array>
#include "db_bench_ext/base/prose.h"

namespace aleph::bench {
namespace {

// Names separated by spaces. A * stands for any text.
using NameList = const char*;

struct Refusal {
  NameList names;
  const char* reason;
};

constexpr std::array<Refusal, 10> kRefusals = {{
    {"cost_write_buffer_to_cache charge_* compressed_cache_size read_cache_* "
     "use_blob_cache use_shared_block_and_blob_cache blob_cache_* "
     "prepopulate_blob_cache use_uint64_comparator use_trie_index "
     "compression_manager",
     "it creates an object that does not survive the OPTIONS file through "
     "which db_bench is given its filter."},
    {"use_existing_db use_existing_keys readonly use_secondary_db "
     "secondary_path secondary_update_interval open_as_follower leader_path "
     "truth_db",
     "every run starts from a new scratch database. To compare filters on an "
     "existing one, use --from_db=DIR."},
    {"trace_file trace_replay_* block_cache_trace_* report_file "
     "report_interval_seconds backup_dir restore_dir simulate_hybrid_fs_file",
     "every run would overwrite the same file or folder. Use --json or --csv "
     "for the results."},
    {"env_uri fs_uri num_multi_db use_blob_db blob_db_* use_stderr_info_logger",
     "the filter in use is checked in the files and LOG of one plain, local "
     "database."},
    {"use_plain_table use_cuckoo_table cuckoo_hash_ratio "
     "identity_as_first_hash",
     "only block-based tables take a filter policy."},
    {"use_ribbon_filter", "choose filters with --filters=ribbon."},
    {"statistics_string", "the rates come from RocksDB's own statistics."},
    {"build_info", "it runs nothing. Give it to db_bench itself."},
    {"use_keep_filter", "db_bench sets it only after opening the database."},
    {"delete_obsolete_files_period_micros disable_seek_compaction "
     "fifo_compaction_ttl mix_accesses transaction_sleep",
     "db_bench accepts it, but ignores it."},
}};

// These may not be turned off.
constexpr NameList kNeededOn = "statistics stats_level";

constexpr NameList kPrintingFlags =
    "histogram statistics stats_interval* stats_per_interval perf_level "
    "thread_status_per_interval show_table_properties print_malloc_stats "
    "report_file_operations report_open_timing progress_reports slow_usecs "
    "simcache_size confidence_interval_only";

constexpr NameList kPrintingBenchmarks =
    "stats stats_history levelstats memstats sstables block_cache_entry_stats";

// The flags that db_bench still obeys when it is given --options_file.
constexpr NameList kWorkloadFlags =
    "options_file benchmarks num reads writes deletes threads duration "
    "key_size value_size* compression_ratio batch_size multiread_* seek_nexts "
    "reverse_iterator total_order_seek prefix_same_as_start readwritepercent "
    "read_random_exp_range sync disable_wal verify_checksum cache_size "
    "cache_numshardbits cache_type row_cache_size rate_limiter_* benchmark_* "
    "num_column_families stats_level histogram statistics stats_interval* "
    "stats_per_interval perf_level";

// With one of these on, a benchmark waits: for a disk, a limit or the clock.
constexpr NameList kWaitingFlags =
    "duration sync use_direct_* wal_dir rate_limiter_bytes_per_sec "
    "benchmark_*_rate_limit sine_write_rate sine_mix_rate simulate_hdd";

// These start threads that race the measured one, or sleep.
constexpr NameList kRacingBenchmarks =
    "*while* waitforcompaction fillsync timeseries";

bool Lists(NameList list, const std::string& name) {
  return absl::c_any_of(Split(list, " "), [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
  });
}

bool IsDefault(const std::string& value, const std::string& usual) {
  return value == usual || '"' + value + '"' == usual ||
         (usual == "false" && IsOff(value));
}

void CheckFlag(const std::string& name, const std::string& value,
               const std::string& usual) {
  if (Lists(kNeededOn, name) && IsOff(value)) {
    Fail("--{}={} is refused: the rates come from RocksDB's statistics.", name,
         value);
  }
  if (IsDefault(value, usual)) return;
  for (const Refusal& refusal : kRefusals) {
    if (Lists(refusal.names, name)) {
      Fail("--{} is refused: {}", name, refusal.reason);
    }
  }
}

}  // namespace

FlagMap AcceptFlags(const FlagMap& given, const KnownFlags& known,
                    const Strings& own_names) {
  FlagMap accepted;
  for (const auto& [name, value] : given) {
    if (known.count(name) != 0) {
      accepted[name] = value;
    } else if (absl::StartsWith(name, "no") && value == "true" &&
               known.count(name.substr(2)) != 0) {
      accepted[name.substr(2)] = "false";
    } else {
      Strings names = own_names;
      for (const auto& flag : known) names.push_back(flag.first);
      Fail(
          "--{} is not a flag of db_bench_ext, or of db_bench's benchmarks.{} "
          "See --help.",
          name, Suggestion(name, names, "--"));
    }
  }
  const bool own_options = !FlagMap(accepted)["options_file"].empty();
  for (const auto& [name, value] : accepted) {
    if (Contains(own_names, name)) Fail("--no{} is refused.", name);
    CheckFlag(name, value, known.at(name));
    if (own_options && !WorksBesideOptionsFile(name)) {
      Fail(
          "--{} is refused beside --options_file, which makes db_bench ignore "
          "most flags. Set it in that file.",
          name);
    }
  }
  if (!own_options) accepted.erase("options_file");
  return accepted;
}

bool WorksBesideOptionsFile(const std::string& name) {
  return Lists(kWorkloadFlags, name);
}

bool NeedsWallClock(const std::string& name, const std::string& value) {
  if (name == "threads") return value != "1";
  if (name == "disable_auto_compactions") return IsOff(value);
  if (name != "benchmarks") return Lists(kWaitingFlags, name) && !IsOff(value);
  return absl::c_any_of(Split(value, ",["), [](const std::string& benchmark) {
    return Lists(kRacingBenchmarks, benchmark);
  });
}

bool AsksForOutput(const FlagMap& flags) {
  for (const auto& [name, value] : flags) {
    if (Lists(kPrintingFlags, name) && !IsOff(value)) return true;
    if (name != "benchmarks") continue;
    for (const std::string& benchmark : Split(value, ",")) {
      if (Lists(kPrintingBenchmarks, benchmark)) return true;
    }
  }
  return false;
}

}  // namespace aleph::bench

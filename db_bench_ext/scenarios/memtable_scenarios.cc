// The scenarios that compare memtables through db_bench. Nothing is flushed, so
// no SST file or filter has a part in them.

#include <algorithm>

#include "db_bench_ext/scenarios/scenarios.h"
#include "db_bench_ext/scenarios/workload.h"

namespace aleph::bench {
namespace {

constexpr int64_t kUsualWriteBuffer = 64 << 20;
// Random keys seldom repeat if their range is this many times their number.
constexpr int64_t kSparseness = 1000;

Workload MemTableWorkload(const std::string& title) {
  Workload workload{
      title,
      "All entries stay in the memtable. bloom-small has 2 bits an entry and "
      "bloom-tuned 16, which takes knowing the count; bloom-large has a "
      "quarter of the write buffer. aleph is told nothing.",
      {"benchmarks", "options_file", "writes", "duration", "memtablerep",
       "skip_list_lookahead", "hash_bucket_count", "memtable_bloom_size_ratio",
       "memtable_whole_key_filtering"}};
  workload.reports_peak_memory = true;
  return workload;
}

// Only filluniquerandom makes every key present, and it has just one writer. So
// several writers are timed in a separate fillrandom, with about as many
// distinct keys.
std::vector<Stage> MemTableStages(int64_t entries, int64_t writers) {
  const Stage reads = {
      {{"benchmarks", "filluniquerandom,readrandom,readmissing"}},
      {writers == 1 ? "fill" : "", "present reads", "absent reads"}};
  if (writers == 1) return {reads};
  return {{{{"benchmarks", "fillrandom"},
            {"num", std::to_string(entries * kSparseness)},
            {"writes", std::to_string((entries + writers - 1) / writers)}},
           {"fill"}},
          reads};
}

Variant MemTableVariant(Plan& plan, const std::string& label,
                        FlagMap defaults) {
  defaults.insert({{"num", "1000000"},
                   {"key_size", "16"},
                   {"value_size", "8"},
                   {"threads", "1"},
                   {"num_column_families", "1"},
                   {"disable_auto_compactions", "true"},
                   {"disable_wal", "true"}});
  FlagMap flags = WithDefaults(plan, defaults);
  const int64_t entries = CountOf(flags, "num");
  const int64_t threads = CountOf(flags, "threads");
  const int64_t each = entries / CountOf(flags, "num_column_families");
  flags.emplace("reads", std::to_string(entries / 2 / threads + 1));
  // Twice the entries' size leaves room for the largest Bloom.
  flags.emplace("write_buffer_size",
                std::to_string(
                    std::max(kUsualWriteBuffer, 2 * each * EntryBytes(flags))));
  return {label, flags, MemTableStages(entries, threads),
          TakeMemTables(plan.CommandLine(), each,
                        CountOf(flags, "write_buffer_size"))};
}

void PlanMemTable(Plan& plan) {
  Workload workload = MemTableWorkload("One memtable");
  for (const std::string& threads : SweepOf(plan, "threads", {"1", "4"})) {
    workload.variants.push_back(MemTableVariant(
        plan, threads + (threads == "1" ? " thread" : " threads"),
        {{"threads", threads}}));
  }
  AddWorkload(plan, workload);
}

void PlanMemTableSizes(Plan& plan) {
  Workload workload = MemTableWorkload("The memtable, by entry size");
  for (const std::string& size :
       SweepOf(plan, "value_size", {"8", "100", "1000"})) {
    // Enough entries to fill half of the usual write buffer.
    const int64_t entries =
        kUsualWriteBuffer / 2 /
        EntryBytes(
            WithDefaults(plan, {{"key_size", "16"}, {"value_size", size}}));
    Variant& variant = workload.variants.emplace_back(MemTableVariant(
        plan, size + "-byte values",
        {{"value_size", size}, {"num", std::to_string(entries)}}));
    variant.label = variant.flags["num"] + " × " + variant.label;
  }
  AddWorkload(plan, workload);
}

void PlanMemTableFamilies(Plan& plan) {
  Workload workload = MemTableWorkload("The memtable, by column families");
  for (const std::string& count :
       SweepOf(plan, "num_column_families", {"4", "32"})) {
    workload.variants.push_back(
        MemTableVariant(plan, count + " column families",
                        {{"num_column_families", count}, {"num", "500000"}}));
  }
  AddWorkload(plan, workload);
}

}  // namespace

std::vector<Scenario> MemTableScenarios() {
  return {
      {"memtable", "1M small entries in one memtable; one writer, then four.",
       PlanMemTable},
      {"memtable-sizes", "The memtable with small, medium and large entries.",
       PlanMemTableSizes},
      {"memtable-families", "The memtable with 4 and 32 column families.",
       PlanMemTableFamilies},
  };
}

}  // namespace aleph::bench

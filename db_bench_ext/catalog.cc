#include "db_bench_ext/catalog.h"

#include "db_bench_ext/advice/from_db.h"
#include "db_bench_ext/check/check.h"

namespace aleph::bench {
namespace {

constexpr const char* kIntroduction =
    R"(Compares the aleph filter with RocksDB's Bloom and Ribbon filters, by running
the real db_bench with the same workload and seed for each.

  db_bench_ext
  db_bench_ext --scenario=tree
  db_bench_ext --num=5000000 --benchmarks=fillrandom,readmissing --threads=2
  db_bench_ext --scenario=bits,cache --report=report.html
  db_bench_ext --from_db=/var/lib/app/db
  db_bench_ext --from_db=/var/lib/app/db --check --expected_policy=alephfilter
  db_bench_ext --keys=keys.txt
)";

constexpr const char* kClosing = R"(
Any other flag goes to db_bench (see db_bench --help), and replaces a scenario's
own value for it. A flag that could not take effect is refused by name. An
output file is replaced only if db_bench_ext wrote it. Ctrl-C keeps the results
so far.
)";

}  // namespace

std::vector<Scenario> Scenarios() {
  std::vector<Scenario> all = SstScenarios();
  for (const auto more :
       {BuildScenarios, MemTableScenarios, TreeScenarios, ScanScenarios}) {
    absl::c_copy(more(), std::back_inserter(all));
  }
  return all;
}

std::vector<OwnFlag> OwnFlags() {
  std::vector<OwnFlag> flags = {
      {"scenario", "LIST", "Scenarios to run, or all. Default: compare."},
      {"keys", "FILE",
       "Instead, build each filter over these keys, one a line."},
      {"key_format", "text|hex", "How --keys is written. Default: text."},
      {"filters", "LIST",
       "Any of none, bloom, ribbon, aleph and aleph-compact (the default); "
       "aleph-auto, aleph-budget and ribbon-budget (with bloom and ribbon, the "
       "default for trees); aleph-ribbon-auto and aleph-ribbon-budget, which "
       "have layout=ribbon; or filter_policy strings such as alephfilter:12."},
      {"bits_per_key", "N",
       "Bloom-equivalent bits per key, fractions allowed. Default: 10. The "
       "bits and tree scenarios take a list."},
      {"bloom_bits", "N", "The same, under db_bench's name."},
      {"memtables", "LIST",
       "For the memtable scenarios: any of skiplist, bloom-small, bloom-tuned, "
       "bloom-large and aleph. Default: all."},
      {"shape", "LIST",
       "For the tree and scans scenarios: any of leveled (the default), "
       "reopened, "
       "static-levels, universal, in-order, fifo and bulk-load, or all."},
      {"keys_per_flush", "N",
       "For the same scenarios. Files and levels grow with it. Default: 8000, "
       "for a --num of 1 to 2 million."},
      {"default_sizes", "",
       "For the same scenarios: keeps RocksDB's default sizes of memtables, "
       "files and levels. It needs a --num of tens of millions."},
      {"without_listener", "",
       "For the same scenarios: leaves out alephlistener, so that aleph must "
       "infer the tree's shape."},
      {"workload", "LIST",
       "For the scans scenarios: any of integers, edges, series and paths (the "
       "default), hex, counters and uuids, or all."},
      {"baseline", "NAME",
       "What the ratios compare with. Default: bloom, or the first."},
      {"repeats", "N",
       "Runs of everything. Default: 3, and for paired timings up to 15, until "
       "they are settled."},
      {"clock", "cpu|wall",
       "Time the db_bench processes side by side on one core by CPU time, or "
       "one after another by the wall clock. Default: cpu, unless the workload "
       "waits or has several threads."},
      {"seed", "N",
       "Seed of the first repeat, the same for every filter. 0 takes the "
       "time. Default: 1."},
      {"db_bench", "PATH", "The db_bench to drive. Default: the one on PATH."},
      {"db", "DIR",
       "Where to make the scratch folder, which is removed at the end. "
       "Default: $TMPDIR, or /tmp."},
      {"json", "FILE", "Write the results, with every sample, as JSON."},
      {"csv", "FILE", "Write the figures as CSV."},
      {"report", "FILE", "Write one HTML page with plots. Needs gnuplot."},
      {"svg", "FILE", "Write the first plot alone. Needs gnuplot."},
      {"verbose", "", "Show each db_bench command and its output."},
      {"version", "", "Show the versions of aleph and RocksDB."},
      {"help", "", "Show this."},
  };
  for (const std::vector<OwnFlag>& more : {CheckFlags(), FromDbFlags()}) {
    flags.insert(flags.begin() + 1, more.begin(), more.end());
  }
  return flags;
}

std::string HelpText() {
  std::string closing = "Scenarios:\n";
  for (const Scenario& scenario : Scenarios()) {
    closing += HelpEntry(scenario.name, scenario.summary);
  }
  return FlagsHelp(kIntroduction, OwnFlags(), closing + kClosing);
}

void PlanRun(Plan& plan) {
  Flags& flags = plan.CommandLine();
  const auto folder = flags.Take("from_db");
  const auto key_file = flags.Take("keys");
  Strings names;
  for (const Scenario& scenario : Scenarios()) {
    names.emplace_back(scenario.name);
  }
  Strings chosen = flags.TakeList("scenario");
  if (Contains(chosen, "all")) chosen = names;
  if (chosen.empty() && !folder && !key_file) chosen = {names[0]};
  names.emplace_back("all");  // An error message then lists "all" too.

  for (const std::string& name : chosen) {
    plan.BeginScenario(name);
    Scenarios()[IndexOfChoice("scenario", name, names)].add_to(plan);
  }
  if (folder) {
    plan.BeginScenario("from_db");
    PlanFromDb(plan, *folder);
  }
  if (key_file) {
    plan.BeginScenario("keys");
    PlanKeyFile(plan, *key_file);
  }
}

}  // namespace aleph::bench

// The scenarios that measure range scans in whole trees, in this process.

#include "core/scan/scan_builder.h"
#include "db_bench_ext/scenarios/scenarios.h"
#include "db_bench_ext/scenarios/tree_flags.h"
#include "db_bench_ext/tree/scan_trees.h"

namespace aleph::bench {
namespace {

constexpr size_t kUsualWorkloads = 4;

const std::vector<ScanCandidate> kScanCandidates = {
    {"none", tree::Scanner::kPlain},
    {"prefix-bloom", tree::Scanner::kPrefixBloom},
    {"aleph-scan", tree::Scanner::kAleph, 2},
    {"aleph-scan-full", tree::Scanner::kAleph, internal::scan::kNoCap}};

std::vector<tree::ScanWorkload> TakeWorkloads(Flags& flags,
                                              const TreeSetup& setup) {
  const auto all = tree::ScanWorkloads(setup.keys, setup.recipe.seed);
  Strings names;
  for (const tree::ScanWorkload& one : all) names.push_back(one.name);
  Strings chosen = flags.TakeList("workload");
  if (chosen.empty()) chosen = {names.begin(), names.begin() + kUsualWorkloads};
  if (Contains(chosen, "all")) chosen = names;
  std::vector<tree::ScanWorkload> workloads;
  for (const std::string& name : chosen) {
    auto& one =
        workloads.emplace_back(all[IndexOfChoice("workload", name, names)]);
    one.best_prefix_bytes =
        flags.TakeInteger("prefix_size", one.best_prefix_bytes, 1, 255);
  }
  return workloads;
}

void RecordScans(const std::string& label, const tree::ScanWorkload& workload,
                 const ScanResults& results, bool from_disk, Section& section) {
  section.cases.push_back({label});
  for (size_t i = 0; i < results.trees.size(); ++i) {
    const ScanResults::Tree& tree = results.trees[i];
    Figures figures = {
        {kFilterSize, tree.bits_per_key},
        {TimeMetric("compaction", "ns/key"), tree.compaction_ns_per_key}};
    for (size_t kind = 0; kind < workload.scans.size(); ++kind) {
      const std::string& name = workload.scans[kind].name;
      figures.push_back({{name, "blocks", false}, tree.scans[kind].blocks});
      if (i == 0 && !from_disk) {
        figures.push_back(
            {{name + ", least", "blocks", false}, results.least_blocks[kind]});
      }
      for (const double time : tree.scans[kind].microseconds) {
        figures.emplace_back(TimeMetric(name + ", time", "µs",
                                        from_disk ? kWallClock : kCpuClock),
                             time);
      }
    }
    section.Record(section.cases.size() - 1, i, figures);
  }
}

void PlanScans(Plan& plan, bool from_disk) {
  Flags& flags = plan.CommandLine();
  TreeSetup setup = TakeTreeSetup(plan, tree::ScanRecipe());
  const std::string parent = ScratchParent(flags);
  if (from_disk && !ReadsReachADisk(parent)) {
    Fail(
        "the scratch folder is in memory, or has no direct reads. Name "
        "another with --db=DIR.");
  }
  setup.direct_reads = from_disk;
  const auto workloads = TakeWorkloads(flags, setup);
  const auto shapes = TakeShapes(flags);

  std::vector<Candidate> names;
  names.reserve(kScanCandidates.size());
  for (const ScanCandidate& one : kScanCandidates) {
    names.push_back({one.name, {}});
  }
  Section section =
      plan.NewSection(from_disk ? "Range scans, from disk"
                                : "Range scans, from the block cache",
                      names, "none");
  section.notes = {
      fmt::format(
          "Each candidate gets a real database with the same {} keys, {} to a "
          "flush. Figures are means over the last {} flushes. prefix-bloom has "
          "10 bits for each prefix of the best length. aleph-scan has at most "
          "2 bits per key in the last level, and aleph-scan-full no such cap.",
          setup.keys, setup.recipe.keys_per_flush, kScannedFlushes),
      from_disk ? "Reads are direct, with no block cache. Scans are timed in "
                  "turns, by the wall clock less any wait for a core."
                : "Least is what a filter with no false positives would read. "
                  "Scans are timed in turns, by CPU time."};
  plan.Add(section, shapes.size() * workloads.size(),
           [=](Section& filled, Progress& progress) mutable {
             for (const auto& [shape_name, shape] : shapes) {
               for (const tree::ScanWorkload& workload : workloads) {
                 const std::string label = workload.name + ", " + shape_name;
                 progress.Begin(filled.scenario + ", " + label);
                 setup.recipe.shape = shape;
                 setup.recipe.key = workload.key;
                 const ScratchFolder folder(parent);
                 RecordScans(label, workload,
                             GrowAndScan(folder.Path(), setup, workload,
                                         kScanCandidates),
                             from_disk, filled);
               }
             }
           });
}

}  // namespace

std::vector<Scenario> ScanScenarios() {
  return {{"scans",
           "Blocks and time of short range scans, with no filter, a prefix "
           "Bloom filter and aleph's scan filter.",
           [](Plan& plan) { PlanScans(plan, false); }},
          {"scans-disk", "The same scans, with every block read from disk.",
           [](Plan& plan) { PlanScans(plan, true); }}};
}

}  // namespace aleph::bench

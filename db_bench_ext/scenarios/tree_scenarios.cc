// The scenarios that fill a whole tree for each filter, in this process.

#include <map>
#include <memory>

#include "db_bench_ext/scenarios/scenarios.h"
#include "db_bench_ext/scenarios/tree_flags.h"

namespace aleph::bench {
namespace {

constexpr const char* kAbsentWaste = "wasted reads, absent";

std::pair<Metric, double> PerThousand(const char* name, double reads,
                                      double lookups) {
  return {{name, "per 1000", false, lookups, 1000}, 1000 * reads / lookups};
}

// With no lookups counted, the last two are 0 / 0, and are left out.
Figures CountedFigures(const tree::LevelCounts& counts, double lookups) {
  return {{kFilterSize, 8 * counts.filter_bytes / counts.keys},
          {kFilterTotal, counts.filter_bytes / tree::kCountedFlushes},
          PerThousand(kAbsentWaste, counts.absent_wasted, lookups),
          PerThousand("wasted reads, present", counts.present_wasted, lookups)};
}

Figures TreeFigures(const TreeSetup& setup, const TreeResult& result) {
  const bool from_disk = setup.cache_bytes != 0;
  const char* clock = from_disk ? kWallClock : kCpuClock;
  Figures figures =
      CountedFigures(result.counts.Total(), result.counts.lookups);
  if (from_disk) {
    figures.push_back(PerThousand("blocks read, absent",
                                  result.absent.blocks_read,
                                  result.absent.lookups));
  } else {
    figures.push_back(
        {{"builder peak", "bytes", false}, 1.0 * result.builder_peak});
  }
  for (int i = 0; i < setup.repeats; ++i) {
    figures.emplace_back(TimeMetric("absent key", "µs", clock),
                         result.absent.microseconds[i]);
    figures.emplace_back(TimeMetric("present key", "µs", clock),
                         result.present.microseconds[i]);
  }
  return figures;
}

// The results of the cases that have finished, by case and filter.
using TreeResults = std::vector<std::vector<TreeResult>>;

std::shared_ptr<const TreeResults> AddTrees(
    Plan& plan, Section section, const std::vector<TreeCase>& cases) {
  const TreeSetup& setup = cases[0].setup;
  section.notes.insert(
      section.notes.begin(),
      fmt::format("Each filter gets a real database with the same {} keys, {} "
                  "to a flush. Figures are means over the last {} flushes.",
                  setup.keys, setup.recipe.keys_per_flush,
                  tree::kCountedFlushes));
  for (const TreeCase& one : cases) section.cases.push_back({one.label});
  const auto results = std::make_shared<TreeResults>();
  plan.Add(section, cases.size() * kTreeSteps,
           [cases, results, parent = ScratchParent(plan.CommandLine())](
               Section& filled, Progress& progress) {
             for (const TreeCase& one : cases) {
               const ScratchFolder folder(parent);
               results->push_back(GrowTrees(
                   folder.Path(), one.setup, one.filters,
                   [&](const std::string& step) {
                     progress.Begin(fmt::format("{}, {}: {}", filled.scenario,
                                                one.label, step));
                   }));
               for (size_t i = 0; i < one.filters.size(); ++i) {
                 filled.Record(results->size() - 1, i,
                               TreeFigures(one.setup, results->back()[i]));
               }
             }
           });
  return results;
}

void RecordLevels(const std::string& label,
                  const std::vector<TreeResult>& results, Section& section) {
  std::map<int, std::vector<size_t>> filters_by_level;
  for (size_t i = 0; i < results.size(); ++i) {
    for (const auto& level : results[i].counts.levels) {
      filters_by_level[level.first].push_back(i);
    }
  }
  for (const auto& [level, filters] : filters_by_level) {
    section.cases.push_back({fmt::format("{}, level {}", label, level)});
    for (const size_t i : filters) {
      const tree::Counts& counts = results[i].counts;
      section.Record(section.cases.size() - 1, i,
                     CountedFigures(counts.levels.at(level), counts.lookups));
    }
  }
}

void PlanTree(Plan& plan) {
  Flags& flags = plan.CommandLine();
  TreeSetup setup = TakeTreeSetup(plan);
  const int64_t lookups = flags.TakeInteger("reads", 240'000, 1, INT32_MAX);
  setup.recipe.lookups =
      (lookups + tree::kCountedFlushes - 1) / tree::kCountedFlushes;
  std::vector<double> sweep = TakeBitsList(flags);
  if (sweep.empty()) sweep = {TakeBits(flags)};
  const std::vector<TreeCase> cases = TakeTreeCases(flags, setup, sweep);

  Section section = plan.NewSection("The whole tree", cases[0].filters);
  section.notes = {
      "ribbon and aleph-auto aim at Bloom's wasted reads, and those named "
      "-budget at Bloom's memory. Wasted reads are per 1000 lookups of absent "
      "keys, or of present ones. The builder's peak is the largest of any "
      "file. Lookups are timed in turns, by CPU time."};
  if (cases.size() == sweep.size()) section.trade_off = kAbsentWaste;
  const auto results = AddTrees(plan, section, cases);

  Section levels =
      plan.NewSection("The whole tree, by level", cases[0].filters);
  levels.shows_ratios = false;
  plan.Add(levels, 0, [cases, results](Section& filled, Progress&) {
    for (size_t i = 0; i < cases.size(); ++i) {
      RecordLevels(cases[i].label, (*results)[i], filled);
    }
  });
}

void PlanTreeFromDisk(Plan& plan) {
  Flags& flags = plan.CommandLine();
  TreeSetup setup = TakeTreeSetup(plan);
  const double bits = TakeBits(flags);
  // The default cache holds twice Bloom's filters, plus an index entry of 32
  // bytes for each 4 KiB data block.
  const double entry_bytes = kEntryBytes + setup.recipe.value_bytes;
  const double usual = setup.keys * (2 * bits / 8 + entry_bytes * 32 / 4096);
  setup.cache_bytes = flags.TakeInteger("cache_size", usual, 1, kLargestCount);
  setup.direct_reads = ReadsReachADisk(ScratchParent(flags));
  setup.recipe.lookups = 0;
  const std::vector<TreeCase> cases = TakeTreeCases(flags, setup, {bits});

  Section section =
      plan.NewSection("The whole tree, read from disk", cases[0].filters);
  section.notes = {
      fmt::format(
          "Filters, index and data share a block cache of {} bytes. Lookups "
          "are timed in turns, by the wall clock less any wait for a core.",
          setup.cache_bytes),
      setup.direct_reads
          ? "Reads are direct: they bypass the page cache."
          : "WARNING: the scratch folder is in memory, or has no direct reads, "
            "so these times are not a disk's. Name another with --db=DIR."};
  AddTrees(plan, section, cases);
}

}  // namespace

std::vector<Scenario> TreeScenarios() {
  return {{"tree",
           "Filter memory and wasted reads over a whole tree, in total and by "
           "level.",
           PlanTree},
          {"tree-disk",
           "Lookups in such a tree, with direct reads and a block cache that "
           "has to hold the filters.",
           PlanTreeFromDisk}};
}

}  // namespace aleph::bench

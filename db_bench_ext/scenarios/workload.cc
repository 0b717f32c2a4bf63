#include "db_bench_ext/scenarios/workload.h"

#include <map>
#include <memory>

#include "db_bench_ext/driver/flag_rules.h"
#include "db_bench_ext/driver/route.h"
#include "db_bench_ext/scenarios/clock.h"

namespace aleph::bench {
namespace {

// A memtable entry's bytes for its sequence number, lengths and skip-list
// links.
constexpr int64_t kEntryOverhead = 32;
// db_bench seeds its threads with the numbers that follow --seed, so the
// repeats' seeds are this far apart.
constexpr int64_t kSeedStep = 1000;

// The flags that every variant has, with one value.
Strings SharedFlags(const Workload& workload) {
  Strings shared;
  for (const auto& flag : workload.variants[0].flags) {
    const auto has_it = [&](const Variant& variant) {
      return absl::c_linear_search(variant.flags, flag);
    };
    if (absl::c_all_of(workload.variants, has_it)) {
      shared.push_back(fmt::format("--{}={}", flag.first, flag.second));
    }
  }
  return shared;
}

// Runs the trials of one workload, and turns each into figures.
class WorkloadRunner {
 public:
  WorkloadRunner(Plan& plan, Workload workload, Section& section)
      : workload_(std::move(workload)), seed_(plan.Seed()) {
    for (const Variant& variant : workload_.variants) {
      routes_.emplace_back(plan.Driver(), variant.flags, section);
      idle_commands_.push_back(section.commands.back());
      section.commands.pop_back();
      const std::string reason =
          ReasonToRunAlone(plan, variant, routes_.back());
      section.cases.push_back({variant.label});
      section.cases.back().paired = reason.empty();
      section.AddNote(
          reason.empty() ? "Timed side by side on one core, by CPU time; a "
                           "fill's includes its flush."
                         : fmt::format("Because of {}, timed one after another "
                                       "by the wall clock, which is noisier.",
                                       reason));
    }
  }

  std::vector<Figures> Run(size_t case_index, const Team& team, int repeat,
                           Section& section) {
    const Variant& variant = workload_.variants[case_index];
    if (team[0] == 0 && repeat == 0) {
      section.commands.emplace_back("# The idle run");
      section.commands.push_back(idle_commands_[case_index]);
    }
    const std::string seed = std::to_string(seed_ + repeat * kSeedStep);
    std::vector<FlagMap> stages;
    for (const Stage& stage : variant.stages) {
      stages.emplace_back(stage.flags)["seed"] = seed;
    }
    std::vector<Candidate> chosen;
    for (const size_t i : team) chosen.push_back(variant.candidates[i]);
    const bool paired = section.cases[case_index].paired;
    const std::vector<Trial> trials =
        routes_[case_index].Run(chosen, paired, stages, section);
    std::vector<Figures> figures;
    for (size_t i = 0; i < trials.size(); ++i) {
      CompareFound(variant, chosen[i], seed, trials[i].outputs.back(), section);
      figures.push_back(FiguresOf(variant, chosen[i], trials[i],
                                  paired ? kCpuClock : kWallClock));
    }
    return figures;
  }

 private:
  Figures FiguresOf(const Variant& variant, const Candidate& chosen,
                    const Trial& trial, const char* clock) const {
    Figures figures;
    for (size_t i = 0; i < variant.stages.size(); ++i) {
      AddTimings(variant.stages[i], trial.outputs[i], clock, figures);
    }
    if (chosen.IsFilter()) {
      AddFilterFigures(trial, figures);
    } else {
      figures.push_back({{"filter memory", "bytes/entry", false},
                         trial.filter_size / CountOf(variant.flags, "num")});
    }
    if (workload_.reports_peak_memory) {
      figures.push_back({{"process peak", "bytes"}, trial.peak_resident_bytes});
    }
    return figures;
  }

  static void AddTimings(const Stage& stage, const Output& output,
                         const char* clock, Figures& figures) {
    std::map<std::string, int> uses;
    for (size_t i = 0; i < output.timings.size(); ++i) {
      const Timing& timing = output.timings[i];
      std::string name =
          i < stage.names.size() ? stage.names[i] : timing.benchmark;
      if (name.empty()) continue;
      if (const int use = ++uses[name]; use > 1) {
        name += fmt::format(" #{}", use);
      }
      if (timing.benchmark == "compact" || timing.operations <= 1) {
        figures.push_back({TimeMetric(name, "seconds", clock),
                           timing.micros_per_operation / 1e6});
      } else {
        figures.push_back(
            {TimeMetric(name, "ops/s", clock), timing.operations_per_second});
      }
    }
  }

  // A figure for which nothing was counted is 0 / 0, which Record() leaves out.
  void AddFilterFigures(const Trial& trial, Figures& figures) const {
    const Output& output = trial.outputs.back();
    const FilterAnswers& answers = trial.answers;
    figures.emplace_back(kFilterSize, trial.filter_size);
    figures.emplace_back(kFalsePositives,
                         100 * answers.false_positives /
                             (answers.false_positives + answers.rejected));
    figures.push_back(
        {{"prefix checks passed", "%"},
         100 - 100 * answers.prefixes_rejected / answers.prefixes_checked});
    if (!workload_.reports_block_reads) return;
    const double thousands = output.timings.back().operations / 1000;
    figures.push_back({{"filter blocks read", "per 1000 lookups"},
                       output.Count("block.cache.filter.miss") / thousands});
    figures.push_back({{"all blocks read", "per 1000 lookups"},
                       output.Count("block.cache.miss") / thousands});
  }

  // With the same seed every candidate must find the same keys, and this adds a
  // warning if not. Runs that depend on --duration or on a concurrent writer
  // are not compared.
  void CompareFound(const Variant& variant, const Candidate& candidate,
                    const std::string& seed, const Output& output,
                    Section& section) {
    if (!IsOff(FlagMap(variant.flags)["duration"])) return;
    std::string found;
    for (const Timing& timing : output.timings) {
      if (absl::StrContains(timing.benchmark, "while")) break;
      if (!timing.found.empty()) {
        found += fmt::format(" {} in {};", timing.found, timing.benchmark);
      }
    }
    const auto& first =
        found_.try_emplace(variant.label + seed, candidate.name, found)
            .first->second;
    if (first.second != found) {
      section.AddNote(fmt::format(
          "WARNING: with seed {}, {} found{} but {} found{} unless these flags "
          "drop data by age or size, a filter is hiding keys.",
          seed, first.first, first.second, candidate.name, found));
    }
  }

  Workload workload_;
  int64_t seed_;
  std::vector<Route> routes_;  // By variant, as are the idle commands.
  Strings idle_commands_;
  // By variant and seed: the candidate that ran first, and what it found.
  std::map<std::string, std::pair<std::string, std::string>> found_;
};

}  // namespace

FlagMap WithDefaults(Plan& plan, const FlagMap& defaults) {
  FlagMap flags = plan.Driver().UserFlags();
  const bool own_options = flags.count("options_file") != 0;
  for (const auto& flag : defaults) {
    if (!own_options || WorksBesideOptionsFile(flag.first)) flags.insert(flag);
  }
  return flags;
}

Strings SweepOf(Plan& plan, const std::string& flag, const Strings& values) {
  const FlagMap& given = plan.Driver().UserFlags();
  return given.count(flag) != 0 ? Strings{given.at(flag)} : values;
}

int64_t CountOf(const FlagMap& flags, const std::string& name, int64_t min) {
  return ParseInteger(name, flags.at(name), min, kLargestCount);
}

int64_t EntryBytes(const FlagMap& flags) {
  constexpr int64_t kLargestPart = 1 << 20;
  return ParseInteger("key_size", flags.at("key_size"), 1, kLargestPart) +
         ParseInteger("value_size", flags.at("value_size"), 0, kLargestPart) +
         kEntryOverhead;
}

void AddWorkload(Plan& plan, const Workload& workload) {
  const std::vector<Candidate>& candidates = workload.variants[0].candidates;
  Section section =
      plan.NewSection(workload.title, candidates,
                      candidates[0].IsFilter() ? "bloom" : "skiplist");
  for (const std::string& flag : workload.fixed_flags) {
    if (plan.Driver().UserFlags().count(flag) != 0) {
      Fail(
          "--{} is refused: the {} scenario sets it itself. The compare "
          "scenario takes it.",
          flag, section.scenario);
    }
  }
  for (const Candidate& candidate : candidates) {
    if (candidate.UsesAleph()) plan.Driver().RequirePlugin();
  }
  section.notes = {workload.description};
  section.flags = SharedFlags(workload);
  const auto runner = std::make_shared<WorkloadRunner>(plan, workload, section);
  plan.AddRepeated(std::move(section), [runner](auto&&... arguments) {
    return runner->Run(arguments...);
  });
}

}  // namespace aleph::bench

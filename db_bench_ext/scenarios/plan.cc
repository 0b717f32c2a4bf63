#include "db_bench_ext/scenarios/plan.h"

#include <chrono>
#include <cmath>
#include <ctime>
#include <utility>

namespace aleph::bench {
namespace {

constexpr int kDefaultRepeats = 3;
constexpr int kMostRepeats = 1000;

// Further repeats of a paired case end at this many, or after this long.
constexpr int kMostPairedRepeats = 15;
constexpr std::chrono::seconds kLongestPairedCase(90);

// Whether each timing ratio's interval is as narrow as kTimingResolution, or is
// at most a quarter of the ratio's distance from 1.
bool PreciseEnough(const Section& section, const Case& one) {
  constexpr double kWidestFractionOfDifference = 0.25;
  for (const Row& row : one.rows) {
    for (size_t i = 0; i < row.samples.size(); ++i) {
      const auto summary = row.Summarize(i, section.baseline);
      if (row.metric.clock.empty() || !summary || !summary->paired) continue;
      const measure::Ratio& ratio = *summary->paired;
      if (std::log(ratio.high / ratio.value) >
          std::max(
              measure::kTimingResolution,
              kWidestFractionOfDifference * std::abs(std::log(ratio.value)))) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace

Plan::Plan(Flags& flags)
    : flags_(flags),
      repeats_(flags.TakeInteger("repeats", kDefaultRepeats, 1, kMostRepeats)),
      most_paired_repeats_(flags.Take("repeats") ? repeats_
                                                 : kMostPairedRepeats) {}

int64_t Plan::Seed() {
  static const int64_t kNow = std::time(nullptr);
  const int64_t seed = flags_.TakeInteger("seed", 1, 0, INT64_MAX / 2);
  return seed == 0 ? kNow : seed;
}

const DbBench& Plan::Driver() {
  if (!db_bench_) db_bench_.emplace(flags_);
  return *db_bench_;
}

Section Plan::NewSection(const std::string& title,
                         const std::vector<Candidate>& candidates,
                         const std::string& usual_baseline) {
  Section section{scenario_, title};
  for (const Candidate& candidate : candidates) {
    section.candidates.push_back(candidate.name);
    if (!Contains(baselines_, candidate.name)) {
      baselines_.push_back(candidate.name);
    }
  }
  for (const std::string& name :
       {usual_baseline, flags_.Take("baseline").value_or("")}) {
    for (size_t i = 0; i < candidates.size(); ++i) {
      if (candidates[i].name == name) section.baseline = i;
    }
  }
  return section;
}

void Plan::Add(Section section, size_t steps,
               std::function<void(Section&, Progress&)> run) {
  experiments_.push_back({std::move(section), std::move(run)});
  steps_ += steps;
}

void Plan::AddRepeated(Section section, TrialFunction trial) {
  size_t steps = 0;
  for (const Case& one : section.cases) {
    steps += one.paired ? most_paired_repeats_
                        : repeats_ * section.candidates.size();
  }
  Add(std::move(section), steps,
      [this, trial = std::move(trial)](Section& filled, Progress& progress) {
        for (size_t one = 0; one < filled.cases.size(); ++one) {
          Repeat(filled, one, trial, progress);
        }
      });
}

void Plan::Repeat(Section& section, size_t case_index,
                  const TrialFunction& trial, Progress& progress) const {
  const Case& one = section.cases[case_index];
  const size_t count = section.candidates.size();
  const int most = one.paired ? most_paired_repeats_ : repeats_;
  const auto deadline = std::chrono::steady_clock::now() + kLongestPairedCase;
  for (int repeat = 0; repeat < most; ++repeat) {
    if (repeat >= repeats_ && (PreciseEnough(section, one) ||
                               std::chrono::steady_clock::now() > deadline)) {
      progress.Skip(most - repeat);
      return;
    }
    std::vector<Team> teams(one.paired ? 1 : count);
    for (size_t turn = 0; turn < count; ++turn) {
      teams[turn % teams.size()].push_back((turn + repeat) % count);
    }
    for (const Team& team : teams) {
      progress.Begin(fmt::format(
          "{}{}{}: {}, repeat {}", section.scenario,
          one.label.empty() ? "" : ", ", one.label,
          one.paired ? "all" : section.candidates[team[0]], repeat + 1));
      const std::vector<Figures> figures =
          trial(case_index, team, repeat, section);
      for (size_t i = 0; i < team.size(); ++i) {
        section.Record(case_index, team[i], figures[i]);
      }
    }
  }
}

void Plan::Run(Results& results) {
  flags_.RefuseUntaken();
  if (const auto name = flags_.Take("baseline");
      name && !Contains(baselines_, *name)) {
    Fail("--baseline={} is not in this run. Choose from {}.", *name,
         absl::StrJoin(baselines_, ", "));
  }
  if (db_bench_) {
    results.facts.emplace_back("db_bench", db_bench_->Description());
  }
  Progress progress(steps_);
  for (Experiment& experiment : experiments_) {
    results.sections.push_back(std::move(experiment.section));
    experiment.run(results.sections.back(), progress);
  }
}

}  // namespace aleph::bench

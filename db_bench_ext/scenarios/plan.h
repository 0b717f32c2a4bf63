// A run has two phases. Planning reads and checks every flag, so that a mistake
// is reported at once. Only then do the experiments run.

#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "db_bench_ext/cli/flags.h"
#include "db_bench_ext/cli/progress.h"
#include "db_bench_ext/driver/candidate.h"
#include "db_bench_ext/driver/db_bench.h"
#include "db_bench_ext/report/results.h"

namespace aleph::bench {

// The most that a count such as --num may be.
inline constexpr int64_t kLargestCount = int64_t{1} << 40;

// Candidates that are measured at the same time, as indexes into
// Section::candidates.
using Team = std::vector<size_t>;

// Measures a team in one case, once. Returns figures in the team's order.
using TrialFunction = std::function<std::vector<Figures>(
    size_t case_index, const Team& team, int repeat, Section& section)>;

class Plan {
 public:
  // `flags` must outlive the plan.
  explicit Plan(Flags& flags);

  Flags& CommandLine() { return flags_; }
  int Repeats() const { return repeats_; }
  // The most repeats that a paired case may get.
  int MostRepeats() const { return most_paired_repeats_; }
  int64_t Seed();

  // Finds and checks db_bench on first use. The result lives as long as the
  // plan.
  const DbBench& Driver();

  // A section with these candidates, and the baseline that the user chose.
  Section NewSection(const std::string& title,
                     const std::vector<Candidate>& candidates,
                     const std::string& usual_baseline = "bloom");

  // `run` fills the section, and calls Progress::Begin() `steps` times.
  void Add(Section section, size_t steps,
           std::function<void(Section&, Progress&)> run);

  // Adds an experiment that repeats `trial`, and finishes each case before the
  // next. In a paired case, all the candidates are one team. In any other, each
  // runs alone, and all run once before any runs again. Each repeat starts with
  // a different candidate. Without --repeats, a paired case is repeated until
  // its timing ratios are precise enough, up to 15 times or for 90 seconds.
  void AddRepeated(Section section, TrialFunction trial);

  // Names the scenario of the sections added from now on.
  void BeginScenario(const std::string& name) { scenario_ = name; }

  // Fails if a flag was given that planning did not read. Otherwise runs every
  // experiment. If an exception cuts that short, `results` has all that was
  // finished.
  void Run(Results& results);

 private:
  struct Experiment {
    Section section;
    std::function<void(Section&, Progress&)> run;
  };

  void Repeat(Section& section, size_t case_index, const TrialFunction& trial,
              Progress& progress) const;

  Flags& flags_;
  int repeats_;
  int most_paired_repeats_;
  std::optional<DbBench> db_bench_;
  std::string scenario_;
  std::vector<Experiment> experiments_;
  size_t steps_ = 0;
  Strings baselines_;  // Every name that --baseline could have.
};

}  // namespace aleph::bench

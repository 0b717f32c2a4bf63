// The scenarios that build one filter over a list of keys.

#include <memory>

#include "benchmarks/support/paired_timer.h"
#include "db_bench_ext/data/key_file.h"
#include "db_bench_ext/scenarios/builds.h"
#include "db_bench_ext/scenarios/scenarios.h"

namespace aleph::bench {
namespace {

constexpr int64_t kMostBuiltKeys = 1'000'000'000;
constexpr int64_t kSmallestSweptFile = 1000;
constexpr const char* kBuildNote =
    "Built in this process through RocksDB's filter interface. Build time is "
    "CPU time, and the builder's peak includes the finished filter.";

size_t TakeAbsentQueries(Flags& flags) {
  return flags.TakeInteger("reads", 2'000'000, 1, kLargestCount);
}

// Times one repeat of the team's builds. Size, rate and memory do not depend on
// timing, so they are measured only in the first repeat.
std::vector<Figures> BuildTeam(const std::vector<Candidate>& filters,
                               const Team& team, int repeat,
                               const measure::KeyList& keys,
                               size_t absent_queries) {
  constexpr size_t kFewestTimedKeys = 100'000;
  const size_t count = keys.size();
  std::vector<Figures> figures(team.size());
  std::vector<measure::Work> builds;
  for (const size_t i : team) {
    builds.emplace_back([&, policy = measure::Policy(filters[i].Policy())](
                            size_t begin, size_t end) {
      for (; begin < end; ++begin) measure::BuildFile(policy, keys, count);
    });
  }
  const std::vector<double> nanos = measure::TimeJobInTurns(
      builds, 1 + kFewestTimedKeys / std::max<size_t>(count, 100));
  for (size_t i = 0; i < team.size(); ++i) {
    figures[i] = {{TimeMetric("build time", "ns/key"), nanos[i] / count}};
    if (repeat > 0) continue;
    const measure::Measurement built =
        MeasureBuild(filters[team[i]], keys, absent_queries);
    figures[i] = {
        {kFilterSize, 8.0 * built.bytes / count},
        {BuiltRate(absent_queries),
         100.0 * built.false_positives / built.absent_queries},
        figures[i][0],
        {{"builder peak", "bytes/key", false}, 1.0 * built.peak_bytes / count}};
  }
  return figures;
}

// `filters` and `counts` each have one element for each case.
void AddSweep(Plan& plan, Section section,
              const std::vector<std::vector<Candidate>>& filters,
              const std::vector<size_t>& counts) {
  const size_t queries = TakeAbsentQueries(plan.CommandLine());
  section.notes = {kBuildNote,
                   fmt::format("Generated 24-byte keys; each rate is over {} "
                               "absent ones.",
                               queries)};
  for (Case& one : section.cases) one.paired = true;
  plan.AddRepeated(std::move(section), [=](size_t one, const Team& team,
                                           int repeat, Section&) {
    // Ribbon has to retry on a few sets of keys, which takes longer. So each
    // repeat has its own keys.
    measure::KeyList keys;
    keys.GenerateUpTo(measure::kPresent + repeat, counts[one]);
    return BuildTeam(filters[one], team, repeat, keys, queries);
  });
}

void PlanBitsSweep(Plan& plan) {
  Flags& flags = plan.CommandLine();
  std::vector<double> sweep = TakeBitsList(flags);
  if (sweep.empty()) sweep = {4, 6, 8, 10, 12, 14, 16, 20};
  absl::c_sort(sweep);
  const size_t keys = flags.TakeInteger("num", 1'000'000, 1, kMostBuiltKeys);
  Section section =
      plan.NewSection(fmt::format("Bits per key, over {} keys", keys),
                      TakeBuilders(flags, sweep[0]));
  section.x_axis = {"Bloom-equivalent bits per key"};
  section.trade_off = kFalsePositives.name;
  std::vector<std::vector<Candidate>> filters;
  for (const double bits : sweep) {
    section.cases.push_back({fmt::format("{} bits", bits), bits});
    filters.push_back(TakeBuilders(flags, bits));
  }
  for (const Candidate& filter : filters[0]) {
    if (!filter.FollowsBits()) {
      Fail("--filters={} fixes its own bits, which this scenario varies.",
           filter.name);
    }
  }
  AddSweep(plan, section, filters, std::vector<size_t>(sweep.size(), keys));
}

void PlanKeysPerFile(Plan& plan) {
  Flags& flags = plan.CommandLine();
  std::vector<size_t> counts = {static_cast<size_t>(
      flags.TakeInteger("num", 10'000'000, 1, kMostBuiltKeys))};
  while (counts[0] / 10 >= kSmallestSweptFile) {
    counts.insert(counts.begin(), counts[0] / 10);
  }
  const std::vector<Candidate> filters = TakeBuilders(flags, TakeBits(flags));
  Section section = plan.NewSection("Keys per file", filters);
  section.x_axis = {"keys in the file", 10};
  for (const size_t count : counts) {
    section.cases.push_back({fmt::format("{} keys", count), 1.0 * count});
  }
  AddSweep(plan, section, {counts.size(), filters}, counts);
  PlanLargeCompaction(plan);
}

}  // namespace

std::vector<Scenario> BuildScenarios() {
  return {
      {"bits", "False positives against size, from 4 to 20 bits per key.",
       PlanBitsSweep},
      {"keys-per-file",
       "Builder memory and build time by file size, then the process's peak "
       "memory in one large compaction.",
       PlanKeysPerFile},
  };
}

void PlanKeyFile(Plan& plan, const std::string& path) {
  Flags& flags = plan.CommandLine();
  const std::string format = flags.Take("key_format").value_or("text");
  IndexOfChoice("key_format", format, {"text", "hex"});
  const std::vector<Candidate> filters = TakeBuilders(flags, TakeBits(flags));
  const size_t queries = TakeAbsentQueries(flags);
  const auto file = std::make_shared<KeyFile>(
      ReadKeyFile(path, format == "hex" ? KeyFormat::kHex : KeyFormat::kText));
  Section section = plan.NewSection("The keys in " + path, filters);
  section.cases = {{fmt::format("{} keys", file->keys.size())}};
  section.notes = {kBuildNote,
                   fmt::format("Read as {}; {} repeated lines were left out. "
                               "Each rate is over {} generated absent keys.",
                               format, file->repeated, queries)};
  if (file->padded > 0) {
    section.notes.push_back(
        fmt::format("{} keys begin or end with a space or a tab, which was "
                    "kept as part of the key.",
                    file->padded));
  }
  section.cases[0].paired = true;
  plan.AddRepeated(
      section, [=](size_t, const Team& team, int repeat, Section&) {
        return BuildTeam(filters, team, repeat, file->keys, queries);
      });
}

}  // namespace aleph::bench

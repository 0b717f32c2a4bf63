#include "db_bench_ext/check/verdict.h"

#include <fmt/core.h>

namespace aleph::bench {
namespace {

constexpr const char* kExpectedPolicy = "the expected policy";

// Catches a lost plugin before any file shows it, and when all files have
// filters that RocksDB can read, as with layout=ribbon.
void CompareWithExpected(const SurveyedFamily& family,
                         const NamedPolicy& expected, Caveats& faults) {
  const NamedPolicy& policy = family.options.policy;
  if (!policy.known) return;
  if ((expected.is_aleph && !policy.is_aleph) ||
      (expected.writes_filters && !policy.writes_filters)) {
    faults.Add(
        family.name,
        fmt::format("{} is {}, but {} is expected. {} that policy",
                    kPolicyInUse, policy.text, expected.text,
                    expected.is_aleph ? "Load the aleph plugin, and reopen with"
                                      : "Reopen with"));
  }
}

void NoteDoubts(const SurveyedFamily& family, const NamedPolicy* expected,
                Caveats& doubts) {
  for (const auto& [file, cause] : family.unread) {
    doubts.Add(family.name, "not checked, as " + cause, file);
  }
  if (family.files.empty()) return;
  const NamedPolicy& policy = family.options.policy;
  if (!family.in_options_file) {
    doubts.Add(family.name, "not in an OPTIONS file, so the policy is unknown");
  } else if (!policy.known) {
    doubts.Add(family.name,
               fmt::format("{} is not one that this tool knows: \"{}\"",
                           kPolicyInUse, policy.text));
  } else if (!policy.writes_filters && expected == nullptr) {
    // This is also what RocksDB saves when it cannot find the plugin.
    doubts.Add(family.name,
               fmt::format("{}, {}, writes no filters. If that is intended, "
                           "expect nullptr with --expected_policy or "
                           "--family_policies",
                           kPolicyInUse, policy.text));
  }
}

// Judges the file by the policy in use and, if it passes, by the expected one.
FilterState JudgeFile(const SurveyedFile& file, const SurveyedFamily& family,
                      const NamedPolicy* expected, Caveats& faults) {
  const NamedPolicy& policy = family.options.policy;
  FilterState state = StateOf(file, family, policy);
  if (IsFault(state) || expected == nullptr || !expected->writes_filters) {
    NoteFault(state, file, policy, kPolicyInUse, faults);
    return state;
  }
  state = StateOf(file, family, *expected);
  NoteFault(state, file, *expected, kExpectedPolicy, faults);
  return state;
}

}  // namespace

Verdict Judge(const Survey& survey, const Expectations& expectations) {
  Verdict verdict;
  Caveats faults;
  Caveats doubts;
  std::map<std::string, NamedPolicy> unmatched = expectations.by_family;
  for (const SurveyedFamily& family : survey.families) {
    const NamedPolicy* expected =
        expectations.usual ? &*expectations.usual : nullptr;
    if (unmatched.erase(family.name) != 0) {
      expected = &expectations.by_family.at(family.name);
    }
    if (!family.options.takes_policy) continue;
    if (expected != nullptr) CompareWithExpected(family, *expected, faults);
    NoteDoubts(family, expected, doubts);
    for (const SurveyedFile& file : family.files) {
      LevelTally& level = verdict.levels[{family.name, file.level}];
      ++level.files[JudgeFile(file, family, expected, faults)];
      level.keys += file.keys;
      level.filter_bytes += file.filter.bytes;
      level.expected_matches += file.keys * RateToday(file, family);
    }
  }
  for (const auto& [name, policy] : unmatched) {
    doubts.Add(name,
               "in --family_policies, but not a column family of the database");
  }
  verdict.faults = faults.Sentences(SIZE_MAX);
  verdict.doubts = doubts.Sentences(SIZE_MAX);
  return verdict;
}

}  // namespace aleph::bench

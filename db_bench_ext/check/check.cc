#include "db_bench_ext/check/check.h"

#include <rocksdb/convenience.h>

#include <unordered_map>

#include "benchmarks/support/interrupt.h"
#include "db_bench_ext/base/files.h"
#include "db_bench_ext/base/prose.h"
#include "db_bench_ext/check/prometheus.h"
#include "db_bench_ext/check/verdict.h"
#include "db_bench_ext/report/outputs.h"

namespace aleph::bench {
namespace {

NamedPolicy ExpectedPolicy(const char* flag, const std::string& text) {
  NamedPolicy policy(text);
  if (!policy.known || text.empty()) {
    Fail(
        "--{}: \"{}\" is not a filter policy. Give one such as "
        "alephfilter:10:auto or bloomfilter:10, or nullptr for none.",
        flag, Printable(text));
  }
  return policy;
}

Expectations TakeExpectations(Flags& flags) {
  Expectations expectations;
  if (const auto text = flags.Take("expected_policy")) {
    expectations.usual = ExpectedPolicy("expected_policy", *text);
  }
  std::unordered_map<std::string, std::string> by_family;
  const rocksdb::Status status = rocksdb::StringToMap(
      flags.Take("family_policies").value_or(""), &by_family);
  if (!status.ok()) {
    Fail("--family_policies: {}. Write NAME=POLICY;NAME=POLICY.",
         status.getState());
  }
  for (const auto& [family, text] : by_family) {
    expectations.by_family[family] = ExpectedPolicy("family_policies", text);
  }
  return expectations;
}

// Each finding is one line, which suits a probe's log.
std::string VerdictText(const Verdict& verdict) {
  std::string text;
  for (const std::string& fault : verdict.faults) {
    text += "FAULT: " + Printable(fault) + '\n';
  }
  for (const std::string& doubt : verdict.doubts) {
    text += "CANNOT TELL: " + Printable(doubt) + '\n';
  }
  if (!text.empty()) return text;
  std::map<FilterState, size_t> files;
  for (const auto& [place, level] : verdict.levels) {
    for (const auto& [state, count] : level.files) files[state] += count;
  }
  return fmt::format(
      "OK: SST files with a working filter: {}. Files that need none: {}.\n",
      files[FilterState::kWorking], files[FilterState::kNotNeeded]);
}

}  // namespace

std::vector<OwnFlag> CheckFlags() {
  return {
      {"check", "",
       "With --from_db: only check that its filters work. Exits 0 if they do, "
       "3 if not, and 1 if it cannot tell."},
      {"expected_policy", "POLICY",
       "With --check: the filter_policy that the database should have, or "
       "nullptr for none."},
      {"family_policies", "LIST",
       "With --check: the same for single column families, as "
       "NAME=POLICY;NAME=POLICY."},
      {"prometheus", "FILE",
       "With --check: write the figures in Prometheus's text format."},
  };
}

int RunCheck(Flags& flags) {
  const auto folder = flags.Take("from_db");
  if (!folder) Fail("--check needs a database: --from_db=DIR.");
  const Strings more_folders = flags.TakeList("db_paths");
  const Expectations expectations = TakeExpectations(flags);
  const auto metrics_path = flags.Take("prometheus");
  if (metrics_path) CheckOutputPath("prometheus", *metrics_path);
  flags.RefuseUntaken();

  Verdict verdict;
  try {
    verdict = Judge(SurveyDatabase(*folder, more_folders, kEveryFilter),
                    expectations);
  } catch (const std::exception& error) {
    ThrowIfInterrupted();
    // The metrics must not go on showing the last verdict.
    verdict.doubts = {error.what()};
  }
  if (metrics_path) WriteFile(*metrics_path, ToPrometheus(verdict, *folder));
  WriteStandardOutput(VerdictText(verdict));
  return verdict.ExitStatus();
}

}  // namespace aleph::bench

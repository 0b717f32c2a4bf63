#include "db_bench_ext/driver/evidence.h"

#include <cstdlib>

#include "benchmarks/support/policy.h"
#include "benchmarks/support/policy_text.h"
#include "db_bench_ext/base/files.h"
#include "db_bench_ext/data/database.h"
#include "db_bench_ext/data/sst_file.h"
#include "plugin/listener/listener.h"

namespace aleph::bench {
namespace {

// A working filter rejects at least one of this many absent keys, even at 1 bit
// per key.
constexpr double kEnoughAbsentKeys = 100;

[[noreturn]] void NotInUse(const Candidate& candidate,
                           const std::string& cause) {
  Fail("{} was not in use, so its figures would be false: {}", candidate.name,
       cause);
}

bool SameOption(const Candidate& candidate, const std::string& name,
                const std::string& given, const std::string& used) {
  if (candidate.options.count(name) == 0) return given == used;
  // RocksDB writes the policy and the memtable factory back in its own
  // spelling.
  if (name == kPolicyOption) {
    return CanonicalPolicy(given) == CanonicalPolicy(used);
  }
  return name == kMemTableOption ? absl::StrContains(used, given)
                                 : given == used;
}

// The live files, except those of the column family that RocksDB itself adds
// for --persist_stats_to_disk.
std::vector<LiveFile> BenchmarkFiles(const std::string& database) {
  std::vector<LiveFile> files;
  for (const LiveFile& file : ReadDatabase(database).files) {
    if (!absl::StartsWith(file.family->name, "___rocksdb")) {
      files.push_back(file);
    }
  }
  return files;
}

void CheckFile(const Candidate& candidate, const LiveFile& file,
               const TableFacts& facts) {
  const FileFilter& filter = facts.filter;
  if (!filter.error.empty()) {
    NotInUse(candidate, file.name + " has a damaged filter.");
  }
  if (facts.policy != measure::ParsePolicy(candidate.Policy()).name) {
    NotInUse(candidate, fmt::format("{} was written with the policy {}.",
                                    file.name, facts.policy));
  }
  if (filter.bytes_by_format.count(measure::BlockFormat::kMatchAll) != 0) {
    NotInUse(candidate, file.name + " has a filter that matches every key.");
  }
}

// The totals of `field=N` over the plugin's lines in the LOG.
double LoggedTotal(const Strings& lines, const std::string& field) {
  double total = 0;
  for (const std::string& line : lines) {
    if (const size_t at = line.find(' ' + field + '=');
        at != std::string::npos) {
      total += std::strtod(&line[at + field.size() + 2], nullptr);
    }
  }
  return total;
}

}  // namespace

void CheckOptions(const Candidate& candidate, const OptionsFile& given,
                  const OptionsFile& used) {
  OptionMap actual = used.Values();
  if (candidate.NeedsListener() &&
      !absl::StrContains(actual[kListenersOption], internal::kListenerId)) {
    NotInUse(candidate, "db_bench ran without alephlistener.");
  }
  for (const auto& [name, value] : given.Values()) {
    if (SameOption(candidate, name, value, actual[name])) continue;
    const std::string cause =
        fmt::format("db_bench was given {}={}, but ran with {}.", name, value,
                    actual[name]);
    if (candidate.options.count(name) != 0) NotInUse(candidate, cause);
    Fail("{} Leave out the flag that sets it.", cause);
  }
}

double CheckSstFilters(const Candidate& candidate, const std::string& database,
                       const OptionsFile& used, const FilterAnswers& answers) {
  const bool last_level_unfiltered =
      used.Get("optimize_filters_for_hits") == "true";
  double keys = 0;
  double bytes = 0;
  double expected_bytes = 0;
  std::string other_format;
  for (const LiveFile& file : BenchmarkFiles(database)) {
    const TableFacts facts = ReadFactsAndFilter(file);
    const FileFilter& filter = facts.filter;
    keys += facts.table_keys;
    bytes += filter.bytes;
    if (filter.bytes != 0) {
      CheckFile(candidate, file, facts);
    } else if (candidate.Policy() != kNoPolicy && facts.table_keys != 0 &&
               !last_level_unfiltered) {
      NotInUse(candidate, file.name +
                              " has no filter. One needs --whole_key_filtering "
                              "or a --prefix_size.");
    }
    for (const auto& [format, size] : filter.bytes_by_format) {
      if (format == candidate.format.value_or(format)) {
        expected_bytes += size;
      } else {
        other_format = measure::NameOf(format);
      }
    }
  }
  if (keys == 0) {
    NotInUse(candidate,
             "the run left no keys in SST files. Put a fill in --benchmarks.");
  }
  if (candidate.Policy() == kNoPolicy) return 0;

  if (bytes == 0) {
    NotInUse(candidate,
             "optimize_filters_for_hits left every file without a filter. "
             "Leave it out, or end with data on several levels.");
  }
  // Ribbon writes Bloom blocks where they are smaller, as for a last partition.
  if (expected_bytes < bytes / 2) {
    NotInUse(candidate,
             fmt::format("most filter blocks are {}. Very small files get "
                         "Bloom in place of Ribbon: raise --num.",
                         other_format));
  }
  if (answers.rejected + answers.prefixes_rejected == 0 &&
      answers.false_positives >= kEnoughAbsentKeys) {
    NotInUse(candidate, fmt::format("it rejected none of {} absent keys.",
                                    answers.false_positives));
  }
  return 8 * bytes / keys;
}

double CheckMemTables(const Candidate& candidate, const std::string& database,
                      const OptionsFile& used, double families) {
  if (!BenchmarkFiles(database).empty()) {
    Fail(
        "with {}, the entries did not fit in the memtable. Raise "
        "--write_buffer_size, or lower --num.",
        candidate.name);
  }
  if (!candidate.UsesAleph()) {
    return families * std::stod(used.Get(kBloomRatioOption)) *
           std::stod(used.Get("write_buffer_size"));
  }
  Strings reports;
  for (const std::string& line : Split(ReadFile(database + "/LOG"), "\n")) {
    const size_t at = line.find("[alephmemtable]");
    if (at == std::string::npos) continue;
    if (absl::StrContains(line, "bypassed")) {
      NotInUse(candidate, line.substr(at));
    }
    reports.push_back(line);
  }
  if (LoggedTotal(reports, "entries") == 0) {
    NotInUse(candidate, "the LOG shows no entry in its filter.");
  }
  return LoggedTotal(reports, "bytes");
}

}  // namespace aleph::bench

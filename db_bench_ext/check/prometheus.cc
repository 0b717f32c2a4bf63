#include "db_bench_ext/check/prometheus.h"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "db_bench_ext/base/prose.h"
#include "db_bench_ext/report/formats.h"

namespace aleph::bench {
namespace {

constexpr std::pair<FilterState, const char*> kStateNames[] = {
    {FilterState::kWorking, "working"},
    {FilterState::kNotNeeded, "not_needed"},
    {FilterState::kWrongPolicy, "wrong_policy"},
    {FilterState::kDamaged, "damaged"},
    {FilterState::kMatchesEverything, "matches_everything"},
    {FilterState::kMissing, "missing"}};

std::string Label(const char* name, const std::string& value) {
  return fmt::format(R"({}="{}")", name,
                     absl::StrReplaceAll(EscapedName(value),
                                         {{"\\", "\\\\"}, {"\"", "\\\""}}));
}

// The lines of one metric, which the format requires to be together.
class Gauge {
 public:
  Gauge(const char* name, const char* help)
      : name_(name),
        text_(fmt::format("# HELP {0} {1}\n# TYPE {0} gauge\n", name, help)) {}

  void Add(const std::string& labels, double value) {
    text_ += fmt::format("{}{{{}}} {:.15g}\n", name_, labels, value);
  }
  const std::string& Text() const { return text_; }

 private:
  const char* name_;
  std::string text_;
};

}  // namespace

std::string ToPrometheus(const Verdict& verdict, const std::string& folder) {
  Gauge status("aleph_check_status",
               "0 if all is well, 1 if the check cannot tell, 3 for a fault.");
  Gauge files("aleph_sst_files", "SST files, by the state of their filters.");
  Gauge keys("aleph_filter_keys",
             "Keys and key prefixes that the filters hold, or would hold.");
  Gauge bytes("aleph_filter_bytes", "Size of the filters.");
  Gauge rate("aleph_false_positive_ratio",
             "Fraction of the absent keys in a file's range that cost a read.");
  const std::string db = Label("db", folder);
  status.Add(db, verdict.ExitStatus());
  for (auto [place, level] : verdict.levels) {
    const std::string labels = fmt::format(
        R"({},{},level="{}")", db, Label("family", place.first), place.second);
    for (const auto& [state, name] : kStateNames) {
      files.Add(labels + ',' + Label("state", name), level.files[state]);
    }
    keys.Add(labels, level.keys);
    bytes.Add(labels, level.filter_bytes);
    if (level.keys != 0) rate.Add(labels, level.expected_matches / level.keys);
  }
  return fmt::format("# {}\n", kSignature) + status.Text() + files.Text() +
         keys.Text() + bytes.Text() + rate.Text();
}

}  // namespace aleph::bench

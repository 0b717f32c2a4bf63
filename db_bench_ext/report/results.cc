#include "db_bench_ext/report/results.h"

#include <algorithm>
#include <cmath>

namespace aleph::bench {

std::optional<Summary> Row::Summarize(size_t candidate, size_t baseline) const {
  constexpr size_t kFewestToTest = 3;
  const Samples& ours = samples[candidate];
  const Samples& peer = samples[baseline];
  if (ours.empty()) return std::nullopt;
  Summary summary{measure::Median(ours), *absl::c_min_element(ours),
                  *absl::c_max_element(ours)};
  if (candidate == baseline || peer.empty()) return summary;
  const double reference = measure::Median(peer);
  if (reference == 0) return summary;
  summary.ratio = summary.median / reference;
  if (metric.noisy) {
    summary.paired = measure::PairedRatio(ours, peer);
    const bool enough = std::min(ours.size(), peer.size()) >= kFewestToTest;
    if (!enough || !summary.paired) summary.difference = Difference::kUntested;
  } else if (metric.queries != 0) {
    summary.paired = measure::FractionRatio(
        summary.median / metric.per, reference / metric.per, metric.queries);
  }
  if (summary.paired && summary.difference != Difference::kUntested) {
    summary.difference = summary.paired->difference;
  }
  return summary;
}

const Row* Case::Find(const std::string& metric) const {
  for (const Row& row : rows) {
    if (row.metric.name == metric) return &row;
  }
  return nullptr;
}

void Section::Record(size_t case_index, size_t candidate,
                     const Figures& figures) {
  Case& one = cases[case_index];
  for (const auto& [metric, value] : figures) {
    if (!std::isfinite(value)) continue;
    if (one.Find(metric.name) == nullptr) {
      one.rows.push_back({metric, std::vector<Samples>(candidates.size())});
    }
    const auto index = one.Find(metric.name) - one.rows.data();
    one.rows[index].samples[candidate].push_back(value);
  }
}

void Section::AddNote(const std::string& note) {
  if (!Contains(notes, note)) notes.push_back(note);
}

bool Section::HasFigures() const {
  return absl::c_any_of(cases,
                        [](const Case& one) { return !one.rows.empty(); });
}

}  // namespace aleph::bench

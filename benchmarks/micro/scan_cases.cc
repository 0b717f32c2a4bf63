// Cases for the scan filter of one file, which has the last 100,000 of a
// workload's million keys. Its queries are the workload's first kind of scan.

#include <algorithm>
#include <memory>
#include <random>
#include <vector>

#include "benchmarks/micro/cases.h"
#include "benchmarks/tree/scan_workloads.h"
#include "core/scan/scan_builder.h"
#include "core/scan/scan_reader.h"

namespace aleph::micro {
namespace {

namespace scan = internal::scan;

constexpr size_t kWorkloadKeys = 1'000'000;
constexpr size_t kScanFileKeys = 100'000;
constexpr size_t kScanQueries = 1 << 14;

measure::KeyList KeysOfFile(const tree::ScanWorkload& workload) {
  std::vector<std::string> keys(kScanFileKeys);
  for (size_t i = 0; i < keys.size(); ++i) {
    keys[i] = workload.key(kWorkloadKeys - 1 - i);
  }
  std::sort(keys.begin(), keys.end());
  measure::KeyList list;
  for (const std::string& key : keys) list.Add(key);
  return list;
}

std::string BuildScanFilter(const measure::KeyList& keys, double cap) {
  scan::ScanBuilder builder([cap](auto, auto) { return cap; });
  for (size_t i = 0; i < keys.size(); ++i) builder.Add(keys[i]);
  return builder.Finish();
}

Work BuildScanFilters(const tree::ScanWorkload& workload, double cap) {
  return [cap, keys = KeysOfFile(workload)](size_t begin, size_t end) {
    for (; begin < end; ++begin) {
      measure::KeepAlive(BuildScanFilter(keys, cap).size());
    }
  };
}

Work QueryScanFilter(const tree::ScanWorkload& workload, double cap) {
  std::mt19937_64 random(Repetition());
  measure::KeyList bounds;
  for (size_t i = 0; i < kScanQueries; ++i) {
    const tree::Range range = workload.scans[0].range(random(), kWorkloadKeys);
    bounds.Add(range.begin);
    bounds.Add(range.end);
  }
  return [bounds, filter = BuildScanFilter(KeysOfFile(workload), cap)](
             size_t begin, size_t end) {
    for (; begin < end; ++begin) {
      const size_t at = 2 * (begin % kScanQueries);
      measure::KeepAlive(
          static_cast<size_t>(scan::Query(filter, bounds[at], bounds[at + 1])));
      measure::Fence();
    }
  };
}

const Registration kScanCases([] {
  for (const auto& workload : tree::ScanWorkloads(kWorkloadKeys, 1)) {
    for (const double cap : {2.0, scan::kNoCap}) {
      const char* subject = cap == scan::kNoCap ? "full" : "capped";
      AddJobCase(
          "scan/build/" + workload.name, subject, 4,
          [=] { return BuildScanFilters(workload, cap); }, kScanFileKeys);
      AddSteadyCase("scan/query/" + workload.name, subject,
                    [=] { return QueryScanFilter(workload, cap); });
    }
  }
});

}  // namespace
}  // namespace aleph::micro

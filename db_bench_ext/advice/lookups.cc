#include "db_bench_ext/advice/lookups.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

namespace aleph::bench {
namespace {

using Range = std::pair<std::string, std::string>;  // In bytewise order.

// Whether keys can be ordered by their bytes. A custom comparator may still be
// bytewise, ascending or descending. It is assumed to be if all files' ranges
// point the same way, and no two files of a sorted run overlap.
bool BytesShowOrder(const std::vector<SurveyedFile>& files,
                    const std::vector<Range>& ranges,
                    const std::vector<size_t>& sorted_run) {
  if (absl::StrContains(files[0].family->comparator, "BytewiseComparator")) {
    return true;
  }
  bool rises = false;
  bool falls = false;
  std::vector<std::pair<size_t, Range>> placed;
  for (size_t i = 0; i < files.size(); ++i) {
    rises = rises || files[i].first_key < files[i].last_key;
    falls = falls || files[i].first_key > files[i].last_key;
    placed.emplace_back(sorted_run[i], ranges[i]);
  }
  std::sort(placed.begin(), placed.end());
  const auto overlap = [](const auto& a, const auto& b) {
    return a.first == b.first && a.second.second > b.second.first;
  };
  return !(rises && falls) &&
         absl::c_adjacent_find(placed, overlap) == placed.end();
}

// The key that lies `fraction` of the way through a range. The bytes after
// those that both ends have in common are read as digits, in the alphabet that
// they seem to use: halfway from "k100" to "k200" is "k150".
std::string KeyWithin(const Range& range, double fraction) {
  constexpr size_t kDigits = 6;
  const auto& [low, high] = range;
  const size_t common =
      std::mismatch(low.begin(), low.end(), high.begin(), high.end()).first -
      low.begin();
  const std::string from = low.substr(common, kDigits);
  const std::string to = high.substr(common, kDigits);
  const std::string both = from + to;
  const auto [zero, base] =
      absl::c_all_of(both, absl::ascii_isdigit)   ? std::pair(int{'0'}, 10)
      : absl::c_all_of(both, absl::ascii_isprint) ? std::pair(int{' '}, 95)
                                                  : std::pair(0, 256);
  const auto as_number = [zero = zero, base = base](const std::string& digits) {
    double value = 0;
    for (size_t i = digits.size(); i-- > 0;) {
      value = (value + static_cast<uint8_t>(digits[i]) - zero) / base;
    }
    return value;
  };
  double rest = as_number(from) + fraction * (as_number(to) - as_number(from));
  std::string key = low.substr(0, common);
  while (key.size() < common + kDigits) {
    const int digit = static_cast<int>(rest *= base);
    rest -= digit;
    key += static_cast<char>(zero + digit);
  }
  return std::clamp(key, low, high);
}

void AskEverySortedRun(const std::vector<SurveyedFile>& files,
                       Lookups& lookups) {
  const std::vector<double>& keys = lookups.keys_by_sorted_run;
  for (size_t i = 0; i < files.size(); ++i) {
    lookups.asked.push_back(files[i].keys / keys[lookups.sorted_run[i]]);
  }
  absl::c_iota(lookups.paths.emplace_back(keys.size()), 0);
}

// Makes evenly spaced sample keys in each file's range, each weighted by the
// number of real keys that it stands for. A file is checked by the fraction of
// the total weight that lies in its range.
void AskByRange(const std::vector<SurveyedFile>& files,
                const std::vector<Range>& ranges, Lookups& lookups) {
  constexpr size_t kPaths = 256;
  const size_t each = std::clamp<size_t>(16384 / files.size(), 2, 256);
  std::vector<std::pair<std::string, double>> probes;
  for (size_t i = 0; i < files.size(); ++i) {
    for (size_t probe = 0; probe < each; ++probe) {
      probes.emplace_back(KeyWithin(ranges[i], (probe + 0.5) / each),
                          files[i].keys / each);
    }
  }
  std::sort(probes.begin(), probes.end());
  Strings keys;
  std::vector<double> before = {0};  // The weight of the probes before each.
  for (auto& [key, weight] : probes) {
    keys.push_back(std::move(key));
    before.push_back(before.back() + weight);
  }

  lookups.paths.resize(kPaths);
  const auto fraction_before = [&](Strings::const_iterator key) {
    return before[key - keys.cbegin()] / before.back();
  };
  for (size_t i = 0; i < files.size(); ++i) {
    const double begin =
        fraction_before(absl::c_lower_bound(keys, ranges[i].first));
    const double end =
        fraction_before(absl::c_upper_bound(keys, ranges[i].second));
    lookups.asked.push_back(end - begin);
    for (size_t path = std::lround(begin * kPaths);
         path < static_cast<size_t>(std::lround(end * kPaths)); ++path) {
      lookups.paths[path].push_back(lookups.sorted_run[i]);
    }
  }
}

}  // namespace

Lookups SpreadLookups(const std::vector<SurveyedFile>& files) {
  Lookups lookups;
  std::vector<Range> ranges;
  size_t sorted_run = 0;
  for (size_t i = 0; i < files.size(); ++i) {
    // Each file of level 0 is a sorted run of its own.
    if (i != 0 &&
        (files[i].level == 0 || files[i].level != files[i - 1].level)) {
      ++sorted_run;
    }
    lookups.sorted_run.push_back(sorted_run);
    lookups.keys_by_sorted_run.resize(sorted_run + 1);
    lookups.keys_by_sorted_run.back() += files[i].keys;
    ranges.emplace_back(std::minmax(files[i].first_key, files[i].last_key));
  }
  lookups.order_known = BytesShowOrder(files, ranges, lookups.sorted_run);
  if (lookups.order_known) {
    AskByRange(files, ranges, lookups);
  } else {
    AskEverySortedRun(files, lookups);
  }
  return lookups;
}

}  // namespace aleph::bench

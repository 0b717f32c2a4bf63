#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <map>
#include <string>
#include <vector>

#include "benchmarks/tree/scan_workloads.h"
#include "core/scan/scan_builder.h"
#include "core/scan/scan_reader.h"
#include "tests/core/scan/awkward_keys.h"
#include "tests/core/test_util.h"

namespace aleph::internal::scan {
namespace {

using Keys = std::vector<std::string>;

std::string Build(const Keys& keys, double cap) {
  ScanBuilder builder([cap](auto, auto) { return cap; });
  for (const std::string& key : keys) builder.Add(key);
  return builder.Finish();
}

template <typename MakeKey>
Keys Sorted(size_t count, const MakeKey& make) {
  Keys keys(count);
  for (size_t i = 0; i < count; ++i) keys[i] = make(i);
  std::sort(keys.begin(), keys.end());
  return keys;
}

Answer Truth(const Keys& keys, const std::string& begin,
             const std::string& end) {
  const auto next = std::lower_bound(keys.begin(), keys.end(), begin);
  if (next == keys.end()) return Answer::kAllKeysBefore;
  return *next < end ? Answer::kMayMatch : Answer::kNoKey;
}

bool IsSafe(Answer answer, Answer truth) {
  return answer == Answer::kMayMatch || answer == truth ||
         (answer == Answer::kNoKey && truth == Answer::kAllKeysBefore);
}

TEST(ScanFilter, NeverMissesAKey) {
  uint64_t empty = 0;
  uint64_t ruled_out = 0;
  for (uint64_t seed = 0; seed < Seeds(1200); ++seed) {
    test::AwkwardKeys random(seed);
    const size_t sizes[] = {1, 2, 3, 10, 100, 600, 4097, 9000};
    const Keys keys =
        Sorted(sizes[seed % 8], [&](size_t) { return random.Key(); });
    // The cap changes within a file, as it does with the listener.
    const double caps[] = {0, 2, 6, 12, kNoCap, kNoCap};
    ScanBuilder builder([&](auto, auto) { return caps[random.Below(6)]; });
    for (const std::string& key : keys) builder.Add(key);
    const std::string filter = builder.Finish();
    ASSERT_TRUE(IsIntact(filter)) << seed;
    for (const std::string& key : keys) {
      ASSERT_EQ(Query(filter, key, key + '\0'), Answer::kMayMatch) << seed;
    }
    for (int i = 0; i < 3000; ++i) {
      std::string begin = random.Bound();
      std::string end = i % 4 == 0 ? random.Bound() : random.Beside(begin);
      if (begin == end) continue;
      if (begin > end) std::swap(begin, end);
      const Answer truth = Truth(keys, begin, end);
      const Answer answer = Query(filter, begin, end);
      ASSERT_TRUE(IsSafe(answer, truth)) << "seed " << seed << ", query " << i;
      empty += truth != Answer::kMayMatch ? 1 : 0;
      ruled_out += answer != Answer::kMayMatch ? 1 : 0;
    }
  }
  EXPECT_GT(ruled_out, empty / 4);
}

TEST(ScanFilter, HasNoFilterForNoKeysOrKeysOutOfOrder) {
  EXPECT_EQ(Build({}, kNoCap), "");
  EXPECT_EQ(Build({"b", "a", "c"}, kNoCap), "");
  Keys keys = Sorted(9000, Key);
  std::swap(keys[4095], keys[4096]);
  EXPECT_EQ(Build(keys, 2), "");
  EXPECT_EQ(Query("", "a", "b"), Answer::kMayMatch);
}

TEST(ScanFilter, KeepsToItsCap) {
  for (uint64_t seed = 0; seed < Seeds(4); ++seed) {
    for (const auto& workload : tree::ScanWorkloads(50'000, seed)) {
      for (const size_t count : {1200, 5000, 50'000}) {
        const Keys keys = Sorted(count, workload.key);
        for (const double cap : {1.0, 2.0, 4.5, 8.0}) {
          EXPECT_LE(Build(keys, cap).size(), cap * count / 8)
              << workload.name << ", " << count << " keys, cap " << cap;
        }
      }
    }
  }
}

TEST(ScanFilter, RulesOutMostEmptyScansWithNoCap) {
  // The most bits per key, and false positives, for a tenth of the keys.
  const std::map<std::string, std::pair<double, double>> limits = {
      {"integers", {11.5, 0.02}}, {"edges", {17, 0.02}},
      {"series", {12, 0.04}},     {"paths", {20, 0.05}},
      {"hex", {12, 0.02}},        {"counters", {11, 0.04}},
      {"uuids", {12, 0.02}}};
  constexpr uint64_t kWritten = 200'000;
  for (uint64_t seed = 0; seed < Seeds(4); ++seed) {
    for (const auto& workload : tree::ScanWorkloads(kWritten, seed)) {
      const Keys keys = Sorted(kWritten / 10, workload.key);
      const std::string filter = Build(keys, kNoCap);
      double empty = 0;
      double matched = 0;
      for (uint64_t i = 0; i < 20'000; ++i) {
        const auto [begin, end] =
            workload.scans[0].range(NthHash(kWritten + i), kWritten);
        if (Truth(keys, begin, end) == Answer::kMayMatch) continue;
        empty += 1;
        matched += Query(filter, begin, end) == Answer::kMayMatch ? 1 : 0;
      }
      const auto [bits, rate] = limits.at(workload.name);
      EXPECT_LE(8.0 * filter.size() / keys.size(), bits) << workload.name;
      EXPECT_LE(matched / empty, rate) << workload.name;
    }
  }
}

TEST(ScanFilter, DamageNeverHidesAKey) {
  for (const double cap : {4.0, kNoCap}) {
    const Keys keys = Sorted(cap == kNoCap ? 1100 : 4200, Key);
    const std::string filter = Build(keys, cap);
    const auto finds_keys = [&](const std::string& damaged, size_t first) {
      for (size_t i = first % 41; i < keys.size(); i += 41) {
        if (Query(damaged, keys[i], keys[i] + '\0') != Answer::kMayMatch) {
          return false;
        }
      }
      return !IsIntact(damaged);
    };
    for (size_t at = 0; at < filter.size(); ++at) {
      std::string damaged = filter;
      damaged[at] = static_cast<char>(damaged[at] ^ 1 << at % 8);
      ASSERT_TRUE(finds_keys(damaged, at)) << "flipped byte " << at;
      ASSERT_TRUE(finds_keys(filter.substr(0, at), at)) << "cut at " << at;
    }
  }
}

TEST(ScanFilter, AnUnknownVersionMatchesEverything) {
  std::string filter = Build({"a", "z"}, kNoCap);
  EXPECT_EQ(Query(filter, "m", "n"), Answer::kNoKey);
  ++filter[kHeader.size() - 1];
  EXPECT_EQ(Query(filter, "m", "n"), Answer::kMayMatch);
}

// These keys do not come from the workloads, which may change.
std::string GoldenKey(bool text, uint64_t i) {
  const uint64_t hash = NthHash(i / 3);
  if (text) return "user/" + std::to_string(hash % 1'000'000) + '/' + Key(i);
  return std::string(reinterpret_cast<const char*>(&hash), 8) + Key(i % 3);
}

struct Golden {
  const char* file;
  bool text;
  size_t keys;
  double cap;
  uint64_t matches;  // Of the 10,000 keys that come next.
};

constexpr Golden kGolden[] = {{"v1-binary.scan", false, 1200, kNoCap, 0},
                              {"v1-text.scan", true, 1200, kNoCap, 3},
                              {"v1-capped.scan", false, 6000, 2, 4863}};

TEST(ScanFilter, WritesAndReadsTheGoldenFiles) {
  for (const Golden& golden : kGolden) {
    SCOPED_TRACE(golden.file);
    const auto key = [&](uint64_t i) { return GoldenKey(golden.text, i); };
    std::ifstream file(std::string(ALEPH_GOLDEN_DIR "/") + golden.file);
    const std::string filter(std::istreambuf_iterator<char>(file), {});
    EXPECT_TRUE(filter == Build(Sorted(golden.keys, key), golden.cap));
    uint64_t matches = 0;
    for (uint64_t i = 0; i < golden.keys + 10'000; ++i) {
      const bool match =
          Query(filter, key(i), key(i) + '\0') == Answer::kMayMatch;
      ASSERT_TRUE(match || i >= golden.keys) << i;
      matches += match ? 1 : 0;
    }
    EXPECT_EQ(matches - golden.keys, golden.matches);
  }
}

}  // namespace
}  // namespace aleph::internal::scan

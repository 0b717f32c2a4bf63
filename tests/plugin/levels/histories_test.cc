// The promises and savings of docs/options.md, in every history of histories.h,
// with the listener and without. Each ratio is to Bloom in the same files.

#include "tests/plugin/levels/histories.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace aleph::test {
namespace {

struct Case {
  const History* history;
  const Variation* variation;
  uint64_t seed;
  bool ribbon;  // Whether the policy has layout=ribbon.
};

std::string NameOf(const testing::TestParamInfo<Case>& info) {
  return std::string(info.param.history->name) + info.param.variation->name +
         "Seed" + std::to_string(info.param.seed) +
         (info.param.ribbon ? "Ribbon" : "");
}

Figures Sum(const std::vector<Figures>& moments, size_t begin, size_t end) {
  Figures sum;
  for (size_t i = begin; i < end; ++i) sum += moments[i];
  return sum;
}

// The sums over every stretch of tree::kCountedFlushes moments, or over all the
// moments if there are fewer.
std::vector<Figures> Windows(const std::vector<Figures>& moments) {
  const size_t length = std::min<size_t>(moments.size(), tree::kCountedFlushes);
  std::vector<Figures> windows;
  for (size_t end = length; end <= moments.size(); ++end) {
    windows.push_back(Sum(moments, end - length, end));
  }
  return windows;
}

// Gives each moment the same weight, however few keys the tree then had.
double MeanBitsPerKey(const std::vector<Figures>& moments) {
  double sum = 0;
  int count = 0;
  for (const Figures& moment : moments) {
    if (moment.keys == 0) continue;
    sum += moment.BitsPerKey();
    ++count;
  }
  return sum / count;
}

double MostAutoBits(const Case& test) {
  const std::string history = test.history->name;
  const std::string variation = test.variation->name;
  const double usual = test.history->most_auto_bits;
  // A writer that outruns compaction keeps up to half of the keys in the upper
  // levels, whose sorted runs aleph does not count on.
  if (variation == "NotWaiting") return 10;
  if (variation == "Plain" || variation == "AnotherFamily") return usual;
  // A backlog in a narrow key range is hardly one for the whole tree.
  if (history == "PileUp") return 7.5;
  // The other variations leave fewer sorted runs to gain from, or less time to
  // see them.
  return std::max(usual, history == "BulkOptions" ? 7.4 : 7.2);
}

class EachHistory : public testing::TestWithParam<Case> {
 protected:
  static std::vector<Figures> Moments(const char* policy, bool listener) {
    test::Setup setup = PlainSetup(policy, listener, GetParam().seed);
    GetParam().variation->apply(setup);
    std::vector<Figures> moments = GetParam().history->run(setup);
    const Figures all = Sum(moments, 0, moments.size());
    std::printf("%s, %s: %.2f bits per key, %.3f of Bloom's wasted reads\n",
                IsAuto(policy) ? "auto" : "budget",
                listener ? "listener" : "inferred", all.BitsPerKey(),
                all.WasteToBloom());
    return moments;
  }
};

TEST_P(EachHistory, Auto) {
  const History& history = *GetParam().history;
  for (const bool listener : {true, false}) {
    SCOPED_TRACE(listener ? "with the listener" : "without the listener");
    const std::vector<Figures> moments =
        Moments(GetParam().ribbon ? kRibbonAuto : kAuto, listener);
    for (const Figures& window : Windows(moments)) {
      ASSERT_LE(window.WasteToBloom(),
                listener ? 1.05 : history.most_inferred_waste);
    }
    if (history.tiny_files) continue;
    const Figures all = Sum(moments, 0, moments.size());
    // In files this small, Ribbon's spare rows can take a tenth of a filter.
    const double most =
        MostAutoBits(GetParam()) + (GetParam().ribbon ? 0.6 : 0);
    EXPECT_LE(all.BitsPerKey(), listener ? most : all.BloomBitsPerKey());
  }
}

TEST_P(EachHistory, Budget) {
  const bool tiny = GetParam().history->tiny_files;
  // Here files of under 200 keys outlast the others, and Ribbon's promise does
  // not cover them.
  const bool late = std::string(GetParam().history->name) == "LateFamily";
  const double most = GetParam().ribbon && late ? 10.5 : 10.3;
  for (const bool listener : {true, false}) {
    SCOPED_TRACE(listener ? "with the listener" : "without the listener");
    const std::vector<Figures> moments =
        Moments(GetParam().ribbon ? kRibbonBudget : kBudget, listener);
    for (const Figures& window : Windows(moments)) {
      ASSERT_LE(window.WasteToBloom(), listener && !tiny ? 0.2 : 1);
      if (tiny) continue;
      ASSERT_LE(window.BitsPerKey(), most);
      ASSERT_GE(window.BitsPerKey(), listener ? 9.7 : 0);
    }
    if (!tiny) {
      EXPECT_LE(MeanBitsPerKey(moments), most);
    }
  }
}

bool Applies(const Variation& variation, const History& history) {
  const std::string name = history.name;
  return std::string(variation.name).find("Reopened") != 0 ||
         name == "Window" || name == "Small";
}

// Every history as it is, also with layout=ribbon, and every variation in one
// of the histories that it affects most.
std::vector<Case> QuickCases() {
  std::vector<Case> cases;
  for (const History& history : Histories()) {
    cases.push_back({&history, Variations().data(), cases.size(), false});
    cases.push_back({&history, Variations().data(), cases.size(), true});
  }
  for (const Variation& variation : Variations()) {
    for (const History& history : Histories()) {
      if (variation.hardest_in != history.run) continue;
      cases.push_back({&history, &variation, cases.size(), false});
    }
  }
  return cases;
}

std::vector<Case> AllCases() {
  std::vector<Case> cases;
  for (uint64_t seed = 100; seed < 103; ++seed) {
    for (const History& history : Histories()) {
      for (const Variation& variation : Variations()) {
        if (Applies(variation, history)) {
          cases.push_back({&history, &variation, seed, false});
          cases.push_back({&history, &variation, seed, true});
        }
      }
    }
  }
  return cases;
}

// scripts/histories sets this variable.
INSTANTIATE_TEST_SUITE_P(, EachHistory,
                         testing::ValuesIn(std::getenv("ALEPH_ALL_HISTORIES")
                                               ? AllCases()
                                               : QuickCases()),
                         NameOf);

}  // namespace
}  // namespace aleph::test

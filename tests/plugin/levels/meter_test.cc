// Checks the wasted reads that FilterMeter computes against those that RocksDB
// counts during real lookups. The other tests here rely on the computed ones.

#include <rocksdb/perf_context.h>
#include <rocksdb/perf_level.h>

#include <cstdint>
#include <string>

#include "tests/plugin/levels/small_tree.h"

namespace aleph::test {
namespace {

struct FileKind {
  const char* name;
  uint64_t keys_per_flush;  // A compacted file has about three times as many.
  bool partitioned;
};

class ComputedWaste : public testing::TestWithParam<FileKind> {
 protected:
  static tree::Recipe RecipeOfKind() {
    tree::Recipe recipe;
    recipe.keys_per_flush = GetParam().keys_per_flush;
    if (GetParam().partitioned) recipe.adjust = PartitionFilters;
    return recipe;
  }
};
INSTANTIATE_TEST_SUITE_P(, ComputedWaste,
                         testing::Values(FileKind{"LargeFiles", 2000, false},
                                         FileKind{"Partitions", 500, true},
                                         FileKind{"TinyFiles", 50, false}),
                         [](const auto& kind) { return kind.param.name; });

struct ComputedAndCounted {
  Figures computed;
  // In the units of Figures.
  double asked = 0;
  double wasted = 0;
};

// Over one window of flushes. Expects the two to agree on the filters asked.
ComputedAndCounted ComputeAndCount(SmallTree& tree) {
  constexpr int kLookups = 8000;
  ComputedAndCounted result;
  uint64_t lookup = 0;
  while (result.computed.moments < tree::kCountedFlushes) {
    tree->Flush();
    result.computed += tree.Measure();
    rocks::SetPerfLevel(rocks::kEnableCount);
    rocks::PerfContext& perf = *rocks::get_perf_context();
    perf.Reset();
    const rocks::ReadOptions options;
    std::string value;
    for (int i = 0; i < kLookups; ++i, ++lookup) {
      // The suffix makes each key a new one, so no false positive is counted
      // twice. It does not move the key past any other.
      std::string key = tree->Absent(lookup % tree->Written());
      key.append(reinterpret_cast<const char*>(&lookup), 3);
      EXPECT_TRUE(tree->db().Get(options, key, &value).IsNotFound());
    }
    const auto matches = static_cast<double>(perf.bloom_sst_hit_count);
    const auto rejections = static_cast<double>(perf.bloom_sst_miss_count);
    result.asked += (matches + rejections) / kLookups;
    result.wasted += matches / kLookups;
  }
  EXPECT_NEAR(result.asked / result.computed.asked, 1, 0.005);
  return result;
}

// From 4,000 to 8,000 wasted reads are counted, so a count has a standard
// deviation of 1.1% to 1.6%. In tiny files, the summary of aleph's block also
// gives a rate that is 2% too low.
constexpr double kTolerance = 0.05;

TEST_P(ComputedWaste, AgreesWithRealLookupsForAleph) {
  SmallTree tree(RecipeOfKind(), kAuto);
  const ComputedAndCounted result = ComputeAndCount(tree);
  EXPECT_NEAR(result.wasted / result.computed.wasted, 1, kTolerance);
}

TEST_P(ComputedWaste, AgreesWithRealLookupsForRibbon) {
  SmallTree tree(RecipeOfKind(), kRibbonAuto);
  const ComputedAndCounted result = ComputeAndCount(tree);
  // Under RocksDB 11.8, partitions waste 5% more than is computed. So do
  // Bloom's, below, which leaves the ratio of the two right.
  EXPECT_NEAR(result.wasted / result.computed.wasted, 1,
              kTolerance + (GetParam().partitioned ? 0.05 : 0));
}

TEST_P(ComputedWaste, AgreesWithRealLookupsForBloom) {
  SmallTree tree(RecipeOfKind(), kBloom);
  const ComputedAndCounted result = ComputeAndCount(tree);
  if (!GetParam().partitioned) {
    EXPECT_NEAR(result.wasted / result.computed.bloom_wasted, 1, kTolerance);
    EXPECT_EQ(result.computed.bloom_bytes, result.computed.filter_bytes);
    return;
  }
  // The meter gives Bloom the same partitions as aleph, so it needs aleph's.
  const Figures ours = SmallTree(RecipeOfKind(), kAuto).NextWindow();
  const double counted_to_computed =
      (result.wasted / result.asked) / (ours.bloom_wasted / ours.asked);
  EXPECT_GT(counted_to_computed, 1 - kTolerance);
  // Under RocksDB 11.8, Bloom's own partitions waste 5% more than that. The
  // computed figure is then the stricter one to hold aleph to.
  EXPECT_LT(counted_to_computed, 1.05 + kTolerance);
}

}  // namespace
}  // namespace aleph::test

// The work and the memory for each file, in a small and a huge column family.
// Both are counted in heap allocations. benchmarks/tree/many_files.cc times the
// same in a real database.

#include <gtest/gtest.h>

#include <cstdio>
#include <string>

#include "core/levels/inferred_tree.h"
#include "plugin/listener/known_tree.h"
#include "tests/plugin/support/observers.h"

namespace aleph::test {
namespace {

using internal::KnownTree;

// Writes one more file in the last level. A KeySample keeps each of its keys.
void WriteFile(internal::Tracker& tracker, int number) {
  constexpr uint64_t kKeys = 4;
  internal::Output file{internal::RateGoal::OfRate(0.01)};
  file.level = 6;
  file.bottommost = true;
  file.number = file.job = number;
  auto* known = dynamic_cast<KnownTree*>(&tracker);
  if (known != nullptr) known->BeginJob(number);
  for (uint64_t i = 0; i < kKeys; ++i) {
    const uint64_t key = number * kKeys + i;
    file.sample.Add(std::to_string(1'000'000'000 + key), 64 * key);
  }
  const double rate = tracker.Choose(file, 1e6).value().rate;
  tracker.Add(file, {rate, internal::BitsOfRate(rate), 1e6});
  if (known != nullptr) {
    known->EndJob(number, KnownTree::Levels{{number, file.level}});
  }
}

struct PerFile {
  double allocations;
  double bytes;
};

template <typename Tree>
PerFile CostIn(int files) {
  const HeapWatch watch;
  Tree tree;
  for (int i = 0; i < files; ++i) WriteFile(tree, i);
  const PerFile cost{1.0 * watch.calls / files, 1.0 * watch.bytes / files};
  std::printf("%d files: %.0f allocations, and %.0f bytes kept, for each\n",
              files, cost.allocations, cost.bytes);
  return cost;
}

template <typename Tree>
class Scale : public testing::Test {};
using Trees = testing::Types<KnownTree, internal::InferredTree>;
TYPED_TEST_SUITE(Scale, Trees, );

TYPED_TEST(Scale, AFileCostsNoMoreInAHugeFamily) {
  const PerFile small = CostIn<TypeParam>(2000);
  const PerFile huge = CostIn<TypeParam>(100'000);
  EXPECT_LE(huge.allocations, 1.1 * small.allocations);
  EXPECT_LE(huge.bytes, 1.1 * small.bytes);
}

}  // namespace
}  // namespace aleph::test

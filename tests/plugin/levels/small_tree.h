// Real trees, small enough for a test, and the two promises of rates by level.

#pragma once

#include <rocksdb/env.h>

#include <cmath>

#include "benchmarks/tree/tree.h"
#include "tests/plugin/support/database.h"

namespace aleph::test {

inline constexpr char kBloom[] = "bloomfilter:10";
inline constexpr char kAuto[] = "alephfilter:10:auto";
inline constexpr char kBudget[] = "{id=alephfilter;budget_bits_per_key=10}";

// Keeps the files in memory, since a flush would mostly wait for the disk.
class SmallTree {
 public:
  explicit SmallTree(tree::Recipe recipe)
      : tree_("/db", InMemory(std::move(recipe))) {}
  SmallTree(tree::Recipe recipe, const std::string& policy)
      : SmallTree(WithPolicy(std::move(recipe), policy)) {}

  tree::Tree* operator->() { return &tree_; }

 private:
  static tree::Recipe WithPolicy(tree::Recipe recipe,
                                 const std::string& policy) {
    recipe.policy = tree::PolicyNamed(policy);
    return recipe;
  }
  tree::Recipe InMemory(tree::Recipe recipe) {
    recipe.adjust = [this, adjust = recipe.adjust](
                        rocks::Options& options,
                        rocks::BlockBasedTableOptions& table) {
      options.env = env_.get();
      if (adjust) adjust(options, table);
    };
    return recipe;
  }

  const std::unique_ptr<rocks::Env> env_{
      rocks::NewMemEnv(rocks::Env::Default())};
  tree::Tree tree_;
};

// The least ratio of two counts of false positives that is within three
// deviations of the one seen.
inline double LeastRatio(double ours, double theirs) {
  return ours / theirs *
         (1 - 3 * std::sqrt(1 / std::max(ours, 1.0) + 1 / theirs));
}

inline double LeastWasteRatio(const tree::Counts& ours,
                              const tree::Counts& bloom) {
  return LeastRatio(ours.Total().absent_wasted, bloom.Total().absent_wasted);
}

inline void ExpectPromises(const tree::Counts& bloom,
                           const tree::Counts& automatic,
                           const tree::Counts& budget) {
  std::printf("auto: %.2f bits, %.3fx; budget: %.2f bits, %.3fx\n",
              automatic.BitsPerKey(),
              automatic.AbsentWaste() / bloom.AbsentWaste(),
              budget.BitsPerKey(), budget.AbsentWaste() / bloom.AbsentWaste());
  EXPECT_LE(LeastWasteRatio(automatic, bloom), 1.05);
  EXPECT_NEAR(budget.BitsPerKey(), 10, 0.3);
  // Only aleph's filters are this small, or waste this little. The least
  // gain is in files of 50 keys, where a budget wastes half of Bloom's reads.
  EXPECT_LT(automatic.BitsPerKey(), 0.8 * bloom.BitsPerKey());
  EXPECT_LT(budget.AbsentWaste(), 0.7 * bloom.AbsentWaste());
}

}  // namespace aleph::test

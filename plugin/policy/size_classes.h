// optimize_filters_for_memory: sizes each block to fill the allocation that
// will hold it when it is read.

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "core/builder/block_builder.h"

namespace aleph::internal {

// What malloc() really sets aside for `bytes`; `bytes` itself if it cannot say.
size_t MallocSizeClass(size_t bytes);

// Rounding a block up to a size class lowers its rate. What that saves is spent
// on rounding later blocks down, so the mean rate stays at or under the target.
// Under a budget it is the other way round, and the bytes stay within theirs.
// Thread-safe: all the builders of a policy share one.
class SizeClassFitter {
 public:
  using SizeClassFunction = size_t (*)(size_t bytes);

  enum class Keep { kRate, kBytes };

  explicit SizeClassFitter(SizeClassFunction size_class = MallocSizeClass)
      : size_class_(size_class) {}

  // `natural`, one of the builder's plans, moved to a size class at which
  // its rate is at most `highest_rate`.
  BuildPlan Fit(const BlockBuilder& builder, const BuildPlan& natural,
                Keep keep, double highest_rate = 1);

 private:
  // The largest class below `above`, the class of `bytes`; 0 if none is near.
  size_t ClassBelow(size_t bytes, size_t above) const;

  const SizeClassFunction size_class_;
  // What all blocks so far have left of their targets. For rates this sums
  // keys * (1 - rate / target): a block is asked in proportion to its keys
  // over its level's, and its target is in proportion to its level's.
  std::atomic<int64_t> savings_{0};
};

}  // namespace aleph::internal

#include "plugin/policy/size_classes.h"

#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

namespace aleph::internal {
namespace {

// RocksDB loads a block together with its compression type and checksum.
constexpr size_t kBlockTrailerBytes = 5;
// Less is not worth planning for. It is all that glibc's small classes leave.
constexpr size_t kLeastSlackBytes = 32;
// No block moves further than this fraction from its natural size.
constexpr size_t kMaxShiftDivisor = 4;

}  // namespace

size_t MallocSizeClass(size_t bytes) {
  void* probe = std::malloc(bytes);
  if (probe == nullptr) return bytes;
  const size_t usable = malloc_usable_size(probe);
  std::free(probe);
  return std::max(usable, bytes);
}

size_t SizeClassFitter::ClassBelow(size_t bytes, size_t above) const {
  for (size_t step = above - bytes; step <= bytes / kMaxShiftDivisor;
       step *= 2) {
    const size_t found = size_class_(bytes - step);
    if (found < bytes) return found;
  }
  return 0;
}

BuildPlan SizeClassFitter::Fit(const BlockBuilder& builder,
                               const BuildPlan& natural, Keep keep,
                               double highest_rate) {
  const size_t loaded = natural.bytes + kBlockTrailerBytes;
  const size_t above = size_class_(loaded);
  const size_t slack = above - loaded;
  if (slack < kLeastSlackBytes || slack > loaded / kMaxShiftDivisor) {
    return natural;
  }

  const auto plan_for = [&](size_t size_class) {
    return builder.PlanWithin(size_class - kBlockTrailerBytes, natural);
  };
  const auto saving = [&](const BuildPlan& plan) {
    if (keep == Keep::kBytes) {
      return static_cast<int64_t>(natural.bytes - plan.bytes);
    }
    return static_cast<int64_t>(
        std::floor(static_cast<double>(builder.Count()) *
                   (1 - plan.block.rate / natural.block.rate)));
  };
  const size_t below = ClassBelow(loaded, above);
  if (below == 0 && keep == Keep::kBytes) return natural;
  // One direction spends what the other has saved.
  const auto [spend, save] =
      keep == Keep::kRate ? std::pair(below, above) : std::pair(above, below);
  if (spend != 0) {
    const BuildPlan plan = plan_for(spend);
    const int64_t change = saving(plan);
    int64_t savings = savings_.load();
    while (savings + change >= 0 && plan.block.rate <= highest_rate) {
      if (savings_.compare_exchange_weak(savings, savings + change)) {
        return plan;
      }
    }
  }
  const BuildPlan plan = plan_for(save);
  if (plan.block.rate > highest_rate) return natural;
  savings_ += saving(plan);
  return plan;
}

}  // namespace aleph::internal

#include "core/levels/level_ranges.h"

#include <algorithm>
#include <utility>

namespace aleph::internal {

void LevelRanges::Add(int level, std::string_view first,
                      std::string_view last) {
  std::string from(first);
  std::string to(last);
  const std::lock_guard lock(mutex_);
  Ranges& ranges = levels_[level];
  for (auto at = ranges.lower_bound(first);
       at != ranges.end() && at->second <= last; at = ranges.erase(at)) {
    from = std::min(from, at->second);
    to = std::max(to, at->first);
  }
  ranges.emplace(std::move(to), std::move(from));
}

bool LevelRanges::Overlaps(int level, std::string_view first,
                           std::string_view last) const {
  const std::lock_guard lock(mutex_);
  return std::any_of(levels_.lower_bound(level), levels_.end(),
                     [&](const auto& one) {
                       const auto next = one.second.lower_bound(first);
                       return next != one.second.end() && next->second <= last;
                     });
}

}  // namespace aleph::internal

#include "core/levels/level_ranges.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <string>
#include <tuple>
#include <vector>

namespace aleph::internal {
namespace {

TEST(LevelRanges, AgreesWithAListOfTheRanges) {
  for (uint64_t seed = 0; seed < 50; ++seed) {
    std::mt19937_64 random(seed);
    const auto draw = [&] {
      const uint64_t first = 1000 + random() % 1000;
      return std::tuple(static_cast<int>(random() % 4), std::to_string(first),
                        std::to_string(first + random() % 40));
    };
    LevelRanges ranges;
    std::vector<decltype(draw())> list;
    for (int step = 0; step < 2000; ++step) {
      const auto asked = draw();
      const auto& [level, first, last] = asked;
      const bool overlaps =
          std::any_of(list.begin(), list.end(), [&](const auto& one) {
            return std::get<0>(one) >= std::get<0>(asked) &&
                   std::get<1>(one) <= std::get<2>(asked) &&
                   std::get<2>(one) >= std::get<1>(asked);
          });
      ASSERT_EQ(ranges.Overlaps(level, first, last), overlaps) << seed;
      if (step % 20 != 0) continue;
      ranges.Add(level, first, last);
      list.push_back(asked);
    }
  }
}

}  // namespace
}  // namespace aleph::internal

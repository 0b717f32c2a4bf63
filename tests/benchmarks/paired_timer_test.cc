// Tests the order of paired_timer's turns, and the items and times of each.

#include "benchmarks/support/paired_timer.h"

#include <gtest/gtest.h>

#include <set>
#include <string>

#include "benchmarks/support/cpu_time.h"

namespace aleph::measure {
namespace {

// Candidates that spend a known CPU time on each item, and note their turns.
struct Spenders {
  Work Spending(size_t index, double nanos) {
    return [this, index, nanos](size_t begin, size_t end) {
      EXPECT_EQ(begin, done[index]);
      done[index] = end;
      order += static_cast<char>('a' + index);
      const double until = ThreadCpuSeconds() + (end - begin) * nanos * 1e-9;
      while (ThreadCpuSeconds() < until) Fence();
    };
  }

  std::vector<Work> works = {Spending(0, 100), Spending(1, 300),
                             Spending(2, 200)};
  std::vector<size_t> done = {0, 0, 0};
  std::string order;
};

double fake_seconds = 0;

TEST(PairedTimer, RoundsUseTheGivenClockAndGiveAllEveryPlaceEquallyOften) {
  for (const size_t count : {1, 2, 3, 5}) {
    std::vector<int> times_in_place(count * count);
    const size_t first = 7;
    for (size_t round = first; round < first + 2 * count; ++round) {
      size_t place = 0;
      const auto turn = [&](size_t i) {
        ++times_in_place[i * count + place++];
        fake_seconds += i + 1;
      };
      const std::vector<double> seconds =
          TimeRound(count, round, turn, [] { return fake_seconds; });
      for (size_t i = 0; i < count; ++i) EXPECT_EQ(seconds.at(i), i + 1);
    }
    EXPECT_EQ(times_in_place, std::vector<int>(count * count, 2)) << count;
  }
}

TEST(PairedTimer, GivesAllTheSameItemsInEveryOrder) {
  Spenders spenders;
  const std::vector<Samples> nanos = TimeInTurns(spenders.works, 0);
  EXPECT_EQ(spenders.done, std::vector<size_t>(3, spenders.done[0]));
  std::set<std::string> orders;
  for (size_t i = 0; i < spenders.order.size(); i += 3) {
    orders.insert(spenders.order.substr(i, 3));
  }
  EXPECT_EQ(orders,
            (std::set<std::string>{"abc", "acb", "bac", "bca", "cab", "cba"}));
  ASSERT_EQ(nanos[1].size(), 6);
  EXPECT_GE(Median(nanos[1]), 300);
  EXPECT_GE(Median(nanos[2]), 200);
}

TEST(PairedTimer, TakesAJobToItsEndAndNoFurther) {
  Spenders spenders;
  const std::vector<double> nanos = TimeJobInTurns(spenders.works, 50'001);
  EXPECT_EQ(spenders.done, std::vector<size_t>(3, 50'001));
  EXPECT_GE(nanos[1], 300);
  EXPECT_GE(nanos[2], 200);
}

}  // namespace
}  // namespace aleph::measure

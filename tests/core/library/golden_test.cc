// Checks the saved filter's format against the files in tests/golden.

#include "tests/core/golden.h"

#include "core/library/schedule.h"
#include "tests/core/library/filter_util.h"

namespace aleph::internal {
namespace {

const std::vector<Golden>& GoldenFilters() {
  static const std::vector<Golden> filters = {
      {"v1-rate.filter", 3000, nullptr, 12},
      {"v1-void.filter", 7000, nullptr, 1322},
      {"v2-rate.filter", 9000,
       [](uint64_t n) { return Filled(Filter(0.25), 0, n).Save(); }, 22},
      {"v2-void.filter", 7000,
       [](uint64_t n) {
         return Filled(Filter(Options(Regime::kFixedWidth, 5, 8)), 0, n).Save();
       },
       1322},
  };
  return filters;
}

TEST(GoldenTest, SaveGivesTheseBytes) { ExpectGoldenBytes(GoldenFilters()); }

TEST(GoldenTest, SavedFiltersLoadWhole) {
  ForEachKernel([] {
    for (const Golden& golden : GoldenFilters()) {
      Filter filter = Filter::Load(GoldenBytes(golden.name));
      ExpectGoldenAnswers(golden, filter);
      for (uint64_t i = 0; i < golden.keys; ++i) {
        ASSERT_TRUE(filter.Remove(Key(i)));
      }
      EXPECT_EQ(filter.Count(), 0U);
    }
  });
}

TEST(GoldenTest, DeduplicatedFilterStillRefusesDeletes) {
  const Golden golden = {"v2-dedup.filter", 500,
                         [](uint64_t n) {
                           Filter filter(1e-9, 1'000'000);
                           for (uint64_t i = 0; i < n; ++i) {
                             filter.InsertIfAbsent(Key(i));
                           }
                           return filter.Save();
                         },
                         0};
  ExpectGoldenBytes({golden});
  Filter filter = Filter::Load(GoldenBytes(golden.name));
  ExpectGoldenAnswers(golden, filter);
  EXPECT_THROW(filter.Remove(Key(0)), std::logic_error);
}

// The stats and rate are those that release 1.0 reaches with the same keys.
TEST(GoldenTest, Version1GoesOnGrowingAsItDid) {
  const Filter loaded = Filter::Load(GoldenBytes("v1-rate.filter"));
  const Filter filter = Filled(Filter::Load(loaded.Save()), 3000, 300'000);
  EXPECT_EQ(LostKeys(filter, 0, 300'000), 0U);
  EXPECT_EQ(filter.Stats().slots, 1U << 19);
  EXPECT_EQ(filter.Stats().fingerprint_bits, 10);
  EXPECT_NEAR(filter.ExpectedRate(), 0.0030, 0.00005);
  ExpectTrueEstimate(filter);
}

// The hash prefix lengths that release 1.0 derives from a rate, for generations
// 0 and 20.
TEST(GoldenTest, Version1ScheduleIsFrozen) {
  for (const auto& [rate, first, later] : {std::tuple{0.5, 21, 41},
                                           {0.0065, 21, 44},
                                           {0.0064, 29, 49},
                                           {2.6e-5, 29, 52},
                                           {1e-7, 37, 60},
                                           {1e-9, 45, 63}}) {
    const Schedule schedule = Schedule::ForRateInVersion1(rate);
    EXPECT_EQ(schedule.Capacity(0), 1280);
    EXPECT_EQ(schedule.PrefixBits(0), first) << rate;
    EXPECT_EQ(schedule.PrefixBits(20), later) << rate;
  }
}

}  // namespace
}  // namespace aleph::internal

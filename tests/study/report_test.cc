// Tests the study's pass ranges, and how its report counts and prints failures.

#include "benchmarks/study/report.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <sstream>

namespace aleph::study {
namespace {

TEST(Rule, AllowsFourStandardErrorsAndTheRounding) {
  const Rule rule = Rule::Near(1.5, 1, 0.1);
  EXPECT_DOUBLE_EQ(rule.low, 1.05);
  EXPECT_DOUBLE_EQ(rule.high, 1.95);
  const Rule both = rule.AndNear(1.8, 0.05);
  EXPECT_DOUBLE_EQ(both.low, 1.6);
  EXPECT_DOUBLE_EQ(both.high, 1.95);
}

TEST(Trials, GiveTheErrorOfTheMeanAndOfOneMoreTrial) {
  Trials trials;
  for (const double value : {2, 4, 6}) trials.Add(value);
  EXPECT_DOUBLE_EQ(trials.Mean(), 4);
  EXPECT_DOUBLE_EQ(trials.ErrorOfMean(), 2 / std::sqrt(3));
  EXPECT_DOUBLE_EQ(trials.ErrorAgainstOne(), 4 / std::sqrt(3));
}

TEST(Report, CountsAndMarksFiguresOutsideTheirRange) {
  std::ostringstream out;
  Report report(out, "");
  report.Check(kAleph, "inside", 1.9, Rule::Near(1.5, 1, 0.1));
  report.Check(kAleph, "outside", 2.0, Rule::Near(1.5, 1, 0.1));
  report.Check(kBaseline, "one lost", 1, Rule::Exactly(0));
  report.Check(kBaseline, "over", 1.01, Rule::AtMost(1, 1));
  report.Check(kBaseline, "undefined", std::nan(""), Rule::AtMost(1, 1));
  report.EndSection("Title");
  report.PrintTotals();
  EXPECT_THAT(out.str(), testing::HasSubstr("aleph: 1 of 2 figures"));
  EXPECT_THAT(out.str(), testing::HasSubstr("baseline: 3 of 3 figures"));
  EXPECT_EQ(report.Failed(), 4);
  EXPECT_THAT(
      out.str(),
      testing::ContainsRegex(
          "outside[ |]+aleph[ |]+1.5[ |]+2.00[ |]+1.05 to 1.95[ |]+FAILED"));
}

}  // namespace
}  // namespace aleph::study

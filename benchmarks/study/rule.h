// The range in which a measured figure passes, allowing for sampling error.

#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "benchmarks/support/statistics.h"

namespace aleph::study {

// Every sampling tolerance is this many standard errors.
inline constexpr double kStandardErrors = 4;

inline std::string Fixed(double value, int decimals) {
  return fmt::format("{:.{}f}", value, decimals);
}

// The mean and spread of one figure over independent trials.
class Trials {
 public:
  void Add(double value) { values_.push_back(value); }

  double Mean() const { return measure::Mean(values_); }
  // The standard error of Mean(). Needs at least two trials.
  double ErrorOfMean() const { return Deviation() / std::sqrt(values_.size()); }
  // The standard error of the difference between Mean() and one further trial,
  // such as a published figure. Needs at least two trials.
  double ErrorAgainstOne() const {
    return std::hypot(Deviation(), ErrorOfMean());
  }

 private:
  double Deviation() const { return measure::Deviation(values_); }

  std::vector<double> values_;
};

// The standard error of a rate measured with `queries` queries.
inline double BinomialError(double rate, uint64_t queries) {
  return std::sqrt(rate * (1 - rate) / static_cast<double>(queries));
}

// A reference figure as text, the number of decimals that it is printed with,
// and the range in which a measured figure passes. In the functions below,
// `error` is a standard error.
struct Rule {
  std::string reference;
  int decimals = 0;
  double low = 0;
  double high = 0;

  bool Admits(double value) const { return low <= value && value <= high; }

  // Narrows the range so that the figure must also be near `expected`, the
  // value from theory. `error` is that of the study's own measurement only.
  // This is needed because a published figure is often a single noisy sample,
  // and a bound is often far above the real value.
  Rule AndNear(double expected, double error) const {
    return {reference + "; theory " + Fixed(expected, decimals + 1), decimals,
            std::max(low, expected - kStandardErrors * error),
            std::min(high, expected + kStandardErrors * error)};
  }

  static Rule Exactly(double value) {
    return {Fixed(value, 0), 0, value, value};
  }

  // The range also allows for `value` having been rounded to `decimals`.
  static Rule Near(double value, int decimals, double error) {
    Rule rule = Between(value, value, decimals, error);
    rule.reference = Fixed(value, decimals);
    return rule;
  }

  static Rule Between(double low, double high, int decimals, double error) {
    const double margin =
        kStandardErrors * error + 0.5 * std::pow(10, -decimals);
    return {Fixed(low, decimals) + "-" + Fixed(high, decimals), decimals,
            std::max(0.0, low - margin), high + margin};
  }

  static Rule AtMost(double bound, int decimals) {
    return {"<= " + Fixed(bound, decimals), decimals, 0, bound};
  }
};

}  // namespace aleph::study

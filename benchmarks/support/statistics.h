// Summarises samples, and compares two candidates' samples as a ratio with a
// confidence interval.

#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace aleph::measure {

using Samples = std::vector<double>;

// 0 if there are no samples.
double Median(Samples samples);
// Mean() needs at least one sample. Deviation(), the sample standard deviation,
// needs at least two.
double Mean(const Samples& samples);
double Deviation(const Samples& samples);

// The probability that a confidence interval contains the true ratio.
inline constexpr double kConfidence = 0.99;

// Two copies of one program can differ in speed by a percent or so for as long
// as they run, because of where their memory lies. More samples do not average
// that out, so a timing ratio within this much of 1 is never called a
// difference.
inline constexpr double kTimingResolution = 0.02;

enum class Difference {
  kClear,
  kNoise,
  kUntested,  // One pair gives no interval: low and high equal the value.
};

struct Ratio {
  double value;
  double low;
  double high;
  Difference difference;  // kClear only if the interval excludes 1.
};

// The typical ours[i] / peer[i]. The two samples of a pair must have been
// measured under the same load, and the pairs must be in the order of their
// measurement. A few outliers do not move the result, so a rare but real cost
// counts only if every sample is long enough to include it. Pairs with a sample
// that is missing or not positive are left out, and the result is empty if none
// remains.
std::optional<Ratio> PairedRatio(const Samples& ours, const Samples& peer);

// The ratio of two fractions, such as false-positive rates, each counted over
// `trials` independent trials. Empty if `peer` is 0.
std::optional<Ratio> FractionRatio(double ours, double peer, double trials);

}  // namespace aleph::measure

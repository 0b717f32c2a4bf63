// From samples to a figure, and from two candidates' samples to a judged ratio.

#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace aleph::measure {

using Samples = std::vector<double>;

// `samples` must not be empty.
double Median(Samples samples);
// These need one sample and two.
double Mean(const Samples& samples);
double Deviation(const Samples& samples);

// How often an interval holds the true ratio.
inline constexpr double kConfidence = 0.99;

// Two copies of one program can differ by a percent or so for as long as they
// run, by where their memory lies. No number of pairs averages that out, so a
// timing ratio nearer to 1 than this is never called a difference.
inline constexpr double kTimingResolution = 0.02;

enum class Difference {
  kClear,
  kNoise,
  kUntested,  // One pair, so there is no interval: low and high are the value.
};

struct Ratio {
  double value;
  double low;
  double high;
  Difference difference;  // kClear only if the interval leaves out 1.
};

// The typical ours[i] / peer[i], where both of a pair met the same noise and
// the pairs are in the order of their measurement. A few wild pairs do not move
// it, so a cost that is real but rare has to be inside every pair. Pairs with a
// figure that is missing or not positive are left out; empty if none remains.
std::optional<Ratio> PairedRatio(const Samples& ours, const Samples& peer);

// The ratio of two shares from 0 to 1, such as false-positive rates, each
// counted over `trials` independent trials. Empty if the peer's is 0.
std::optional<Ratio> ShareRatio(double ours, double peer, double trials);

}  // namespace aleph::measure

#include "benchmarks/support/statistics.h"

#include <algorithm>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/statistics/univariate_statistics.hpp>
#include <cmath>

namespace aleph::measure {
namespace {

namespace math = boost::math;

constexpr double kTail = (1 - kConfidence) / 2;

// Consecutive pairs see the same state of the machine, so they are not
// independent. The medians of a few long stretches of pairs nearly are.
Samples MediansOfStretches(const Samples& pairs) {
  constexpr size_t kMostStretches = 20;
  const size_t count = std::min(pairs.size(), kMostStretches);
  Samples medians;
  for (size_t i = 0; i < count; ++i) {
    medians.push_back(Median({pairs.begin() + i * pairs.size() / count,
                              pairs.begin() + (i + 1) * pairs.size() / count}));
  }
  return medians;
}

}  // namespace

double Median(Samples samples) {
  return samples.empty() ? 0 : math::statistics::median(samples);
}

double Mean(const Samples& samples) { return math::statistics::mean(samples); }

double Deviation(const Samples& samples) {
  return std::sqrt(math::statistics::sample_variance(samples));
}

// Tukey and McLaughlin's interval for a trimmed mean, on the ratios'
// logarithms.
std::optional<Ratio> PairedRatio(const Samples& ours, const Samples& peer) {
  Samples logs;
  for (size_t i = 0; i < std::min(ours.size(), peer.size()); ++i) {
    if (ours[i] > 0 && peer[i] > 0) logs.push_back(std::log(ours[i] / peer[i]));
  }
  if (logs.empty()) return std::nullopt;
  logs = MediansOfStretches(logs);
  std::sort(logs.begin(), logs.end());

  // Trim a sixth of the pairs from each end, which is none with under six.
  const size_t count = logs.size();
  const size_t cut = count / 6;
  const size_t kept = count - 2 * cut;
  const double centre = Mean({logs.begin() + cut, logs.end() - cut});
  const double value = std::exp(centre);
  if (count == 1) return Ratio{value, value, value, Difference::kUntested};

  std::fill_n(logs.begin(), cut, logs[cut]);
  std::fill_n(logs.rbegin(), cut, logs[cut + kept - 1]);
  const double error =
      Deviation(logs) * std::sqrt((count - 1.0) / (kept * (kept - 1)));
  const double margin =
      quantile(math::students_t(kept - 1.0), 1 - kTail) * error;
  const bool clear =
      std::abs(centre) > std::max(margin, std::log1p(kTimingResolution));
  return Ratio{value, std::exp(centre - margin), std::exp(centre + margin),
               clear ? Difference::kClear : Difference::kNoise};
}

// Katz's log interval. Half a hit is added to each count, so that a count of 0
// also gets an interval.
std::optional<Ratio> FractionRatio(double ours, double peer, double trials) {
  if (peer <= 0) return std::nullopt;
  const double our_hits = ours * trials + 0.5;
  const double peer_hits = peer * trials + 0.5;
  const double error =
      std::sqrt(std::max(0.0, 1 / our_hits + 1 / peer_hits - 2 / trials));
  const double factor = std::exp(quantile(math::normal(), 1 - kTail) * error);
  const double value = ours / peer;
  const double low = std::min(value, our_hits / peer_hits / factor);
  const double high = std::max(value, our_hits / peer_hits * factor);
  return Ratio{value, low, high,
               low > 1 || high < 1 ? Difference::kClear : Difference::kNoise};
}

}  // namespace aleph::measure

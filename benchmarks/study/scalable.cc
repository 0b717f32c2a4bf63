// Checks the scalable Bloom filter against its bound on the false-positive
// rate, and measures what each added layer costs in memory and in reads.

#include <cmath>

#include "benchmarks/study/baselines/bloom.h"
#include "benchmarks/study/experiments.h"

namespace aleph::study {

void StudyScalableBloom(const Effort& effort, Report& report) {
  constexpr uint64_t kFirstLayer = 2000;
  constexpr int kLayers = 8;
  constexpr double kBound = 0.01;
  constexpr uint64_t kQueries = 20'000;
  constexpr uint64_t kKeys = kFirstLayer * ((1 << kLayers) - 1);

  // Rates are measured with every layer full, when they are highest.
  Trials bounded_percent;
  Trials naive_percent;
  Trials aleph_percent;
  Trials probes;
  double extra_bits = 0;
  double aleph_expected = 0;
  const uint64_t trials = effort.trials / 4;
  for (uint64_t trial = 0; trial < trials; ++trial) {
    const Keys keys = {trial, 0, kKeys};
    const Keys absent = Absent(kQueries, trial);
    ScalableBloom bounded(kFirstLayer, kBound);
    ScalableBloom naive(kFirstLayer, 2 * kBound, /*tightening=*/1);
    Filter ours(kBound);
    keys.InsertInto(bounded);
    keys.InsertInto(naive);
    keys.InsertInto(ours);
    bounded_percent.Add(100 * absent.FractionMatchedBy(bounded));
    naive_percent.Add(100 * absent.FractionMatchedBy(naive));
    aleph_percent.Add(100 * absent.FractionMatchedBy(ours));
    aleph_expected = ours.ExpectedRate();
    probes.Add(absent.MeanProbesIn(bounded));

    const double first = bounded.Layers().front().Bits();
    const double last = bounded.Layers().back().Bits();
    extra_bits = (std::ldexp(last, 1 - kLayers) - first) / kFirstLayer;
  }

  const auto error = [&](double rate) {
    return 100 * BinomialError(rate, trials * kQueries);
  };
  const double compounded = 1 - std::pow(1 - kBound, kLayers);
  report.Check(kBaseline, "8 layers, each tighter: rate, %",
               bounded_percent.Mean(),
               Rule::Near(100 * kBound * (1 - std::ldexp(1, -kLayers)), 2,
                          error(kBound)));
  report.Check(kBaseline, "8 layers, each at 1%: rate, %", naive_percent.Mean(),
               Rule::Near(100 * compounded, 1, error(compounded)));
  report.Check(kAleph, "the same keys: rate, %", aleph_percent.Mean(),
               Rule::AtMost(100 * kBound, 1)
                   .AndNear(100 * aleph_expected, error(aleph_expected)));
  report.Check(kBaseline, "layers read for an absent key", probes.Mean(),
               Rule::Near(kLayers, 1, probes.ErrorOfMean()));
  report.Check(kBaseline, "bits per key added by each layer",
               extra_bits / (kLayers - 1), Rule::Near(1.44, 2, 0));
  report.EndSection("The scalable Bloom filter");
}

}  // namespace aleph::study

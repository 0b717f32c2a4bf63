// Measures the false-positive rate and size of filters that were sized for
// 2,000 keys at 1%, as they receive up to 32 times that many keys.

#include <array>
#include <map>
#include <vector>

#include "benchmarks/study/baselines/bloom.h"
#include "benchmarks/study/experiments.h"

namespace aleph::study {
namespace {

constexpr uint64_t kForecast = 2000;
constexpr double kForecastRate = 0.01;
constexpr std::array<uint64_t, 6> kGrowthSizes = {2000,   4000,   8000,
                                                  16'000, 32'000, 64'000};
// Each published rate is a single measurement. The study assumes that it used
// this many queries.
constexpr uint64_t kGrowthQueries = 20'000;

struct Space {
  uint64_t textbook_bits = 0;
  // These two are 0 for the baselines.
  uint64_t allocated_bits = 0;
  double expected_rate = 0;
};

struct Sample {
  Trials percent;
  Space space;
};

struct Curve {
  std::string name;
  std::map<uint64_t, Sample> at;  // By key count.
};

template <typename MakeFilter, typename SpaceOf>
Curve Grow(std::string name, int trials, MakeFilter make, SpaceOf space_of) {
  Curve curve{std::move(name), {}};
  for (uint64_t trial = 0; trial < static_cast<uint64_t>(trials); ++trial) {
    auto filter = make();
    uint64_t held = 0;
    for (const uint64_t size : kGrowthSizes) {
      Keys{trial, std::exchange(held, size), size}.InsertInto(filter);
      Sample& sample = curve.at[size];
      sample.percent.Add(
          100 * Absent(kGrowthQueries, trial).FractionMatchedBy(filter));
      sample.space = space_of(filter);
    }
  }
  return curve;
}

template <typename Baseline>
Curve GrowBaseline(std::string name, int trials, const Baseline& empty) {
  return Grow(
      std::move(name), trials, [&] { return empty; },
      [](const Baseline& filter) { return Space{filter.Bits()}; });
}

// With no reserved bits, the filter keeps 18 bits of each hash: 12 in the
// address and 6 in the slot.
RegimeOptions ForecastOptions(Regime regime, int reserved_bits) {
  RegimeOptions options = OptionsFor(regime, 6, 4096, 0.75);
  options.reserved_bits = reserved_bits;
  return options;
}

// A textbook quotient filter has three metadata bits per slot. It needs a
// fourth, to mark a fingerprint's length, if the lengths vary.
Curve GrowAleph(std::string name, int trials, const RegimeOptions& options) {
  const int overhead = options.regime == Regime::kSacrifice ? 3 : 4;
  return Grow(
      std::move(name), trials, [&] { return Filter(options); },
      [overhead](const Filter& filter) {
        const FilterStats stats = filter.Stats();
        return Space{stats.slots * (stats.fingerprint_bits + overhead),
                     8 * filter.MemoryUsage(), filter.ExpectedRate()};
      });
}

Curve GrowReserved(int reserved_bits, int trials) {
  return GrowAleph(std::to_string(reserved_bits) + " bits reserved", trials,
                   ForecastOptions(Regime::kSacrifice, reserved_bits));
}

void CheckDoublings(Report& report) {
  Filter filter(ForecastOptions(Regime::kSacrifice, 5));
  std::vector<uint64_t> doubled_at;
  double moved = 0;
  for (uint64_t i = 0; i < kGrowthSizes.back(); ++i) {
    filter.Insert(Key(measure::kPresent, i).View());
    if (filter.Stats().expansions > static_cast<int>(doubled_at.size())) {
      doubled_at.push_back(i + 1);
      moved += i;
    }
  }
  report.Check(kAleph, "first doubling: keys", doubled_at.at(0),
               Rule::Exactly(3073));
  report.Check(kAleph, "third doubling: keys", doubled_at.at(2),
               Rule::Exactly(12'289));
  report.Check(kAleph, "fingerprints moved up to 64000 keys", moved,
               Rule::Exactly(95'232));
}

void ShowCurves(const std::vector<const Curve*>& curves, Report& report) {
  Report::Table rates = {{"rate, %, at keys"}};
  Report::Table bits = {{"bits per key, textbook (allocated)"}};
  for (const uint64_t size : kGrowthSizes) {
    rates[0].push_back(std::to_string(size));
    bits[0].push_back(std::to_string(size));
  }
  plot::Chart rate_chart = {
      "Planned for 2,000 keys at 1%", {"keys", 2}, {"rate, %", 10}, {}};
  for (const Curve* curve : curves) {
    rates.push_back({curve->name});
    bits.push_back({curve->name});
    rate_chart.series.push_back({curve->name, {}});
    for (const auto& [size, sample] : curve->at) {
      const auto keys = static_cast<double>(size);
      rates.back().push_back(Fixed(sample.percent.Mean(), 2));
      rate_chart.series.back().points.push_back({keys, sample.percent.Mean()});
      std::string cell = Fixed(sample.space.textbook_bits / keys, 1);
      if (sample.space.allocated_bits != 0) {
        cell += " (" + Fixed(sample.space.allocated_bits / keys, 1) + ")";
      }
      bits.back().push_back(cell);
    }
  }
  report.Show(rates);
  report.Show(bits);
  report.Plot("study-growth", rate_chart);
}

}  // namespace

void StudyGrowth(const Effort& effort, Report& report) {
  const int trials = effort.trials;
  const Curve bloom = GrowBaseline(
      "Bloom", trials, Bloom(BloomShape::For(kForecast, kForecastRate)));
  const Curve scalable = GrowBaseline("scalable Bloom", trials,
                                      ScalableBloom(kForecast, kForecastRate));
  const Curve none = GrowReserved(0, trials);
  const Curve three = GrowReserved(3, trials);
  const Curve five = GrowReserved(5, trials);
  const Curve widening =
      GrowAleph("widening", trials, ForecastOptions(Regime::kWidening, 0));

  const auto label = [](const Curve& curve, uint64_t size, const char* unit) {
    return curve.name + ", " + std::to_string(size) + " keys: " + unit;
  };
  const auto check_rate = [&](const Curve& curve, uint64_t size,
                              const Rule& rule) {
    const auto& [percent, space] = curve.at.at(size);
    const bool ours = space.allocated_bits != 0;
    report.Check(
        ours ? kAleph : kBaseline, label(curve, size, "rate, %"),
        percent.Mean(),
        ours ? rule.AndNear(100 * space.expected_rate, percent.ErrorOfMean())
             : rule);
  };
  const auto rate = [&](const Curve& curve, uint64_t size, double published,
                        int decimals) {
    check_rate(curve, size,
               Rule::Near(published, decimals,
                          curve.at.at(size).percent.ErrorAgainstOne()));
  };
  rate(bloom, 4000, 15.6, 1);
  rate(bloom, 16'000, 97.8, 1);
  rate(scalable, 16'000, 0.93, 2);
  rate(scalable, 64'000, 1.0, 1);
  rate(none, 2000, 0.69, 2);
  rate(none, 4000, 1.5, 1);
  rate(none, 8000, 2.9, 1);
  rate(none, 16'000, 5.7, 1);
  rate(three, 2000, 0.090, 3);
  rate(three, 16'000, 0.66, 2);
  rate(three, 32'000, 1.5, 1);
  rate(three, 64'000, 3.1, 1);
  rate(five, 16'000, 0.14, 2);
  rate(five, 64'000, 0.74, 2);
  check_rate(widening, 64'000, Rule::AtMost(100 * kForecastRate, 2));

  const auto bits = [&](const Curve& curve, uint64_t size, double published) {
    const Space& space = curve.at.at(size).space;
    report.Check(space.allocated_bits != 0 ? kFormula : kBaseline,
                 label(curve, size, "bits"), space.textbook_bits,
                 Rule::Exactly(published));
  };
  bits(bloom, 2000, 19'171);
  bits(scalable, 2000, 22'056);
  bits(scalable, 16'000, 428'938);
  bits(scalable, 64'000, 2'133'931);
  bits(none, 2000, 36'864);
  bits(three, 2000, 49'152);
  bits(three, 16'000, 294'912);
  bits(five, 16'000, 360'448);
  bits(five, 64'000, 1'179'648);
  CheckDoublings(report);

  ShowCurves({&bloom, &scalable, &none, &three, &five, &widening}, report);
  report.EndSection("Growing past a forecast");
}

}  // namespace aleph::study

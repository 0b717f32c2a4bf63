// Measures the false-positive rate just before each expansion, in each regime
// (aleph::Regime: the rule for the length of new fingerprints). X is the number
// of expansions so far.

#include <array>
#include <cmath>
#include <vector>

#include "benchmarks/study/experiments.h"

namespace aleph::study {
namespace {

constexpr int kRegimeBits = 8;
constexpr uint64_t kRegimeSlots = 256;
constexpr double kRegimeLoad = 0.8;
constexpr int kEstimatedExpansions = 10;
constexpr int kLastExpansion = 12;
constexpr uint64_t kPublishedRegimeQueries = 400'000;

// The rate of a non-expanding filter with the same fingerprint length and load.
// Rates are reported as multiples of this.
constexpr double kStaticRate = kRegimeLoad / (1 << kRegimeBits);

struct Stage {
  double rate;
  double expected_rate;
  double void_fraction;
};

// Indexed by the number of expansions.
using Stages = std::vector<Stage>;

Stages GrowRegime(Regime regime, bool corrected, uint64_t queries) {
  RegimeOptions options =
      OptionsFor(regime, kRegimeBits, kRegimeSlots, kRegimeLoad);
  options.corrected = corrected;
  if (regime == Regime::kPredictive) {
    options.expected_keys = static_cast<uint64_t>(
        kRegimeLoad * (kRegimeSlots << kEstimatedExpansions));
  }
  Filter filter(options);
  Stages stages;
  for (int x = 0; x <= kLastExpansion; ++x) {
    if (x > 0) filter.Expand();
    FillToThreshold(filter, kRegimeLoad, measure::kPresent);
    const FilterStats stats = filter.Stats();
    stages.push_back({Absent(queries, x).FractionMatchedBy(filter),
                      filter.ExpectedRate(),
                      static_cast<double>(stats.void_slots) / stats.slots});
  }
  return stages;
}

// The standard error of the difference between a published multiple of
// kStaticRate and the measured one. Both have sampling error.
double MultipleError(double multiple, uint64_t queries) {
  const double rate = multiple * kStaticRate;
  return std::hypot(BinomialError(rate, kPublishedRegimeQueries),
                    BinomialError(rate, queries)) /
         kStaticRate;
}

void CheckStage(const std::string& name, const Stages& stages, int x,
                const Rule& rule, uint64_t queries, Report& report) {
  const Stage& stage = stages[x];
  // Besides sampling error, a filter's true rate varies with the fraction of
  // its fingerprints that happen to overlap.
  const double overlap =
      stage.expected_rate / std::sqrt(kRegimeSlots << kRegimeBits);
  const double error =
      std::hypot(BinomialError(stage.expected_rate, queries), overlap);
  report.Check(
      kAleph, fmt::format("{}, X = {}", name, x), stage.rate / kStaticRate,
      rule.AndNear(stage.expected_rate / kStaticRate, error / kStaticRate));
}

void CheckPublishedColumn(const std::string& name, const Stages& stages,
                          const std::array<double, 5>& published,
                          uint64_t queries, Report& report) {
  constexpr std::array kPublishedStages = {0, 4, 8, 10, 12};
  for (size_t i = 0; i < published.size(); ++i) {
    const int x = kPublishedStages[i];
    const double value = published[i];
    const int decimals = value >= 100 ? 0 : value >= 10 ? 1 : 2;
    CheckStage(name, stages, x,
               Rule::Near(value, decimals, MultipleError(value, queries)),
               queries, report);
  }
}

plot::Series SeriesOf(const std::string& name, const Stages& stages) {
  plot::Series series{name, {}};
  for (const Stage& stage : stages) {
    series.points.push_back(
        {static_cast<double>(series.points.size()), stage.rate / kStaticRate});
  }
  return series;
}

}  // namespace

void StudyRegimes(const Effort& effort, Report& report) {
  const uint64_t queries = effort.queries;
  const Stages sacrifice = GrowRegime(Regime::kSacrifice, false, queries);
  const Stages fixed = GrowRegime(Regime::kFixedWidth, false, queries);
  const Stages widening = GrowRegime(Regime::kWidening, false, queries);
  const Stages predictive = GrowRegime(Regime::kPredictive, false, queries);
  const Stages widening_plus = GrowRegime(Regime::kWidening, true, queries);
  const Stages predictive_plus = GrowRegime(Regime::kPredictive, true, queries);

  CheckPublishedColumn("sacrifice", sacrifice, {1.02, 15.6, 176, 176, 176},
                       queries, report);
  CheckPublishedColumn("fixed width", fixed, {1.02, 2.95, 5.04, 5.97, 7.02},
                       queries, report);
  CheckPublishedColumn("widening", widening, {1.02, 1.21, 1.25, 1.22, 1.31},
                       queries, report);
  CheckPublishedColumn("predictive", predictive, {0.01, 0.04, 0.74, 1.73, 1.88},
                       queries, report);
  for (const int x : {4, 8, 10, 12}) {
    CheckStage("widening with the extra bit", widening_plus, x,
               Rule::Between(0.70, 0.74, 2, MultipleError(0.74, queries)),
               queries, report);
  }
  // The extra bit (RegimeOptions::corrected) halves the published 1.73.
  CheckStage(
      "predictive with the extra bit", predictive_plus, kEstimatedExpansions,
      Rule::Near(0.865, 2, MultipleError(0.865, queries)), queries, report);

  // These figures have no sampling error, but may differ from the published
  // model by up to 1%. Unlike that model, the filter rounds its capacity down
  // to a whole number of keys at each size, and counts overlapping fingerprints
  // once.
  const auto model = [](double value) {
    return Rule::Near(value, 2, 0.01 * value / kStandardErrors);
  };
  report.Check(kAleph, "widening, X = 10: ExpectedRate()",
               widening[10].expected_rate / kStaticRate, model(1.24));
  report.Check(kAleph, "widening with the extra bit, X = 10: ExpectedRate()",
               widening_plus[10].expected_rate / kStaticRate, model(0.74));
  report.Check(kAleph, "predictive, X = 10: ExpectedRate()",
               predictive[10].expected_rate / kStaticRate, model(1.72));
  report.Check(kAleph, "fixed width, X = 12: void slots, %",
               100 * fixed[12].void_fraction, model(0.94));

  report.Plot("study-regimes",
              {"False-positive rate just before each expansion",
               {"expansions"},
               {"multiple of a static filter's rate", 10},
               {SeriesOf("sacrifice", sacrifice),
                SeriesOf("fixed width", fixed), SeriesOf("widening", widening),
                SeriesOf("widening, extra bit", widening_plus),
                SeriesOf("predictive", predictive)}});
  report.EndSection("Regimes: rate as a multiple of a static filter's");
}

}  // namespace aleph::study

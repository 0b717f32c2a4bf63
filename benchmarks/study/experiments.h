// Declares the study's experiments (see docs/study.md) and their common
// helpers. Every result except the timings is deterministic, and timings are
// reported but never checked.

#pragma once

#include <cstdint>
#include <string>

#include "aleph/filter.h"
#include "benchmarks/study/report.h"
#include "benchmarks/support/keys.h"

namespace aleph::study {

using measure::Key;

// How much sampling an experiment does. More samples give narrower tolerances.
struct Effort {
  int trials;
  uint64_t queries;
  bool largest_sizes;
};

void StudyRegimes(const Effort& effort, Report& report);
void StudyDeleteRule(const Effort& effort, Report& report);
void StudyChain(const Effort& effort, Report& report);
void StudyGrowth(const Effort& effort, Report& report);
void StudyQuotientFilter(const Effort& effort, Report& report);
void StudyLostKeys(const Effort& effort, Report& report);
void StudyScalableBloom(const Effort& effort, Report& report);
void StudyWindow(const Effort& effort, Report& report);

// A range of generated keys: Key(stream, i) for each i in [begin, end).
struct Keys {
  uint64_t stream;
  uint64_t begin;
  uint64_t end;

  template <typename Visit>
  void ForEach(Visit visit) const {
    for (uint64_t i = begin; i < end; ++i) visit(Key(stream, i).View());
  }

  template <typename F>
  void InsertInto(F& filter) const {
    ForEach([&](std::string_view key) { filter.Insert(key); });
  }

  template <typename F>
  void RemoveFrom(F& filter) const {
    ForEach([&](std::string_view key) { filter.Remove(key); });
  }

  template <typename F>
  uint64_t MissedBy(const F& filter) const {
    uint64_t missed = 0;
    ForEach([&](std::string_view key) {
      missed += filter.MayContain(key) ? 0 : 1;
    });
    return missed;
  }

  template <typename F>
  double FractionMatchedBy(const F& filter) const {
    return 1 - static_cast<double>(MissedBy(filter)) / (end - begin);
  }

  // The mean number of tables that a query reads, for baselines with several.
  template <typename F>
  double MeanProbesIn(const F& filter) const {
    double probes = 0;
    ForEach([&](std::string_view key) { probes += filter.Probes(key); });
    return probes / (end - begin);
  }
};

// Keys that no experiment inserts, different for each trial.
inline Keys Absent(uint64_t count, uint64_t trial = 0) {
  return {measure::kAbsent - trial, 0, count};
}

// Inserts keys until one more would double the table. The filter must hold
// exactly the first Count() keys of `stream`, and this continues from there.
inline void FillToThreshold(Filter& filter, double threshold, uint64_t stream) {
  const FilterStats stats = filter.Stats();
  const auto limit = static_cast<uint64_t>(threshold * stats.slots);
  if (stats.used_slots >= limit) return;
  const uint64_t count = filter.Count();
  Keys{stream, count, count + limit - stats.used_slots}.InsertInto(filter);
}

inline RegimeOptions OptionsFor(Regime regime, int fingerprint_bits,
                                uint64_t initial_slots, double threshold) {
  RegimeOptions options;
  options.regime = regime;
  options.fingerprint_bits = fingerprint_bits;
  options.initial_slots = initial_slots;
  options.expansion_threshold = threshold;
  return options;
}

}  // namespace aleph::study

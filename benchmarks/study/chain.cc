// Measures the cost of querying the oldest keys, in aleph's single table and in
// InfiniFilter's chain of tables.

#include <stdexcept>

#include "benchmarks/study/baselines/chained_filter.h"
#include "benchmarks/study/experiments.h"
#include "benchmarks/support/paired_timer.h"

namespace aleph::study {
namespace {

// Short fingerprints, so that the chain gains a table every five expansions.
constexpr int kChainBits = 4;
constexpr int kChainAddressBits = 8;
constexpr double kChainLoad = 0.8;

// The keys inserted before the first expansion, which are the first to run out
// of fingerprint bits.
constexpr Keys kOldest = {
    measure::kPresent, 0,
    static_cast<uint64_t>(kChainLoad*(1 << kChainAddressBits))};

template <typename F>
measure::Work QueryOldest(const F& filter) {
  return [&filter](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      if (!filter.MayContain(Key(measure::kPresent, i % kOldest.end).View())) {
        throw std::runtime_error("a filter lost an old key");
      }
    }
  };
}

}  // namespace

void StudyChain(const Effort& effort, Report& report) {
  const int last = effort.largest_sizes ? 15 : 10;
  Filter filter(OptionsFor(Regime::kFixedWidth, kChainBits,
                           1 << kChainAddressBits, kChainLoad));
  ChainedFilter chain(kChainAddressBits, kChainBits, kChainLoad);
  uint64_t chain_keys = 0;
  Report::Table times = {{"expansions", "chain: tables read", "chain: ns",
                          "aleph: ns", "aleph / chain"}};
  plot::Series chain_series{"InfiniFilter's chain", {}};
  plot::Series aleph_series{"aleph", {}};

  for (int x = 0; x <= last; ++x) {
    if (x > 0) filter.Expand();
    FillToThreshold(filter, kChainLoad, measure::kPresent);
    do {
      chain.Insert(Key(measure::kPresent, chain_keys++).View());
    } while (!chain.Full());

    const auto ns =
        measure::TimeInTurns({QueryOldest(chain), QueryOldest(filter)}, 0.01);
    const double chain_ns = measure::Median(ns[0]);
    const double aleph_ns = measure::Median(ns[1]);
    chain_series.points.push_back({static_cast<double>(x), chain_ns});
    aleph_series.points.push_back({static_cast<double>(x), aleph_ns});
    if (x % (kChainBits + 1) != 0) continue;

    const double probes = kOldest.MeanProbesIn(chain);
    times.push_back({std::to_string(x), Fixed(probes, 2), Fixed(chain_ns, 0),
                     Fixed(aleph_ns, 0), Fixed(aleph_ns / chain_ns, 2)});
    if (x == 0) continue;
    // A false positive in the main table ends the search early. That table
    // holds kChainBits + 1 generations of keys (a generation is the keys
    // inserted between two expansions), which gives it this false-positive
    // rate.
    constexpr double kRate = kChainLoad * (kChainBits + 2) / (2 << kChainBits);
    const int older = x / (kChainBits + 1);
    report.Check(kBaseline, "chain: tables read, X = " + std::to_string(x),
                 probes,
                 Rule::Near(1 + older * (1 - kRate), 2,
                            older * BinomialError(kRate, kOldest.end)));
  }
  const Keys all = {measure::kPresent, 0, filter.Count()};
  report.Check(kAleph, "keys lost", all.MissedBy(filter), Rule::Exactly(0));
  report.Show(times);
  report.Plot("study-oldest-keys", {"Query time for the oldest keys",
                                    {"expansions"},
                                    {"ns per query"},
                                    {aleph_series, chain_series}});
  report.EndSection("The oldest keys");
}

}  // namespace aleph::study

// Size, false-positive rate and builder memory of an SST filter. Every key of
// every filter built here is queried.

#include <algorithm>
#include <cmath>
#include <vector>

#include "benchmarks/micro/cases.h"
#include "benchmarks/micro/sst_subjects.h"
#include "benchmarks/support/measure.h"

namespace aleph::micro {
namespace {

measure::Measurement SpaceOf(const Subject& subject, int bits_per_key,
                             const File& file, size_t absent_queries) {
  const measure::Measurement result = measure::MeasureSpace(
      subject.MakePolicy(bits_per_key), PresentKeys(file.keys), file.keys,
      absent_queries, {file.partition_bytes});
  RequireNoneLost(result.false_negatives, subject.name);
  return result;
}

// "over floor" is the size less log2(1 / rate), which no filter can go under.
// It compares two filters as if their measured rates were equal.
Counters FileSpace(const Subject& subject, int bits_per_key, const File& file) {
  // For a standard error of 0.5% of the rate at 10 bits, and 2% at 20.
  const size_t queries = bits_per_key <= 10 ? 4'000'000 : 16'000'000;
  const auto result = SpaceOf(subject, bits_per_key, file, queries);
  const double bits = 8 * Ratio(result.bytes, result.keys);
  const double rate = Ratio(result.false_positives, queries);
  Counters counters = {{"bits/key", bits},
                       {"bits/key over floor", bits + std::log2(rate)},
                       {"rate %", 100 * rate},
                       {"peak B/key", Ratio(result.peak_bytes, result.keys)}};
  if (result.blocks > 1) {
    counters["block bytes"] = Ratio(result.bytes, result.blocks);
  }
  if (file.keys == kFiles.back().keys) {
    counters["keys lost"] = result.false_negatives;
  }
  return counters;
}

// Key counts in a geometric series. No step is a root of two, so that the
// counts meet the table at different stages between one doubling and the next.
struct Sweep {
  const char* name;
  size_t first;
  size_t last;
  double step;

  std::vector<size_t> Counts() const {
    std::vector<size_t> counts;
    for (size_t n = first; n < last; n = std::lround(n * step)) {
      counts.push_back(n);
    }
    counts.push_back(last);
    return counts;
  }
};

Counters WorstSpace(const Subject& subject, const Sweep& sweep) {
  constexpr size_t kQueries = 500'000;
  PresentKeys(sweep.last);
  double bits = 0;
  double rate = 0;
  std::pair<double, size_t> peak_and_count;
  for (const size_t count : sweep.Counts()) {
    const auto result = SpaceOf(subject, 10, {"", count}, kQueries);
    bits = std::max(bits, 8 * Ratio(result.bytes, count));
    rate = std::max(rate, Ratio(result.false_positives, kQueries));
    const double peak =
        Ratio(result.peak_bytes, BuilderPeakBytes(kBloom.MakePolicy(), count));
    peak_and_count = std::max(peak_and_count, {peak, count});
  }
  return {{"worst bits/key", bits},
          {"worst rate %", 100 * rate},
          {"worst peak / bloom's", peak_and_count.first},
          {"worst peak at keys", peak_and_count.second}};
}

const Registration kSpaceCases([] {
  for (const Subject& subject : kSubjects) {
    for (const File& file : kFiles) {
      AddExactCase(std::string("space/") + file.name, subject.name,
                   [=] { return FileSpace(subject, 10, file); });
    }
    for (const int bits : {6, 16, 20}) {
      AddExactCase("space/1M-" + std::to_string(bits) + "bits", subject.name,
                   [=] {
                     return FileSpace(subject, bits, {"", 1'000'000});
                   });
    }
  }
  for (const Sweep& sweep : {Sweep{"1K-100K", 1000, 100'000, 1.21},
                             Sweep{"100K-1M", 100'000, 1'000'000, 1.07},
                             Sweep{"1M-20M", 1'000'000, 20'000'000, 1.55}}) {
    for (const Subject& subject : {kAleph, kCompact}) {
      AddExactCase(std::string("sweep/") + sweep.name, subject.name,
                   [=] { return WorstSpace(subject, sweep); });
    }
  }
});

}  // namespace
}  // namespace aleph::micro

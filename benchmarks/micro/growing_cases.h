// Cases for any filter that is read while it grows from empty. F has kName,
// Insert(key) and MayContain(key).

#pragma once

#include <algorithm>
#include <memory>
#include <string>

#include "benchmarks/micro/cases.h"
#include "benchmarks/support/cpu_time.h"
#include "benchmarks/support/heap_meter.h"

namespace aleph::micro {

inline constexpr double kTargetRate = 0.01;
inline constexpr size_t kGrownKeys = 10'000'000;
inline constexpr size_t kGrownProbes = size_t{1} << 20;

template <typename F>
void InsertRange(F& filter, const measure::KeyList& keys, size_t begin,
                 size_t end) {
  for (size_t i = begin; i < end; ++i) filter.Insert(keys[i]);
}

template <typename F>
const F& Grown() {
  static const std::unique_ptr<F> grown = [] {
    auto filter = std::make_unique<F>();
    InsertRange(*filter, PresentKeys(kGrownKeys), 0, kGrownKeys);
    return filter;
  }();
  return *grown;
}

template <typename F>
Work InsertSingly() {
  return
      [filter = std::make_shared<F>(), &keys = PresentKeys(kGrownKeys)](
          size_t begin, size_t end) { InsertRange(*filter, keys, begin, end); };
}

// Reading the thread's clock is a system call that costs as much as several
// inserts, so inserts are timed 16 at a time. The slowest 16 give an upper
// bound on the slowest insert.
template <typename F>
Counters LongestInsert() {
  constexpr size_t kTogether = 16;
  const measure::KeyList& keys = PresentKeys(kGrownKeys);
  double longest = 0;
  F filter;
  double before = measure::ThreadCpuSeconds();
  for (size_t i = 0; i < kGrownKeys; i += kTogether) {
    InsertRange(filter, keys, i, i + kTogether);
    const double after = measure::ThreadCpuSeconds();
    longest = std::max(longest, after - before);
    before = after;
  }
  return {{"us, 16 inserts", longest * 1e6}};
}

// The keys to query. Present ones are a shuffled sample of old and new keys,
// since a scalable Bloom filter's time depends on which layer holds the key.
inline const measure::KeyList& GrownProbes(bool present) {
  constexpr size_t kStride = 6'180'341;  // Coprime to kGrownKeys.
  if (!present) return AbsentKeys(kGrownProbes);
  static measure::KeyList sample;
  while (sample.size() < kGrownProbes) {
    const size_t index = sample.size() * kStride % kGrownKeys;
    sample.Add(measure::Key(measure::kPresent, index).View());
  }
  return sample;
}

template <typename F, bool kFenced>
Work QuerySingly(bool present) {
  return [present, &filter = Grown<F>(), &keys = GrownProbes(present)](
             size_t begin, size_t end) {
    size_t missed = 0;
    for (size_t i = begin; i < end; ++i) {
      missed += filter.MayContain(keys[i % kGrownProbes]) ? 0 : 1;
      if (kFenced) measure::Fence();
    }
    RequireNoneLost(present ? missed : 0, F::kName);
    measure::KeepAlive(missed);
  };
}

template <typename F>
double ObservedRate(const F& filter) {
  constexpr size_t kQueries = 400'000;
  size_t matched = 0;
  for (size_t i = 0; i < kQueries; ++i) {
    const measure::Key key(measure::kAbsent, i);
    matched += filter.MayContain(key.View()) ? 1 : 0;
  }
  return Ratio(matched, kQueries);
}

// The heap's peak is read after every insert from 100,000 keys on, and the
// rate each time the count has grown by 30%, from 1,000 keys on.
template <typename F>
Counters GrowthSpace(size_t count) {
  constexpr size_t kFewestForMemory = 100'000;
  const measure::HeapMeter meter;
  F filter;
  double worst_bytes = 0;
  double worst_rate = 0;
  size_t next_rate_check = 1000;
  for (size_t n = 1; n <= count; ++n) {
    filter.Insert(measure::Key(measure::kPresent, n).View());
    if (n >= kFewestForMemory) {
      worst_bytes = std::max(worst_bytes, Ratio(meter.PeakBytes(), n));
    }
    if (n == next_rate_check || n == count) {
      worst_rate = std::max(worst_rate, ObservedRate(filter));
      next_rate_check += next_rate_check * 3 / 10;
    }
  }
  const double final_bytes = Ratio(meter.LiveBytes(), count);
  return {{"final bits/key", 8 * final_bytes},
          {"worst peak bits/key", 8 * worst_bytes},
          {"worst rate %", 100 * worst_rate}};
}

// `table` begins the name of each row.
template <typename F>
void AddGrowingCases(const std::string& table) {
  AddJobCase(table + "/insert", F::kName, kGrownKeys, InsertSingly<F>);
  for (const bool present : {false, true}) {
    const char* keys = present ? "present" : "absent";
    AddSteadyCase(table + "/" + keys, F::kName,
                  [=] { return QuerySingly<F, false>(present); });
    AddSteadyCase(table + "/fenced-" + keys, F::kName,
                  [=] { return QuerySingly<F, true>(present); });
  }
  AddExactCase(table + "/space/10M", F::kName,
               [] { return GrowthSpace<F>(kGrownKeys); });
}

}  // namespace aleph::micro

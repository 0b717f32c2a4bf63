// Compares ways to test membership, and to count distinct keys, over a sliding
// window of a stream of events. Each event is one key.

#include <cmath>
#include <deque>
#include <random>
#include <unordered_set>
#include <vector>

#include "benchmarks/study/baselines/ageing.h"
#include "benchmarks/study/baselines/hyperloglog.h"
#include "benchmarks/study/experiments.h"

namespace aleph::study {
namespace {

constexpr int kWindowIntervals = 60;
constexpr double kWindowRate = 0.01;

// A stream as long as four windows and half an interval. A quarter of the
// events repeat a key from the last ten intervals.
class Stream {
 public:
  explicit Stream(size_t per_interval) : per_interval_(per_interval) {
    std::mt19937_64 random(1);
    const size_t events = 4 * Window() + per_interval / 2;
    for (size_t now = 0; now < events; ++now) {
      const size_t age = 1 + random() % (10 * per_interval);
      const bool repeat = random() % 4 == 0 && age <= now;
      ids_.push_back(repeat ? ids_[now - age] : now);
    }
  }

  size_t PerInterval() const { return per_interval_; }
  size_t Window() const { return kWindowIntervals * per_interval_; }
  size_t size() const { return ids_.size(); }
  Key operator[](size_t now) const { return {measure::kPresent, ids_[now]}; }

  // The keys whose most recent event is between `age` and `age` + `span` events
  // from the end of the stream.
  std::vector<Key> LastSeen(size_t age, size_t span) const {
    std::unordered_set<uint64_t> seen(ids_.end() - age, ids_.end());
    std::vector<Key> keys;
    for (size_t now = size() - age - span; now < size() - age; ++now) {
      if (seen.insert(ids_[now]).second) keys.push_back((*this)[now]);
    }
    return keys;
  }

  template <typename F>
  F Feed(F filter) const {
    for (size_t now = 0; now < size(); ++now) {
      if (now % per_interval_ == 0) filter.Tick();
      filter.Insert((*this)[now].View());
    }
    return filter;
  }

 private:
  size_t per_interval_;
  std::vector<uint64_t> ids_;
};

// A sliding window built on aleph's deletes. It removes each event's key as the
// event leaves the window, so it needs access to past events. filter.Count() is
// the number of events. `distinct` goes up when an inserted key did not match
// before, and down when a removed key no longer matches, so each false positive
// in those queries makes it wrong by one.
struct DeletingWindow {
  explicit DeletingWindow(const Stream& stream) {
    for (size_t now = 0; now < stream.size(); ++now) {
      const Key key = stream[now];
      distinct += filter.MayContain(key.View()) ? 0 : 1;
      filter.Insert(key.View());
      if (now < stream.Window()) continue;
      const Key expired = stream[now - stream.Window()];
      filter.Remove(expired.View());
      distinct -= filter.MayContain(expired.View()) ? 0 : 1;
    }
  }

  bool MayContain(std::string_view key) const { return filter.MayContain(key); }
  uint64_t Bits() const { return 8 * filter.MemoryUsage(); }

  Filter filter{kWindowRate};
  int64_t distinct = 0;
};

// One HyperLogLog for each interval that overlaps the window.
struct BucketedHyperLogLog {
  void Tick() {
    buckets.pop_front();
    buckets.emplace_back();
  }
  void Insert(std::string_view key) { buckets.back().Insert(key); }
  double Estimate() const {
    HyperLogLog all;
    for (const HyperLogLog& bucket : buckets) all.Merge(bucket);
    return all.Estimate();
  }

  std::deque<HyperLogLog> buckets{kWindowIntervals + 1};
};

template <typename F>
double CountMatches(const F& filter, const std::vector<Key>& keys) {
  double matches = 0;
  for (const Key& key : keys) matches += filter.MayContain(key.View()) ? 1 : 0;
  return matches;
}

void CompareForgetting(const Stream& stream, const DeletingWindow& ours,
                       Report& report) {
  constexpr double kDecay = 0.9;
  constexpr uint64_t kQueries = 50'000;
  const size_t window = stream.Window();
  const size_t half = stream.PerInterval() / 2;
  const std::vector<Key> live = stream.LastSeen(0, window);
  const std::vector<Key> just_expired = stream.LastSeen(window, half);
  const std::vector<Key> expired = stream.LastSeen(window + half, window);

  Report::Table table = {{"matched, %", "just expired", "expired earlier",
                          "never inserted", "bits per live key"}};
  const auto compare = [&](Subject subject, const std::string& name,
                           const auto& filter) {
    const auto percent = [&](const std::vector<Key>& keys) {
      return Fixed(100 * CountMatches(filter, keys) / keys.size(), 2);
    };
    report.Check(subject, name + ": live keys lost",
                 live.size() - CountMatches(filter, live), Rule::Exactly(0));
    table.push_back({name, percent(just_expired), percent(expired),
                     Fixed(100 * Absent(kQueries).FractionMatchedBy(filter), 2),
                     Fixed(1.0 * filter.Bits() / live.size(), 1)});
  };

  // The baselines are sized for the true number of keys. aleph gets no size.
  const BloomShape counters = BloomShape::For(live.size(), kWindowRate);
  const BloomShape bucket = BloomShape::For(
      stream.PerInterval(), kWindowRate / (kWindowIntervals + 1));
  const auto buckets = stream.Feed(BucketedBloom(bucket, kWindowIntervals));
  compare(kBaseline, "lazy decay",
          stream.Feed(LazyDecayFilter(counters, kDecay, kWindowIntervals)));
  compare(kBaseline, "forward decay",
          stream.Feed(ForwardDecayFilter(counters, kDecay, kWindowIntervals)));
  compare(kBaseline, "time buckets", buckets);
  compare(kAleph, "aleph's deletes", ours);

  const double expected = ours.filter.ExpectedRate();
  report.Check(kAleph, "aleph's deletes: expired keys matched, %",
               100 * CountMatches(ours, expired) / expired.size(),
               Rule::AtMost(100 * kWindowRate, 2)
                   .AndNear(100 * expected,
                            100 * BinomialError(expected, expired.size())));
  report.Check(kBaseline, "time buckets: filters read for an absent key",
               Absent(kQueries).MeanProbesIn(buckets),
               Rule::Between(kWindowIntervals, kWindowIntervals + 1, 0, 0));
  report.Show(table);
}

void CompareCounting(const Stream& stream, const DeletingWindow& ours,
                     Report& report) {
  const double truth = stream.LastSeen(0, stream.Window()).size();
  const BucketedHyperLogLog sketches = stream.Feed(BucketedHyperLogLog());
  const double estimate = sketches.Estimate();
  // The count is wrong only where a key was a false positive as it entered or
  // left the window, so the error is at most the false-positive rate.
  report.Check(kAleph, "aleph: distinct keys, error, %",
               100 * std::abs(ours.distinct / truth - 1),
               Rule::AtMost(100 * kWindowRate, 1));
  report.Check(kAleph, "aleph: Count() of events", ours.filter.Count(),
               Rule::Exactly(stream.Window()));
  report.Show(
      {{"distinct keys in the window", "count", "bits"},
       {"exact", Fixed(truth, 0), ""},
       {"bucketed HyperLogLog", Fixed(estimate, 0),
        std::to_string(sketches.buckets.size() * HyperLogLog::kBits)},
       {"aleph", std::to_string(ours.distinct), std::to_string(ours.Bits())}});
}

}  // namespace

void StudyWindow(const Effort& effort, Report& report) {
  const Stream stream(effort.largest_sizes ? 5000 : 1000);
  const DeletingWindow ours(stream);
  CompareForgetting(stream, ours, report);
  CompareCounting(stream, ours, report);
  report.EndSection("A sliding window");
}

}  // namespace aleph::study

#include "core/levels/key_map.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <string_view>
#include <utility>

namespace aleph::internal {
namespace {

// Level 0 has no limit during a bulk load. Of more files than RocksDB allows by
// default, an even sample stands for all, so that a query's time is bounded.
constexpr size_t kMostLevel0Runs = 36;

// How far through `range` a key inside it lies, from 0 to 1. The bytes after
// those that both ends have in common are read as digits, in the alphabet that
// they seem to use: "k150" is halfway from "k100" to "k200".
double FractionBefore(const KeyRange& range, const std::string& key) {
  constexpr size_t kDigits = 6;  // 48 bits, which a double holds exactly.
  const std::string& first = range.first;
  const std::string& last = range.last;
  const size_t common =
      std::mismatch(first.begin(), first.end(), last.begin(), last.end())
          .first -
      first.begin();
  const auto digits = [common](std::string_view text) {
    return text.substr(common, kDigits);
  };
  const auto all_within = [&](char low, char high) {
    const auto within = [=](char c) { return low <= c && c <= high; };
    return std::all_of(digits(first).begin(), digits(first).end(), within) &&
           std::all_of(digits(last).begin(), digits(last).end(), within);
  };
  const auto [zero, base] = all_within('0', '9')   ? std::pair(int{'0'}, 10)
                            : all_within(' ', '~') ? std::pair(int{' '}, 95)
                                                   : std::pair(0, 256);
  const auto number = [&, zero = zero, base = base](std::string_view text) {
    double value = 0;
    text = digits(text);
    for (auto at = text.rbegin(); at != text.rend(); ++at) {
      value = (value + static_cast<uint8_t>(*at) - zero) / base;
    }
    return value;
  };
  const double width = number(last) - number(first);
  if (width <= 0) return 0.5;
  return std::clamp((number(key) - number(first)) / width, 0.0, 1.0);
}

// The number of spans that begin before `key`, or with `or_at` also at it.
size_t SpansBefore(const std::vector<Span>& spans, const std::string& key,
                   bool or_at) {
  const auto before = [&](const Span& span) {
    return span.range.first.compare(key) < (or_at ? 1 : 0);
  };
  return std::partition_point(spans.begin(), spans.end(), before) -
         spans.begin();
}

}  // namespace

void KeyRange::Include(const KeyRange& other) {
  if (other.first < first) first = other.first;
  if (last < other.last) last = other.last;
}

void Totals::Add(const Totals& other, double times) {
  keys += times * other.keys;
  bits += times * other.bits;
  waste += times * other.waste;
  peer_waste += times * other.peer_waste;
}

double KeyMap::SortedRun::KeysBefore(const std::string& key, bool or_at) const {
  const size_t count = SpansBefore(spans, key, or_at);
  if (count == 0) return 0;
  const Span& span = spans[count - 1];
  if (span.range.last <= key) return before[count].keys;
  return before[count - 1].keys + span.keys * FractionBefore(span.range, key);
}

KeyMap::KeyMap(std::vector<Span> spans, const RateGoal& goal) {
  std::map<std::pair<int, uint64_t>, std::vector<Span>> by_run;
  Totals unsampled;
  for (Span& span : spans) {
    unsampled.Add({span.keys, span.keys * span.cost.bits_per_key});
    by_run[{span.level, span.level == 0 ? span.file : 0}].push_back(
        std::move(span));
  }
  const size_t level0 =
      std::distance(by_run.begin(), by_run.lower_bound({1, 0}));
  const size_t stride = 1 + level0 / (kMostLevel0Runs + 1);
  size_t index = 0;
  for (auto& [place, members] : by_run) {
    const size_t at = index++;
    if (at < level0 && at % stride != 0) continue;
    const size_t weight = at < level0 ? std::min(stride, level0 - at) : 1;
    SortedRun& run = runs_.emplace_back(
        SortedRun{std::move(members), {{}}, static_cast<double>(weight)});
    std::sort(run.spans.begin(), run.spans.end(),
              [](auto& a, auto& b) { return a.range.first < b.range.first; });
    for (const Span& span : run.spans) {
      run.before.push_back({run.before.back().keys + span.keys});
    }
    all_.keys += run.weight * run.before.back().keys;
  }

  // A span's waste depends on the keys of all runs, so it takes a second pass.
  Totals all;
  for (SortedRun& run : runs_) {
    for (size_t i = 0; i < run.spans.size(); ++i) {
      const Span& span = run.spans[i];
      Totals sum = run.before[i];
      sum.Add(TotalsOf(span, goal));
      run.before[i + 1] = sum;
      peer_rate_ += run.weight * span.keys / all_.keys *
                    goal.PeerRate(span.cost.keys_per_block);
    }
    all.Add(run.before.back(), run.weight);
    if (run.spans[0].level != 0) below_level0_.Add(run.before.back());
  }
  all_ = all;
  if (stride > 1) all_.bits = all.keys * unsampled.bits / unsampled.keys;
}

double KeyMap::KeysIn(const KeyRange& range) const {
  double keys = 0;
  for (const SortedRun& run : runs_) {
    keys += run.weight * std::max(run.KeysBefore(range.last, true) -
                                      run.KeysBefore(range.first, false),
                                  0.0);
  }
  return keys;
}

double KeyMap::Lookups(const KeyRange& range) const {
  return all_.keys == 0 ? 0 : KeysIn(range) / all_.keys;
}

Totals KeyMap::TotalsOf(const Span& span, const RateGoal& goal) const {
  const double lookups = Lookups(span.range);
  return {span.keys, span.keys * span.cost.bits_per_key,
          lookups * span.cost.rate,
          lookups * goal.PeerRate(span.cost.keys_per_block)};
}

Totals KeyMap::Overlapping(const KeyRange& range) const {
  Totals totals;
  for (const SortedRun& run : runs_) {
    size_t begin = SpansBefore(run.spans, range.first, false);
    if (begin != 0 && range.first <= run.spans[begin - 1].range.last) --begin;
    totals.Add(run.before[SpansBefore(run.spans, range.last, true)],
               run.weight);
    totals.Add(run.before[begin], -run.weight);
  }
  return totals;
}

void KeyMap::Widen(KeyRange& range, bool with_deepest) const {
  for (size_t i = 0; i + (with_deepest ? 0 : 1) < runs_.size(); ++i) {
    range.Include(runs_[i].spans.front().range);
    range.Include(runs_[i].spans.back().range);
  }
}

}  // namespace aleph::internal

#include "core/levels/tracker.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace aleph::internal {
namespace {

// Three rounds of level 0 at RocksDB's default trigger. A longer mean lags
// behind a growing tree, and so spends memory.
constexpr int kMeanFlushes = 12;

// The key map is rebuilt after one changed file for this many of its spans. So
// each file pays for mapping 128 spans, however large the tree is, and the map
// is about 1% out of date at most.
constexpr size_t kSpansPerChange = 128;

// A file gets a span for each 1/128 of the tree's keys that it holds, so that
// the map of a small tree is as fine as that of a large one.
constexpr double kSpansPerTree = 128;

}  // namespace

double SteadyPeerWaste(const Snapshot& tree) {
  return (tree.universal ? tree.map.All() : tree.map.BelowLevel0()).peer_waste;
}

double UsualPeerWaste(const Snapshot& tree, double steady,
                      double per_level0_file, int level0_peak,
                      int level0_trigger) {
  if (tree.universal) {
    return std::min(steady, level0_trigger * tree.map.PeerRate());
  }
  // Level 0 holds 0, 1, 2... files in turn, so on average half of its peak.
  return steady +
         per_level0_file * std::min(level0_peak, level0_trigger - 1) / 2;
}

void Tracker::Mean::Add(double sample) {
  samples = std::min(samples + 1, kMeanFlushes);
  value += (sample - value) / samples;
}

void Tracker::UpdateMap() {
  if (!goal_ || changed_files_ * kSpansPerChange <= mapped_spans_) return;
  std::vector<Span> spans = Spans();
  mapped_spans_ = spans.size();
  snapshot_.map = KeyMap(std::move(spans), *goal_);
  changed_files_ = 0;
}

// Brings the snapshot up to date, and returns the file's sorted sample.
std::vector<SampledKey> Tracker::Prepare(const Output& file) {
  if (!order_known_) return {};
  std::vector<SampledKey> sample = file.sample.Sorted();
  order_known_ = !sample.empty();
  // The peer's waste, in the map and in the history, depends on the goal.
  const bool new_goal = !goal_ || goal_->one_rate != file.goal.one_rate;
  goal_ = file.goal;
  if (new_goal) changed_files_ += mapped_spans_;
  UpdateMap();
  snapshot_.universal = file.universal;
  // A tree that has lost half of its keys may have lost a level too.
  if (new_goal || 2 * snapshot_.map.All().keys < history_.keys) history_ = {};
  return sample;
}

std::optional<Allocation> Tracker::Choose(Output& file, double keys_per_block) {
  const std::lock_guard lock(mutex_);
  const std::vector<SampledKey> sample = Prepare(file);
  if (sample.empty()) return std::nullopt;
  NewFile described{{sample.front().key, sample.back().key},
                    static_cast<double>(file.sample.Count()),
                    keys_per_block,
                    file.bottommost,
                    std::nullopt};
  if (!file.flush) described.compaction = CompactionOf(file, described.range);
  snapshot_.usual_peer_waste =
      std::min(LatelyWasted(file), most_runs_ * file.goal.one_rate);
  snapshot_.backlog = history_.latest_per_file *
                      std::max(Level0Files() - file.level0_trigger, 0);
  return Allocate(file.goal, snapshot_, described);
}

void Tracker::Add(Output& file, const FilterCost& cost) {
  const std::lock_guard lock(mutex_);
  const std::vector<SampledKey> sample = Prepare(file);
  if (sample.empty()) return;
  const KeyRange range{sample.front().key, sample.back().key};
  if (file.flush) NoteFlush(file, range, cost);

  const auto keys = static_cast<double>(file.sample.Count());
  const size_t gaps = sample.size() - 1;
  const size_t count = std::min(
      gaps, static_cast<size_t>(std::ceil(kSpansPerTree * keys /
                                          (snapshot_.map.All().keys + keys))));
  std::vector<SampledSpan> spans;
  for (size_t i = 0; i < count; ++i) {
    const size_t first = i * gaps / count;
    const size_t last = (i + 1) * gaps / count;
    const double between =
        std::abs(static_cast<double>(sample[last].position) -
                 static_cast<double>(sample[first].position));
    spans.push_back({{{sample[first].key, sample[last].key},
                      between + (i == 0 ? 1 : 0),
                      cost,
                      file.level,
                      file.number},
                     &sample[std::max<size_t>((first + last) / 2, 1)]});
  }
  Store(file, range, spans);
}

void Tracker::NoteFlush(const Output& file, const KeyRange& range,
                        const FilterCost& cost) {
  snapshot_.latest_flush = range;
  history_.keys = snapshot_.map.All().keys;
  const int before = std::exchange(history_.level0_files, Level0Files());
  if (history_.level0_files <= before) history_.level0_peak = before;
  const double steady = SteadyPeerWaste(snapshot_);
  if (steady != 0) history_.steady.Add(steady);
  if (history_.keys == 0) return;
  history_.latest_per_file =
      snapshot_.map.Lookups(range) * file.goal.PeerRate(cost.keys_per_block);
  history_.per_level0_file.Add(history_.latest_per_file);
}

double Tracker::LatelyWasted(const Output& file) const {
  const Mean& seen = history_.steady;
  const double one_run = snapshot_.map.PeerRate();
  double steady = seen.samples == 0 ? SteadyPeerWaste(snapshot_) : seen.value;
  // Upper levels fill and empty, so a few flushes may have seen them unusually
  // full. Until there are enough, count in one flush that found them empty.
  if (seen.samples < kMeanFlushes && steady > one_run) {
    steady -= (steady - one_run) / (seen.samples + 1);
  }
  return UsualPeerWaste(
      snapshot_, steady,
      std::min(history_.per_level0_file.value, history_.latest_per_file),
      std::max(history_.level0_files, history_.level0_peak),
      file.level0_trigger);
}

}  // namespace aleph::internal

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

// One round of level 0 at RocksDB's default trigger.
constexpr size_t kLatestFiles = 4;

// With nothing to go by, a file above others is taken to have this share. In a
// tree of 2.5 sorted runs it gets a sixth of the peer's rate, as a file above
// unseen ones does.
constexpr double kGuessedShare = 1.0 / 15;

// Files of one kind are alike: flushes, bottommost files, or those of a level.
int KindOf(const Output& file) {
  if (file.flush) return -1;
  return file.bottommost ? -2 : file.level;
}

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

void Tracker::Refresh(const Output& file) {
  // The peer's waste, in the map and in the history, depends on the goal.
  const bool new_goal = !goal_ || goal_->one_rate != file.goal.one_rate;
  goal_ = file.goal;
  if (new_goal) changed_files_ += mapped_spans_;
  UpdateMap();
  snapshot_.universal = file.universal;
  // A tree that has lost half of its keys may have lost a level too.
  if (new_goal || 2 * snapshot_.map.All().keys < history_.keys) history_ = {};
}

// Brings the snapshot up to date, and returns the file's sorted sample.
std::vector<SampledKey> Tracker::Prepare(const Output& file) {
  if (!order_known_) return {};
  std::vector<SampledKey> sample = file.sample.Sorted();
  order_known_ = order_seen_ = !sample.empty();
  Refresh(file);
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
  return AllocateNow(file, described);
}

std::optional<Allocation> Tracker::ChooseInAdvance(Output& file,
                                                   double& keys_per_block) {
  const std::lock_guard lock(mutex_);
  if (!order_known_) return std::nullopt;
  Refresh(file);
  file.chosen_in_advance = true;
  // Where the estimates differ, keep the promise and give up some saving: take
  // the lowest rate under `auto`, and the fewest bits under a budget.
  std::optional<Allocation> safest;
  for (NewFile& estimate : Estimates(file, keys_per_block)) {
    estimate.keys_per_block = keys_per_block;
    const Allocation choice = AllocateNow(file, estimate);
    if (!safest || (choice.rate > safest->rate) == file.goal.is_budget) {
      safest = choice;
    }
  }
  // Under another order, the key map would overstate what a lookup may waste.
  if (safest && !order_seen_ && !file.goal.is_budget) {
    safest->rate = std::min(safest->rate, file.goal.PeerRate(keys_per_block));
  }
  return safest;
}

std::deque<NewFile> Tracker::Estimates(Output& file, double& keys_per_block) {
  if (auto outputs = file.flush ? std::nullopt : AllOutputs(file)) {
    keys_per_block = std::min(keys_per_block, outputs->keys);
    return {*std::move(outputs)};
  }
  // The share of a file that is much smaller than the others says little.
  std::deque<NewFile> latest;
  for (const NewFile& earlier : history_.latest_files[KindOf(file)]) {
    if (2 * earlier.keys >= keys_per_block) latest.push_back(earlier);
  }
  if (!latest.empty()) return latest;

  const KeyMap& map = snapshot_.map;
  const double share = file.bottommost ? 1 : kGuessedShare;
  NewFile guess{{},
                std::max(share * map.All().keys, 1.0),
                keys_per_block,
                file.bottommost,
                std::nullopt};
  map.Widen(guess.range, /*with_deepest=*/true);
  if (!file.flush) {
    guess.compaction = {guess.range, {}};
    guess.compaction->inputs.Add(map.All(), share);
  }
  return {guess};
}

// The next file of this kind is taken to be this one, written again in place.
void Tracker::Remember(Output& file, const KeyRange& range,
                       const FilterCost& cost) {
  // This lets the subclass learn from the file's keys, as Choose() would have.
  if (!file.flush) CompactionOf(file, range);
  const KeyMap& map = snapshot_.map;
  if (map.All().keys == 0) return;
  const auto keys = static_cast<double>(file.sample.Count());
  NewFile described{range,           keys,         cost.keys_per_block,
                    file.bottommost, std::nullopt, map.KeysIn(range)};
  if (!file.flush) {
    described.compaction = {
        range, map.TotalsOf({range, keys, cost, file.level, 0}, file.goal)};
  }
  std::deque<NewFile>& latest = history_.latest_files[KindOf(file)];
  if (latest.size() == kLatestFiles) latest.pop_front();
  latest.push_back(std::move(described));
}

Allocation Tracker::AllocateNow(const Output& file, const NewFile& described) {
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
  if (file.chosen_in_advance) Remember(file, range, cost);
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

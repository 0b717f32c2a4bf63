#include "core/levels/allocator.h"

#include <algorithm>
#include <cmath>

namespace aleph::internal {
namespace {

// The bounds of a rate. Under `auto` it is at most 8 times the one asked for,
// as in a tree of 7 levels, and the compact layout gives none above a half.
constexpr double kRunsBound = 8;
constexpr double kRateBound = 0.5;
// With three filters to a lookup, a rate this far below the one rate adds
// 1 / (3 * 128) to the waste. Lower ones would only cost the builder memory.
constexpr double kRateRange = 128;

// The last sorted run is written when little lies above it, so its share is
// then near 1. To leave room for the runs to come, it gets at most its mean
// share over its life. Where levels grow tenfold, that is 0.9. Universal
// compaction rewrites it when the other runs have grown to its size, and the
// mean of 1 / (1 + x) for x from 0 to 1 is ln 2.
constexpr double kLastLevelShare = 0.9;
constexpr double kOldestRunShare = 0.693;
// While anything lies above a file, a lookup there checks at least two filters.
// That lasts until the two are merged, which replaces the file.
constexpr double kLastingRuns = 2;

// `auto` promises at most 5% more waste than the peer's. It aims as far under
// the peer's in all sorted runs but one, since their number is an estimate.
constexpr double kWasteTolerance = 0.05;
// A correction costs a file at most one bit per key, which it does once the
// tree reaches the tolerance.
constexpr double kLeastCorrection = 0.5;
constexpr double kWasteGain = (1 - kLeastCorrection) / kWasteTolerance;
// A manual compaction may spend four bits. Past that, the files that it
// rewrites waste about the tolerance, whatever their rate.
constexpr double kMostCompensation = 16;
// Unseen files may be a last level, with 0.9 of all the allowed waste. Up to 5
// other runs at this fraction of the peer's rate keep within the tolerance:
// 0.9 + (5 / 6) / 6 < 1.05.
constexpr double kAboveUnseenFiles = 1.0 / 6;

// A budget promises to be within 0.3 bits per key. A third of that is left for
// errors in the snapshot.
constexpr double kBudgetTolerance = 0.2;
// The mean of log2(1 / share) over the keys, where levels grow tenfold:
// 0.9 * 0.15 + 0.09 * 3.5 + 0.009 * 6.8.
constexpr double kUsualShareBits = 0.5;
// That mean is from 0, in one sorted run, to 2.3, in five equal ones. This gain
// leaves (2.3 - 0.5) / (1 + 8) of the difference, which is the tolerance.
constexpr double kBudgetGain = 8;

// The tree once the new file, and the others of its compaction, are in it.
struct Prediction {
  double share;
  Totals kept;     // Of the files that stay.
  double keys;     // Of the new files.
  double lookups;  // The fraction of lookups that check a new file.
};

Prediction Predict(const KeyMap& map, const NewFile& file) {
  const double around = file.keys_around.value_or(map.KeysIn(file.range));
  if (!file.compaction) {
    return {file.keys / (around + file.keys), map.All(), file.keys,
            (around + file.keys) / (map.All().keys + file.keys)};
  }
  // A compaction's keys are in the map already, as its inputs. Its other
  // outputs are taken to have the same share.
  const double share = file.keys / std::max(around, file.keys);
  Totals kept = map.All();
  kept.Add(file.compaction->inputs, -1);
  const double rewritten = map.KeysIn(file.compaction->range);
  return {share, kept.keys > 0 ? kept : Totals(),
          std::max(share * rewritten, file.keys),
          map.Lookups(file.compaction->range)};
}

double BitsUnderBudget(double budget, const Snapshot& tree, const NewFile& file,
                       const Prediction& after) {
  const bool alone = file.compaction && file.compaction->leaves_one_run;
  const double planned =
      alone ? budget : budget + BitsOfRate(after.share) - kUsualShareBits;
  // The tree's bits per key will be kept_bits + weight * the file's.
  const double keys = after.kept.keys + after.keys;
  const double kept_bits = after.kept.bits / keys;
  const double weight = after.keys / keys;
  // Solves bits = planned + gain * (budget - the tree's bits per key).
  const double bits = (planned + kBudgetGain * (budget - kept_bits)) /
                      (1 + kBudgetGain * weight);
  // Flushes alone would go on adding to an excess. An incomplete snapshot may
  // hide one, and so gets half of the tolerance.
  const double over = tree.complete ? kBudgetTolerance : kBudgetTolerance / 2;
  const double most = (budget + over - kept_bits) / weight;
  return std::min(bits, std::max(most, budget));
}

// Whether most keys in the file's range are in that of the latest flush.
bool IsWrittenTo(const Snapshot& tree, const NewFile& file) {
  if (!tree.latest_flush) return false;
  const KeyRange both{std::max(file.range.first, tree.latest_flush->first),
                      std::min(file.range.last, tree.latest_flush->last)};
  return both.first <= both.last &&
         2 * tree.map.KeysIn(both) >= tree.map.KeysIn(file.range);
}

double RateUnderAuto(const RateGoal& goal, const Snapshot& tree,
                     const NewFile& file, const Prediction& after) {
  const double peer = goal.PeerRate(file.keys_per_block);
  const bool flush = !file.compaction;
  if (!flush && file.compaction->leaves_one_run) {
    // The peer's rate, or less to make up for the files that are not rewritten.
    const double left = (1 + kWasteTolerance / 2) * peer - after.kept.waste;
    if (after.lookups * peer <= left) return peer;
    return std::max(left / after.lookups, peer / kMostCompensation);
  }

  // What a lookup may waste, and the most of it that one file may take. Where
  // writes have stopped, the usual number of sorted runs will not last.
  const double one_run = tree.map.All().keys == 0 ? peer : tree.map.PeerRate();
  const double usual =
      std::min(tree.usual_peer_waste, kRunsBound * goal.one_rate);
  const double allowed =
      one_run + (1 - kWasteTolerance) * std::max(usual - one_run, 0.0);
  const double lasting = std::min(usual, kLastingRuns * peer);
  const double last_share = tree.universal ? kOldestRunShare : kLastLevelShare;
  const bool written_to = IsWrittenTo(tree, file);
  const double highest =
      std::max(peer, last_share * (written_to ? usual : lasting));

  if (!tree.complete) {
    // The tree's waste is unknown, so each key range must keep the promise by
    // itself. Flushes that overlap nothing are in order, and end as one run.
    if (file.bottommost) {
      return std::max(peer, written_to ? last_share * lasting : 0);
    }
    const bool in_order = flush && tree.latest_flush && after.share == 1;
    return in_order ? peer : peer * kAboveUnseenFiles;
  }

  // A bottommost file has a low share if its compaction drops many keys, and
  // should not pay for those.
  const double planned =
      std::clamp(allowed * after.share, file.bottommost ? peer : 0, highest);
  // The files of a backlog in level 0 may waste what the peer does there.
  const double level0 = after.kept.waste - tree.map.BelowLevel0().waste;
  const double kept = after.kept.waste - std::clamp(level0, 0.0, tree.backlog);
  // Solves correction = 1 + gain * (1 - the tree's waste / allowed).
  const double correction =
      (1 + kWasteGain * (1 - kept / allowed)) /
      (1 + kWasteGain * planned * after.lookups / allowed);
  double rate = planned * std::max(correction, kLeastCorrection);
  if (flush) {
    // A flush with a small share wastes little and is soon rewritten, so a
    // correction would gain next to nothing. One in a backlog may outlast the
    // backlog, and so takes only half of the peer's rate.
    const double uncorrected =
        std::max(allowed, kept) * after.share * (1 - after.share);
    rate = std::max({rate, uncorrected, std::min(tree.backlog, peer / 2)});
  }
  return std::min(rate, highest);
}

Allocation Bounded(const RateGoal& goal, double keys_per_block, double rate,
                   double usual_peer_waste, double share) {
  const double peer = goal.PeerRate(keys_per_block);
  const double by_runs =
      std::min({usual_peer_waste, kRunsBound * goal.one_rate, kRateBound});
  const double highest =
      std::min(goal.is_budget ? peer : std::max(peer, by_runs), goal.max_rate);
  const double lowest = std::min(LowestRate(goal), peer);
  return {std::min(std::max(lowest, rate), highest), highest, share};
}

}  // namespace

Allocation Allocate(const RateGoal& goal, const Snapshot& tree,
                    const NewFile& file) {
  // With nothing below level 0, this may be a bulk load, which ends as one run.
  if (!file.compaction && tree.complete && !tree.universal &&
      tree.map.BelowLevel0().keys == 0) {
    return OneRate(goal, file.keys_per_block);
  }
  const Prediction after = Predict(tree.map, file);
  const double rate =
      goal.is_budget
          ? RateOfBits(BitsUnderBudget(*goal.bits, tree, file, after))
          : RateUnderAuto(goal, tree, file, after);
  return Bounded(goal, file.keys_per_block, rate, tree.usual_peer_waste,
                 after.share);
}

Allocation OneRate(const RateGoal& goal, double keys_per_block) {
  const double rate =
      goal.is_budget ? goal.one_rate : goal.PeerRate(keys_per_block);
  return Bounded(goal, keys_per_block, rate, 0, 1);
}

double LowestRate(const RateGoal& goal) {
  return std::min(goal.one_rate / kRateRange, goal.max_rate);
}

}  // namespace aleph::internal

#include "core/levels/rate_rule.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

namespace aleph::internal {
namespace {

// The compact layout takes this many bits per key to halve its rate.
constexpr double kBitsPerHalving = 1.02;
// Above this rate a filter saves too few reads to be worth its upkeep.
constexpr double kRateCeiling = 0.5;
// With three filters to a lookup, a rate this far below the one rate adds
// 1 / (3 * 128) to the waste. Lower ones would only cost the builder memory.
constexpr double kRateRange = 128;
// Three rounds of level 0 at RocksDB's default trigger. A longer mean lags
// behind a growing tree, and so spends memory.
constexpr int kMeanFlushes = 12;
// About 12 MB, and 32,000 files. A picture that passes this holds files that
// were dropped unseen, and starts afresh.
constexpr size_t kMaxMarks = size_t{1} << 17;

// In a tree whose levels grow tenfold, the last has 0.9 of the keys, and a
// file one level up a share of 0.1.
constexpr double kLastLevelKeys = 0.9;
constexpr double kUpperShare = 0.1;
// The mean of log2(1 / share) there: 0.09 * 3.5 + 0.009 * 6.8 + ..., and a
// little for level 0.
constexpr double kUsualShareBits = 0.5;
// Compactions leave holes in every level but the last.
constexpr double kUpperLevelCover = 0.8;
// A flush onto a tree that has not shown itself yet is taken for two levels up.
constexpr double kUnseenTreeShare = 1.0 / 64;
// Universal compaction lets newer runs grow to twice the oldest, whose part of
// the keys so falls from 1 to 1/3 while it lives. This is about the mean.
constexpr double kOldestRunKeys = 0.7;
// Beside an oldest run of this many times its keys, the next has a share of
// 1/4. Their rates then come to 0.7 * (1 + 1/4) of what the tree may waste.
constexpr double kUniversalFanOut = 3;

// The picture may count the filters beyond the first this much too high.
constexpr double kCountMargin = 0.98;

// A tree that wastes 1% too much lowers the rates of new files by this many
// percent, up to two bits per key. An excess of 10% so falls to 5% once they
// are a tenth of the tree: 1.1 * (0.9 + 0.1 / 1.8) = 1.05.
constexpr double kExcessGain = 16;

// In bits per key. The promise is 0.3, and the picture is not exact.
constexpr double kBudgetSlack = 0.15;

double RateOfBits(double bits) { return std::exp2(-bits / kBitsPerHalving); }
double BitsOfRate(double rate) { return -kBitsPerHalving * std::log2(rate); }

FilterCost Bounded(const RateGoal& goal, double rate, double share) {
  const double most = std::max(kRateCeiling, goal.OneRate());
  rate = std::clamp(rate, goal.LeastRate(), most);
  return {rate, BitsOfRate(rate), std::max(share, 1 / (2 * kRateRange))};
}

// A last level that the rule never saw, with what it would have given its
// files. Taken too large, it makes the files above overspend a budget; too
// small, it makes them waste reads. So each goal assumes the size that is safe
// for it.
TreePicture::Unseen Unseen(const RateGoal& goal, const TreeOptions& options) {
  if (goal.kind == RateGoal::Kind::kWaste) {
    return {options.universal ? kUniversalFanOut : 1 / kUpperShare,
            RateRule::OneRate(goal)};
  }
  return {options.universal ? 1 : options.least_fan_out,
          Bounded(goal, RateOfBits(goal.value - kUsualShareBits), 1)};
}

}  // namespace

double RateGoal::OneRate() const {
  return kind == Kind::kWaste ? value : RateOfBits(value);
}

double RateGoal::LeastRate() const { return OneRate() / kRateRange; }

std::vector<double> SettledRates(const RateGoal& goal,
                                 const std::vector<double>& keys) {
  const double total = std::accumulate(keys.begin(), keys.end(), 0.0);
  double waste = goal.OneRate() * static_cast<double>(keys.size());
  if (goal.kind == RateGoal::Kind::kBudget) {
    // The rates' geometric mean over the keys is then the one rate.
    waste = goal.OneRate();
    for (const double each : keys) {
      waste *= std::pow(total / each, each / total);
    }
  }
  std::vector<double> rates;
  rates.reserve(keys.size());
  for (const double each : keys) {
    rates.push_back(Bounded(goal, waste * each / total, each / total).rate);
  }
  return rates;
}

void RateRule::Mean::Add(double sample) {
  samples = std::min(samples + 1, kMeanFlushes);
  value += (sample - value) / samples;
}

FilterCost RateRule::OneRate(const RateGoal& goal) {
  return Bounded(goal, goal.OneRate(), 1);
}

FilterCost RateRule::Choose(const RateGoal& goal, const TreeOptions& options,
                            const FileOutline& file) {
  if (picture_.ShowsCollapse(file)) *this = RateRule();
  if (picture_.AssumeBeneath(file, Unseen(goal, options))) {
    had_older_files_ = true;
  }
  // Until writes go on after a compaction, this may be a bulk load, which ends
  // as one sorted run.
  if (!had_older_files_ && deeper_filters_.samples == 0) {
    const bool on_unseen_tree = options.layered &&
                                file.place.level == FilePlace::kFlush &&
                                flushes_ < options.level0_trigger;
    const double share = on_unseen_tree ? kUnseenTreeShare : 1;
    return Bounded(goal, goal.OneRate() * share, share);
  }

  const TreePicture::Beneath beneath = picture_.Under(file);
  const double share = Share(file, beneath);
  if (goal.kind == RateGoal::Kind::kBudget) {
    return Bounded(goal, RateOfBits(BitsFor(goal.value, file, share)), share);
  }
  const double restraint = Restraint(goal.value);
  // A file on new ground may sink to the last level and stay alone there.
  if (!file.place.bottommost && beneath.keys + beneath.keys_per_mark == 0) {
    return Bounded(goal, goal.value / restraint, 1);
  }
  return Bounded(goal, RateFor(goal.value, options, share) / restraint, share);
}

void RateRule::Add(const RateGoal& goal, const TreeOptions& options,
                   const FileOutline& file, const FilterCost& cost) {
  if (file.place.level == FilePlace::kFlush) {
    ++flushes_;
    const TreePicture::Shape shape = picture_.Measure();
    level0_filters_.Add(shape.level0_filters);
    if (last_share_.upper_bound(FilePlace::kFlush) != last_share_.end()) {
      deeper_filters_.Add(shape.deeper_filters);
      waste_.Add(shape.waste);
      shares_.Add(shape.shares);
      share_bits_.Add(shape.share_bits);
    }
  }
  // Choose() may have seen only the first partitions.
  if (picture_.AssumeBeneath(file, Unseen(goal, options))) {
    had_older_files_ = true;
  }
  last_share_[file.place.level] = cost.share;
  picture_.Add(file, cost);
  if (picture_.Marks() > kMaxMarks) *this = RateRule();
}

// A narrow range holds too few marks to count by, so the count is blended with
// the share of the level's last file, which weighs as much as two marks.
double RateRule::Share(const FileOutline& file,
                       const TreePicture::Beneath& beneath) const {
  const auto last = last_share_.find(file.place.level);
  const double likely = last != last_share_.end() ? last->second : kUpperShare;
  const double doubt = 2 * beneath.keys_per_mark;
  return (file.keys + doubt * likely) / (file.keys + beneath.keys + doubt);
}

// A burst of writes piles up sorted runs, but files outlive it. So no more are
// counted than the trigger leaves to a tree at rest.
double RateRule::FiltersPerLookup(const TreeOptions& options) const {
  double deeper = deeper_filters_.value;
  if (deeper_filters_.samples == 0) {
    // Of the levels written so far, one is the last, and the first may be empty
    // most of the time.
    const auto levels =
        std::distance(last_share_.lower_bound(1), last_share_.end());
    deeper =
        1 + kUpperLevelCover * std::max(static_cast<double>(levels) - 2, 0.0);
  }
  const double trigger = options.level0_trigger;
  if (options.universal) {
    return std::clamp(level0_filters_.value + deeper, 1.0, trigger);
  }
  // Level 0 holds 0, 1, ... trigger - 1 files in turn. Just after an open, the
  // picture lacks those that were there already.
  const double at_rest = (trigger - 1) / 2;
  const bool just_opened = had_older_files_ && flushes_ < 2 * trigger;
  const double level0 =
      just_opened ? at_rest : std::min(level0_filters_.value, at_rest);
  return std::max(level0 + deeper, 1.0);
}

double RateRule::RateFor(double one_rate, const TreeOptions& options,
                         double share) const {
  const double waste =
      one_rate * (1 + kCountMargin * (FiltersPerLookup(options) - 1));
  // The shares that one lookup meets sum to more than 1, since the last level's
  // alone is 1. `scale` brings the sum of their rates back to `waste`.
  double scale = options.universal ? kOldestRunKeys : kLastLevelKeys;
  if (shares_.value > 1 / scale) scale = 1 / shares_.value;
  scale = std::max(scale, one_rate / waste);
  return scale * waste * share;
}

// Files keep the rates of the tree that they were written into. Where lookups
// have since come to ask fewer filters, new files make up for them.
double RateRule::Restraint(double one_rate) const {
  const double filters = level0_filters_.value + deeper_filters_.value;
  const double excess = waste_.value / (one_rate * std::max(filters, 1.0)) - 1;
  return std::clamp(1 + kExcessGain * excess, 1.0, 4.0);
}

double RateRule::BitsFor(double budget, const FileOutline& file,
                         double share) const {
  const double usual =
      share_bits_.samples == 0 ? kUsualShareBits : share_bits_.value;
  const double planned = budget + BitsOfRate(share) - kBitsPerHalving * usual;
  // Each bit that the family is over its budget takes one from this file:
  //   bits = planned + budget - (rest.bits + bits * file.keys) / keys
  const TreePicture::Totals rest = picture_.TotalsBesides(file);
  const double keys = rest.keys + file.keys;
  const double weight = file.keys / keys;
  const double bits = (planned + budget - rest.bits / keys) / (1 + weight);
  // Should the family still stray, the file goes up to a bit further.
  const double over = rest.bits / keys + bits * weight - budget;
  const double stray = over - std::clamp(over, -kBudgetSlack, kBudgetSlack);
  return bits - std::clamp(stray / weight, -1.0, 1.0);
}

}  // namespace aleph::internal

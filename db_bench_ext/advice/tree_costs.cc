#include "db_bench_ext/advice/tree_costs.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/builder/block_builder.h"

namespace aleph::bench {
namespace {

using internal::BlockBuilder;
using internal::RateGoal;

// Under universal compaction the oldest sorted run holds anything from a third
// of the keys to all of them, so the shape at one moment is misleading. This is
// the mean of ShareBits() over time, as measured in real trees.
constexpr double kUniversalShareBits = 1.1;

// The mean over all keys of log2(1 / share), where the share is the fraction of
// all keys that are in the key's sorted run. `keys` is by sorted run.
double ShareBits(const std::vector<double>& keys) {
  const double total = absl::c_accumulate(keys, 0.0);
  double bits = 0;
  for (const double each : keys) bits += each / total * std::log2(total / each);
  return bits;
}

// The size of a file's filter from this builder.
double FileBytes(const BlockBuilder& builder, const SurveyedFile& file) {
  const auto keys = static_cast<uint64_t>(file.keys);
  if (file.partitions.bytes == 0) return builder.EstimateBytes(keys);
  const uint64_t each =
      std::clamp<uint64_t>(builder.EstimateKeys(file.partitions.bytes), 1,
                           file.partitions.most_keys);
  const auto partition = [&](uint64_t count) {
    return count == 0
               ? 0
               : builder.EstimateBytes(count) + file.partition_entry_bytes;
  };
  const uint64_t whole = keys / each;
  return whole * partition(each) + partition(keys % each);
}

}  // namespace

TreeCosts::TreeCosts(std::vector<SurveyedFile> files,
                     const FamilyOptions& options)
    : files_(std::move(files)),
      lookups_(SpreadLookups(files_)),
      one_rate_(options.fifo || options.last_level_unfiltered ||
                !lookups_.order_known) {
  if (!one_rate_ && !options.leveled && FiltersAsked() > 1.5) {
    extra_bits_per_key_ = std::max(
        kUniversalShareBits - ShareBits(lookups_.keys_by_sorted_run), 0.0);
  }
  if (one_rate_ || !options.leveled || files_.back().level == 0) return;
  double level0 = 0;
  for (size_t i = 0; files_[i].level == 0; ++i) level0 += lookups_.asked[i];
  backlog_ = level0 > options.level0_trigger;
  // The number of files in level 0 cycles from 0 to the trigger minus 1.
  const double usual = (options.level0_trigger - 1) / 2.0;
  extra_level0_filters_ = std::clamp(level0 - usual, 0.0, usual);
}

double TreeCosts::FiltersAsked() const {
  return absl::c_accumulate(lookups_.asked, 0.0);
}

Cost TreeCosts::Today() const {
  Cost cost;
  for (size_t i = 0; i < files_.size(); ++i) {
    cost.bytes += files_[i].filter.bytes;
    cost.wasted_reads += lookups_.asked[i] * files_[i].rate;
  }
  return cost;
}

Cost TreeCosts::Estimate(RateGoal goal) const {
  // `auto` matches Bloom's wasted reads on average over time. So it does not
  // raise its rates while level 0 is fuller than usual.
  if (goal.kind == RateGoal::Kind::kWaste) {
    goal.value *= 1 - extra_level0_filters_ / FiltersAsked();
  }
  const std::vector<double> rates = Rates(goal);
  std::optional<BlockBuilder> builder;
  Cost cost;
  for (size_t i = 0; i < files_.size(); ++i) {
    const double rate =
        std::max(rates[lookups_.sorted_run[i]], BlockBuilder::kMinRate);
    if (i == 0 || lookups_.sorted_run[i] != lookups_.sorted_run[i - 1]) {
      builder.emplace(BlockBuilder::Options{rate, Layout::kCompact});
    }
    cost.bytes += FileBytes(*builder, files_[i]) +
                  extra_bits_per_key_ * files_[i].keys / 8;
    cost.wasted_reads += lookups_.asked[i] * rate;
  }
  return cost;
}

// Returns the rate of each sorted run. SettledRates() assumes that every sorted
// run spans all keys. So it is called for each sampled lookup, with the sorted
// runs that the lookup checks, each scaled up as if it spanned all keys. The
// results are averaged.
std::vector<double> TreeCosts::Rates(const RateGoal& goal) const {
  const std::vector<double>& keys = lookups_.keys_by_sorted_run;
  const size_t count = keys.size();
  std::vector<double> rates(count, goal.OneRate());
  if (one_rate_) return rates;
  std::vector<double> asked(count);
  for (size_t i = 0; i < files_.size(); ++i) {
    asked[lookups_.sorted_run[i]] += lookups_.asked[i];
  }
  std::vector<double> paths_seen(count);
  for (const std::vector<size_t>& path : lookups_.paths) {
    std::vector<double> sizes;
    sizes.reserve(path.size());
    for (const size_t i : path) sizes.push_back(keys[i] / asked[i]);
    const std::vector<double> settled = internal::SettledRates(goal, sizes);
    for (size_t step = 0; step < path.size(); ++step) {
      double& mean = rates[path[step]];
      mean += (settled[step] - mean) / ++paths_seen[path[step]];
    }
  }
  return rates;
}

}  // namespace aleph::bench

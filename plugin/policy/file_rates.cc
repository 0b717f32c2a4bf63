#include "plugin/policy/file_rates.h"

#include <algorithm>
#include <exception>

#include "core/bloom_model.h"
#include "core/sealed/block_reader.h"

namespace aleph::internal {
namespace {

// The quotient layout builds faster and takes 2 more bits per key. Below this
// share, that is under a hundredth of a bit for each key of the tree.
constexpr double kQuickLayoutShare = 1.0 / 200;
// With fewer keys in a block, there is only a millisecond to gain.
constexpr uint64_t kQuickLayoutKeys = 32768;

// RocksDB counts the index of a filter's partitions as part of the filter. An
// entry is a shortened key, two lengths, a handle and a restart point.
constexpr uint64_t kPartitionIndexBytes = 8 + 2 + 6 + 4;

FilePlace PlaceOf(const rocks::FilterBuildingContext& context) {
  if (context.reason != rocks::TableFileCreationReason::kCompaction) {
    return {FilePlace::kFlush, false};
  }
  return {context.level_at_creation, context.is_bottommost};
}

}  // namespace

FileRates::FileRates(const RateGoal& goal, const PolicySettings& settings,
                     const rocks::FilterBuildingContext& context,
                     Families& families)
    : goal_(goal),
      bloom_bits_(settings.BloomBits()),
      layout_(settings.LayoutFor(context)),
      place_(PlaceOf(context)),
      index_bytes_(
          context.table_options.partition_filters ? kPartitionIndexBytes : 0),
      found_(families.Find(context)),
      choice_(RateRule::OneRate(goal)) {}

template <typename Use>
void FileRates::WithRule(const Use& use) noexcept {
  if (found_.why_not != nullptr) return;
  try {
    const std::lock_guard lock(found_.family->mutex);
    if (found_.family->rule) use(*found_.family->rule);
    if (!found_.family->rule) {
      found_.why_not = "bytes do not show the key order";
    }
  } catch (const std::exception&) {
    found_.why_not = "out of memory";
  }
}

std::optional<FileOutline> FileRates::Outline() {
  FileOutline file{place_, static_cast<double>(sample_.Count()),
                   sample_.Sorted()};
  if (!file.sample.empty()) return file;
  found_.family->rule.reset();
  return std::nullopt;
}

FileRates::~FileRates() {
  if (keys_ == 0) return;
  WithRule([&](RateRule& rule) {
    const double bits_per_key =
        8 * static_cast<double>(bytes_) / static_cast<double>(keys_);
    // The rule assumes that Bloom has the goal's rate in every file. Adding
    // what Bloom gains by rounding keeps the difference between the two true.
    const double rate = MeanRate() + rounding_sum_ / static_cast<double>(keys_);
    if (const auto file = Outline()) {
      rule.Add(goal_, found_.options, *file,
               {rate, bits_per_key, choice_.share});
    }
  });
}

BlockBuilder::Options FileRates::TableOptions() const {
  const bool near_one_rate = found_.why_not != nullptr || place_.bottommost;
  const double rate = near_one_rate
                          ? goal_.OneRate()
                          : goal_.LeastRate() * BlockBuilder::kRateLeeway;
  return {std::max(rate, BlockBuilder::kMinRate),
          layout_.value_or(Layout::kCompact)};
}

BuildPlan FileRates::Plan(BlockBuilder& builder) {
  // A partitioned file asks again each time that its keys have doubled.
  if (sample_.Count() >= 2 * chosen_at_keys_) {
    chosen_at_keys_ = sample_.Count();
    WithRule([&](RateRule& rule) {
      if (const auto file = Outline()) {
        choice_ = rule.Choose(goal_, found_.options, *file);
      }
    });
  }
  std::optional<Layout> layout = layout_;
  const bool quick =
      choice_.share < kQuickLayoutShare && builder.Count() >= kQuickLayoutKeys;
  if (!layout && !quick) layout = Layout::kCompact;
  double rate = choice_.rate;
  if (bloom_bits_) {
    // Bloom rounds a small block up, so it wastes less there than it is set to.
    const double least = TableOptions().rate / BlockBuilder::kRateLeeway;
    const double bloom_rate = RoundedBloomRate(*bloom_bits_, builder.Count());
    rounding_sum_ +=
        (goal_.OneRate() - bloom_rate) * static_cast<double>(builder.Count());
    rate *= bloom_rate / goal_.OneRate();
    rate = std::max(rate, std::min(choice_.rate, least));
  }
  const BuildPlan plan =
      builder.Plan(std::max(rate, BlockBuilder::kMinRate), layout);
  if (!HoldsBudget()) return plan;

  // What one partition leaves unused goes to the next, up to a bit per key.
  const auto keys = static_cast<double>(builder.Count());
  const double unused = std::clamp(allowed_bytes_ - static_cast<double>(bytes_),
                                   -keys / 8, keys / 8);
  const double bytes = choice_.bits_per_key * keys / 8;
  allowed_bytes_ += bytes;
  const double room = bytes + unused - static_cast<double>(index_bytes_);
  return builder.PlanWithin(static_cast<size_t>(std::max(room, bytes / 2)),
                            plan);
}

void FileRates::Finished(const Block& block, uint64_t keys) {
  keys_ += keys;
  bytes_ += block.bytes.size() + index_bytes_;
  rate_sum_ += block.rate * static_cast<double>(keys);
  WithRule([&](RateRule& rule) {
    const BlockReader reader(block.bytes);
    rule.Replace(place_, sample_.TakeRange(),
                 [&](uint64_t hash) { return reader.MayContainHash(hash); });
  });
}

}  // namespace aleph::internal

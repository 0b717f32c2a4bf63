#include "plugin/policy/file_rates.h"

#include <algorithm>
#include <exception>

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

// With nothing to go by, a block is taken to be that of a file of RocksDB's
// default 64 MiB, at 64 bytes for each key.
constexpr double kLargeBlockKeys = 1 << 20;
// With fewer keys, the peer's one cache line has over 20 bits for each. To
// match its rate would be costly if the block turned out large.
constexpr double kFewestExpectedKeys = 25;

double Buildable(double rate) { return std::max(rate, BlockBuilder::kMinRate); }

}  // namespace

FileRates::FileRates(const RateGoal& goal, const PolicySettings& settings,
                     const rocks::FilterBuildingContext& context,
                     Families& families)
    : layout_(settings.LayoutFor(context)),
      index_bytes_(
          context.table_options.partition_filters ? kPartitionIndexBytes : 0),
      families_(families),
      file_{goal},
      found_(families.Find(context, file_)) {}

FileRates::~FileRates() {
  if (keys_ == 0) return;
  const auto keys = static_cast<double>(keys_);
  const FilterCost cost{MeanRate(), 8 * static_cast<double>(bytes_) / keys,
                        keys / static_cast<double>(blocks_)};
  try {
    families_.block_sizes.Note(file_.flush, cost.keys_per_block);
    if (found_.tracker == nullptr) return;
    found_.tracker->block_sizes.Note(file_.flush, cost.keys_per_block);
    found_.tracker->Add(file_, cost);
  } catch (const std::exception&) {
    // Only the rates of later files can suffer.
  }
}

BlockBuilder::Options FileRates::TableOptions() const {
  const RateGoal& goal = file_.goal;
  const bool near_one_rate = found_.why_not != nullptr || file_.bottommost;
  const double rate = near_one_rate
                          ? std::min(goal.one_rate, goal.max_rate)
                          : LowestRate(goal) * BlockBuilder::kRateLeeway;
  return {Buildable(rate), layout_.value_or(Layout::kCompact)};
}

template <typename Ask>
void FileRates::Choose(double keys_per_block, const Ask& ask) noexcept {
  if (found_.why_not == nullptr) {
    try {
      const std::optional<Allocation> chosen = ask(*found_.tracker);
      if (chosen) choice_ = *chosen;
      if (!chosen) found_.why_not = "bytes do not show the key order";
    } catch (const std::exception&) {
      found_.why_not = "out of memory";
    }
  }
  if (found_.why_not != nullptr) choice_ = OneRate(file_.goal, keys_per_block);
}

AdvanceChoice FileRates::ChooseInAdvance() {
  std::optional<double> expected;
  if (found_.tracker != nullptr) {
    expected = found_.tracker->block_sizes.Expected(file_.flush);
  }
  if (!expected) expected = families_.block_sizes.Expected(file_.flush);
  const bool tiny = expected && *expected < kFewestExpectedKeys;
  double keys_per_block = expected && !tiny ? *expected : kLargeBlockKeys;
  Choose(keys_per_block, [&](Tracker& tracker) {
    return tracker.ChooseInAdvance(file_, keys_per_block);
  });
  // If this block is tiny too, Ribbon's builder then writes the peer's filter.
  if (tiny) choice_.rate = std::min(choice_.rate, file_.goal.one_rate);
  return {choice_, keys_per_block};
}

double FileRates::RoomInBlock(double bytes) const {
  return std::max(bytes - static_cast<double>(index_bytes_), bytes / 2);
}

BuildPlan FileRates::Plan(BlockBuilder& builder) {
  const auto keys = static_cast<double>(builder.Count());
  Choose(keys, [&](Tracker& tracker) -> std::optional<Allocation> {
    // A partitioned file asks again each time that its keys have doubled.
    if (file_.sample.Count() < 2 * chosen_at_keys_) return choice_;
    chosen_at_keys_ = file_.sample.Count();
    return tracker.Choose(file_, keys);
  });
  std::optional<Layout> layout = layout_;
  const bool quick =
      choice_.share < kQuickLayoutShare && builder.Count() >= kQuickLayoutKeys;
  if (!layout && !quick) layout = Layout::kCompact;
  const BuildPlan plan = builder.Plan(Buildable(choice_.rate), layout);
  if (!HoldsBudget()) return plan;

  // What one partition leaves unused goes to the next, up to a bit per key.
  const double unused = std::clamp(allowed_bytes_ - static_cast<double>(bytes_),
                                   -keys / 8, keys / 8);
  const double bytes = BitsOfRate(choice_.rate) * keys / 8;
  allowed_bytes_ += bytes;
  const BuildPlan within = builder.PlanWithin(
      static_cast<size_t>(RoomInBlock(std::max(bytes + unused, 0.0))), plan);
  // In a tiny block, the trailer alone can take most of the budget.
  if (within.block.rate <= HighestRate()) return within;
  return builder.Plan(Buildable(HighestRate()), layout);
}

void FileRates::Finished(uint64_t keys, size_t bytes, double rate) {
  ++blocks_;
  keys_ += keys;
  bytes_ += bytes + index_bytes_;
  rate_sum_ += rate * static_cast<double>(keys);
}

}  // namespace aleph::internal

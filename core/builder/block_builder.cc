#include "core/builder/block_builder.h"

#include <algorithm>
#include <cmath>
#include <new>
#include <utility>

#include "core/builder/recycling_output.h"
#include "core/sealed/block_reader.h"
#include "core/sealed/layouts.h"
#include "core/sealed/plan.h"
#include "core/sealed/sealer.h"

namespace aleph::internal {
namespace {

// Beyond the minimum of log2(1 / rate) bits per key, the quotient layout takes
// 2.1 more, and a Bloom filter 45% more. They are the same size near a rate of
// 4%, or 6.8 bits per key. The compact layout takes over at 3%, which leaves a
// margin for the fixed overhead of small blocks, or at 2% under 128 keys.
Layout DefaultLayout(double rate, uint64_t keys = BlockBuilder::kMaxKeys) {
  return rate > (keys < 128 ? 0.02 : 0.03) ? Layout::kCompact
                                           : Layout::kQuotient;
}

double PlannedBytes(uint64_t keys, double rate, Layout layout) {
  LengthCounts lengths{};
  lengths[kMaxPrefixBits] = keys;
  return static_cast<double>(PlanBlock(lengths, 0, rate, layout).LikelyBytes());
}

// The rate after adding `bytes` to a block of `keys` keys at `rate`: each extra
// bit per key halves it.
double RateAfterAdding(double bytes, uint64_t keys, double rate) {
  return std::clamp(rate * std::exp2(-8 * bytes / static_cast<double>(keys)),
                    BlockBuilder::kMinRate, BlockBuilder::kMaxRate);
}

Block FailedBlock(Outcome outcome) {
  return {nullptr, TrivialBlock(BlockKind::kMatchAll), 1, outcome};
}

}  // namespace

BlockBuilder::BlockBuilder(const Options& options) : options_(options) {
  constexpr uint64_t kManyKeys = 1 << 20;
  const Layout layout = options.layout.value_or(DefaultLayout(options.rate));
  min_bytes_ = PlannedBytes(1, options.rate, layout);
  knee_bytes_ = PlannedBytes(kKneeKeys, options.rate, layout);
  bytes_per_key_ =
      (PlannedBytes(kManyKeys, options.rate, layout) - knee_bytes_) /
      (kManyKeys - kKneeKeys);
}

void BlockBuilder::Flush() {
  const size_t count = std::exchange(queued_, 0);
  if (count == 0) return;
  if (flushed_ == 0) {
    const double bits = -std::log2(options_.rate);
    WithLayout(
        options_.layout.value_or(DefaultLayout(options_.rate)),
        [&](auto description) {
          const auto width =
              static_cast<int>(std::ceil((bits + description.kSpareBits) / 8));
          table_.emplace(
              std::clamp(width, 3, LogStore::kMaxWidth), options_.verify,
              options_.memory,
              static_cast<int>(std::ceil(bits + description.kOldestBits)));
        });
  }
  flushed_ += count;
  if (!table_) return;
  if (flushed_ > std::min(options_.max_keys, kMaxKeys)) {
    Fail(Outcome::kTooManyKeys);
  } else if (!table_->Insert(queue_.data(), count)) {
    Fail(Outcome::kOutOfMemory);
  }
}

void BlockBuilder::Fail(Outcome outcome) {
  outcome_ = outcome;
  table_.reset();
}

BlockPlan BlockBuilder::PlanAt(double rate, Layout layout) const {
  PlanOptions options;
  options.avoid_wide_list = true;
  return PlanBlock(table_->Lengths(), table_->Depth(), rate, layout, options);
}

BuildPlan BlockBuilder::Plan(double rate, std::optional<Layout> layout) {
  Flush();
  BuildPlan plan{{},
                 layout.value_or(DefaultLayout(rate, flushed_)),
                 layout.has_value(),
                 0};
  if (flushed_ != 0 && table_) {
    plan.block = PlanAt(rate, plan.layout);
  } else {
    plan.block.rate = flushed_ == 0 ? 0 : 1;
  }
  plan.bytes = plan.block.LikelyBytes();
  return plan;
}

// Searches for the lowest rate whose block fits in `bytes`. Size is a step
// function of rate, so there is no formula: extrapolate until one rate fits and
// another does not, and then bisect between the two.
std::optional<BlockPlan> BlockBuilder::Fit(size_t bytes, BlockPlan plan,
                                           Layout layout) const {
  std::optional<BlockPlan> fitting;
  double too_low = 0;
  for (int attempt = 0; attempt < 10; ++attempt) {
    const double room =
        static_cast<double>(bytes) - static_cast<double>(plan.LikelyBytes());
    if (room < 0) {
      too_low = plan.rate;
    } else {
      fitting = plan;
      if (room <= static_cast<double>(bytes >> 9)) break;
    }
    // Overshoot by more bytes on each attempt, in case the size is still on the
    // same step.
    const double push = room < 0 ? -(1 << attempt) : (1 << attempt) - 1;
    const double rate = fitting && too_low > 0
                            ? std::sqrt(fitting->rate * too_low)
                            : RateAfterAdding(room + push, flushed_, plan.rate);
    const double before = plan.rate;
    plan = PlanAt(rate, layout);
    if (plan.rate == before) break;  // At the layout's highest rate.
  }
  return fitting;
}

BuildPlan BlockBuilder::PlanWithin(size_t bytes, const BuildPlan& near) const {
  if (flushed_ == 0 || !table_ || bytes == near.bytes) return near;
  Layout layout = near.layout;
  std::optional<BlockPlan> fitting = Fit(bytes, near.block, layout);
  const Layout usual =
      DefaultLayout(fitting ? fitting->rate : kMaxRate, flushed_);
  // Change layout only when the block must shrink and the other layout is
  // smaller, since that one then gives a lower rate in the same bytes.
  if (!near.layout_is_fixed && usual != layout && bytes < near.bytes) {
    const BlockPlan other = PlanAt(near.block.rate, usual);
    if (other.LikelyBytes() < near.bytes) {
      layout = usual;
      fitting = Fit(bytes, other, layout);
    }
  }
  return fitting ? BuildPlan{*fitting, layout, near.layout_is_fixed, bytes}
                 : near;
}

Block BlockBuilder::Finish(const BuildPlan& plan) {
  Block block = Seal(plan);
  if (!options_.verify || block.buffer == nullptr) table_.reset();
  flushed_ = 0;
  outcome_ = Outcome::kOk;
  return block;
}

Block BlockBuilder::Seal(const BuildPlan& plan) {
  if (flushed_ == 0) {
    return {nullptr, TrivialBlock(BlockKind::kEmpty), 0, Outcome::kOk};
  }
  if (!table_) return FailedBlock(outcome_);
  if (!table_->Intact()) return FailedBlock(Outcome::kCorrupt);

  Block block{nullptr, {}, plan.block.rate, Outcome::kOk};
  const auto seal = [&](BlockOutput& output, const auto& after_pocket) {
    Sealer sealer(plan.block, table_->Depth(), output, options_.memory);
    if (!sealer.Ready()) return size_t{0};
    table_->ForEachPocket([&](uint64_t range, bool crowded,
                              const uint64_t* prefixes, size_t count) {
      sealer.AddPocket(range, crowded, prefixes, count);
      after_pocket(range);
    });
    return sealer.Finish();
  };
  size_t size = 0;
  // Write directly to the block's buffer if the table must survive for
  // Verify(), or if the block is so small that RecyclingOutput's own buffers
  // would take about as much memory.
  if (options_.verify ||
      plan.block.LikelyBytes() < 4 * plan.block.max_claim_bytes + (32 << 10)) {
    block.buffer.reset(new (std::nothrow) char[plan.block.Bytes()]);
    if (block.buffer != nullptr) {
      BlockOutput output(block.buffer.get(), plan.block.FrontBytes());
      size = seal(output, [](uint64_t /*range*/) {});
    }
  } else if (RecyclingOutput output(plan.block, *table_, options_.memory);
             output.Ready()) {
    size = seal(output, [&](uint64_t range) { output.Recycle(range); });
    block.buffer = output.TakeBuffer();
  }
  if (size == 0) return FailedBlock(Outcome::kOutOfMemory);
  block.bytes = {block.buffer.get(), size};
  sealed_cell_bits_ = plan.block.trailer.cell_bits;
  return block;
}

bool BlockBuilder::Verify(std::string_view block) {
  if (flushed_ != 0 || !table_) return true;
  const BlockReader reader(block);
  bool matches = reader.Kind() != BlockKind::kUnknown && table_->Intact();
  table_->ForEachPocket([&](uint64_t /*range*/, bool /*crowded*/,
                            const uint64_t* prefixes, size_t count) {
    for (size_t i = 0; matches && i < count; ++i) {
      const uint64_t prefix = prefixes[i];
      matches = reader.MayContainHash(FirstHash(prefix));
      // A hash prefix that is shorter than a cell covers several cells. Check
      // up to 64 of them; one that covers more is in the wide list.
      const int missing = std::clamp(sealed_cell_bits_ - Length(prefix), 0, 6);
      for (uint64_t cell = 1; cell >> missing == 0; ++cell) {
        matches = matches && reader.MayContainHash(
                                 FirstHash(prefix) +
                                 cell * (Marker(prefix) >> (missing - 1)));
      }
    }
  });
  table_.reset();
  return matches;
}

size_t BlockBuilder::EstimateBytes(uint64_t keys) const {
  if (keys == 0 || keys > kMaxKeys) return TrailerBytes({});
  const double past_knee = static_cast<double>(keys) - kKneeKeys;
  return static_cast<size_t>(knee_bytes_ + past_knee * Slope(past_knee));
}

uint64_t BlockBuilder::EstimateKeys(size_t bytes) const {
  const double past_knee = static_cast<double>(bytes) - knee_bytes_;
  const double keys = kKneeKeys + past_knee / Slope(past_knee);
  return static_cast<uint64_t>(
      std::clamp(keys, 0.0, static_cast<double>(kMaxKeys)));
}

double BlockBuilder::EstimateRate(uint64_t keys, size_t bytes) const {
  if (keys == 0) return 0;
  if (keys > kMaxKeys) return 1;
  return RateAfterAdding(
      static_cast<double>(bytes) - static_cast<double>(EstimateBytes(keys)),
      keys, options_.rate);
}

}  // namespace aleph::internal

// Rates by level for one SST file: asks its family's Tracker what each filter
// block should get, and tells the tracker what was written.

#pragma once

#include <rocksdb/filter_policy.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/builder/block_builder.h"
#include "core/levels/tracker.h"
#include "plugin/policy/families.h"
#include "plugin/policy/policy_settings.h"

namespace aleph::internal {

struct AdvanceChoice {
  Allocation allocation;
  double keys_per_block;  // An estimate.
};

// Only the constructor throws. Where the tracker cannot be asked, for want of
// memory too, the file gets the goal's one rate.
class FileRates {
 public:
  // Unless the settings name a layout, each block gets the one that suits it.
  FileRates(const RateGoal& goal, const PolicySettings& settings,
            const rocks::FilterBuildingContext& context, Families& families);
  FileRates(const FileRates&) = delete;
  FileRates& operator=(const FileRates&) = delete;
  // The file is complete.
  ~FileRates();

  // What the builder's table must be able to give.
  BlockBuilder::Options TableOptions() const;
  bool HoldsBudget() const { return file_.goal.is_budget; }

  void AddKey(std::string_view key, uint64_t hash) {
    file_.sample.Add(key, hash);
  }

  // For a builder that needs one rate for all blocks before the first key.
  AdvanceChoice ChooseInAdvance();
  // What is left for a block of `bytes`, once its index entry is paid for.
  double RoomInBlock(double bytes) const;

  // Otherwise call this for each block that has a key. The plan may then be
  // changed to any rate up to HighestRate().
  BuildPlan Plan(BlockBuilder& builder);
  double HighestRate() const { return choice_.highest_rate; }

  // For each block that has a key.
  void Finished(uint64_t keys, size_t bytes, double rate);

  // For the LOG. WhyOneRate() is null if the allocator chose.
  const char* WhyOneRate() const { return found_.why_not; }
  double Share() const { return choice_.share; }
  double MeanRate() const { return rate_sum_ / static_cast<double>(keys_); }

 private:
  // Sets `choice_` to what `ask` gets from the tracker, or to the one rate.
  template <typename Ask>
  void Choose(double keys_per_block, const Ask& ask) noexcept;

  const std::optional<Layout> layout_;
  const uint64_t index_bytes_;  // For each block.
  Families& families_;
  Output file_;
  Families::Found found_;
  Allocation choice_{};
  uint64_t chosen_at_keys_ = 0;
  // Of the finished blocks.
  uint64_t blocks_ = 0;
  uint64_t keys_ = 0;
  uint64_t bytes_ = 0;
  double rate_sum_ = 0;
  double allowed_bytes_ = 0;
};

}  // namespace aleph::internal

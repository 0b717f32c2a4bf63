// The options of `alephfilter`, and what they mean for one file.

#pragma once

#include <rocksdb/convenience.h>
#include <rocksdb/filter_policy.h>

#include <memory>
#include <optional>
#include <string>

#include "aleph/rocksdb.h"
#include "core/levels/rate_goal.h"
#include "plugin/compat/builtin_filters.h"
#include "plugin/options/configured.h"

namespace aleph::internal {

inline constexpr char kRibbonLayoutName[] = "ribbon";

// Whether the file's family is compacted in a style that has levels.
bool HasLevels(const rocks::FilterBuildingContext& context);

struct PolicySettings {
  static constexpr char kId[] = "alephfilter";
  static constexpr OptionName kOptions[] = {
      {"bits_per_key", true}, {"rate", true}, {"budget_bits_per_key", true},
      {"auto_rates"},         {"layout"},     {"compact_from_level"},
      {"write_as"},           {"prefixes"},   {"max_rate"}};

  static PolicySettings From(const FilterPolicyOptions& options);
  void Read(OptionReader& reader, const rocks::ConfigOptions& config);
  void Check(OptionReader& reader) const;
  OptionText Text() const;

  // The Bloom filter whose rate is asked for, if the options name one.
  std::optional<double> BloomBits() const;
  // Zero asks for no filter. bits_per_key can ask for less than the least rate
  // that a block gives.
  double TargetRate() const;
  // Empty unless files are to get rates by level.
  std::optional<RateGoal> Goal() const;
  // Empty if the options name none.
  std::optional<Layout> LayoutFor(
      const rocks::FilterBuildingContext& context) const;

  // The options, each empty unless it was given.
  std::optional<double> bits_per_key;
  std::optional<double> rate;
  std::optional<double> budget_bits_per_key;
  std::optional<double> max_rate;
  bool auto_rates = false;
  std::optional<Layout> layout;
  std::optional<int> compact_from_level;
  std::optional<bool> prefixes;
  std::string write_as;
  // What write_as names; null if that is nothing or not a built-in policy.
  std::shared_ptr<const rocks::FilterPolicy> writer;
};

}  // namespace aleph::internal

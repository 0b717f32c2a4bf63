#include "plugin/policy/policy_settings.h"

#include <algorithm>
#include <limits>

#include "core/bloom_model.h"
#include "core/builder/block_builder.h"
#include "core/sealed/layouts.h"

namespace aleph::internal {
namespace {

constexpr int kFlushLevel = -1;
// One short of the most, so that compact_from_level can also mean "never".
constexpr int kBottommostLevel = std::numeric_limits<int>::max() - 1;

// The level that Ribbon's bloom_before_level would be compared with.
int LevelOf(const rocks::FilterBuildingContext& context) {
  if (!HasLevels(context)) return kBottommostLevel;
  if (context.reason == rocks::TableFileCreationReason::kFlush) {
    return kFlushLevel;
  }
  return context.level_at_creation < 0 ? kBottommostLevel
                                       : context.level_at_creation;
}

// Null if `layout` is not a valid enumerator.
const char* OptionValueOf(Layout layout) {
  return layout == Layout::kRibbon ? kRibbonLayoutName : NameOf(layout);
}

}  // namespace

bool HasLevels(const rocks::FilterBuildingContext& context) {
  return context.compaction_style == rocks::kCompactionStyleLevel ||
         context.compaction_style == rocks::kCompactionStyleUniversal;
}

PolicySettings PolicySettings::From(const FilterPolicyOptions& options) {
  PolicySettings settings;
  settings.rate = options.rate;
  settings.budget_bits_per_key = options.budget_bits_per_key;
  // Beside a budget, only a changed bits_per_key was meant, and is refused.
  const bool default_bits =
      options.bits_per_key == FilterPolicyOptions().bits_per_key;
  if (!options.rate && !(options.budget_bits_per_key && default_bits)) {
    settings.bits_per_key = options.bits_per_key;
  }
  settings.auto_rates = options.auto_rates;
  settings.max_rate = options.max_rate;
  settings.write_as = options.write_as;
  settings.writer = BuiltinPolicyNamed(ToLower(options.write_as));
  settings.compact_from_level = options.compact_from_level;
  // The struct cannot tell its default layout from one that was named.
  if (options.layout == Layout::kRibbon ||
      (!options.compact_from_level &&
       options.layout != FilterPolicyOptions().layout)) {
    settings.layout = options.layout;
  }
  return settings;
}

void PolicySettings::Read(OptionReader& reader, const rocks::ConfigOptions&) {
  bits_per_key = reader.Number("bits_per_key");
  rate = reader.Number("rate");
  compact_from_level = reader.Integer("compact_from_level");
  budget_bits_per_key = reader.Number("budget_bits_per_key");
  max_rate = reader.Number("max_rate");
  auto_rates = reader.Boolean("auto_rates").value_or(false);
  prefixes = reader.Boolean("prefixes");
  write_as = reader.String("write_as").value_or("");
  writer = BuiltinPolicyNamed(ToLower(write_as));
  layout.reset();
  if (const auto name = reader.String("layout")) {
    const std::string lower = ToLower(*name);
    layout = lower == kRibbonLayoutName ? Layout::kRibbon : LayoutNamed(lower);
  }
}

void PolicySettings::Check(OptionReader& reader) const {
  reader.RequireNumber("bits_per_key", bits_per_key, 0,
                       std::numeric_limits<double>::infinity());
  reader.RequireNumber("rate", rate, BlockBuilder::kMinRate,
                       BlockBuilder::kMaxRate);
  reader.RequireNumber("max_rate", max_rate, BlockBuilder::kMinRate,
                       BlockBuilder::kMaxRate);
  if (reader.String("layout") &&
      (!layout || OptionValueOf(*layout) == nullptr)) {
    reader.Refuse("layout",
                  "is none of " + LayoutNames() + ", " + kRibbonLayoutName);
  }
  reader.RequireInteger("compact_from_level", compact_from_level, kFlushLevel);
  reader.RequireNumber("budget_bits_per_key", budget_bits_per_key,
                       RateGoal::kLeastBudgetBits, RateGoal::kMostBudgetBits);
  if (!write_as.empty() && writer == nullptr) {
    reader.Refuse("write_as",
                  "is neither bloomfilter:<bits> nor "
                  "ribbonfilter:<bits>[:<bloom_before_level>]");
  }

  const auto refuse_pair = [&](const char* name, const std::string& other) {
    reader.Refuse(name, "cannot be given with " + other +
                            "; if the previous policy left one of them, drop "
                            "it with an empty value");
  };
  if (rate && bits_per_key) refuse_pair("rate", "bits_per_key");
  // It would silently give files that only aleph can filter.
  if (compact_from_level && layout == Layout::kRibbon) {
    refuse_pair("compact_from_level", "layout=ribbon");
  }
  if (!budget_bits_per_key) return;
  if (auto_rates) refuse_pair("budget_bits_per_key", "auto_rates");
  if (bits_per_key) refuse_pair("budget_bits_per_key", "bits_per_key");
  if (rate) refuse_pair("budget_bits_per_key", "rate");
}

OptionText PolicySettings::Text() const {
  OptionText text;
  if (bits_per_key) text["bits_per_key"] = FormatNumber(*bits_per_key);
  if (rate) text["rate"] = FormatNumber(*rate);
  if (budget_bits_per_key) {
    text["budget_bits_per_key"] = FormatNumber(*budget_bits_per_key);
  }
  if (max_rate) text["max_rate"] = FormatNumber(*max_rate);
  if (auto_rates) text["auto_rates"] = "true";
  if (!write_as.empty()) text["write_as"] = write_as;
  if (layout) {
    const char* name = OptionValueOf(*layout);
    text["layout"] =
        name != nullptr ? name : std::to_string(static_cast<int>(*layout));
  }
  if (compact_from_level) {
    text["compact_from_level"] = std::to_string(*compact_from_level);
  }
  return text;
}

// The extremes mean what they do for RocksDB's own policies.
std::optional<double> PolicySettings::BloomBits() const {
  const double bits = bits_per_key.value_or(FilterPolicyOptions().bits_per_key);
  if (rate || budget_bits_per_key || bits < 0.5) return std::nullopt;
  return std::clamp(bits, kLeastBloomBits, kMostBloomBits);
}

double PolicySettings::TargetRate() const {
  if (budget_bits_per_key) return RateOfBits(*budget_bits_per_key);
  const auto bits = BloomBits();
  return bits ? BloomRate(*bits) : rate.value_or(0);
}

std::optional<RateGoal> PolicySettings::Goal() const {
  if (!budget_bits_per_key && !auto_rates) return std::nullopt;
  RateGoal goal =
      RateGoal::OfRate(std::max(TargetRate(), BlockBuilder::kMinRate));
  if (budget_bits_per_key) {
    goal = RateGoal::OfBudget(*budget_bits_per_key);
  } else if (BloomBits() && TargetRate() >= BlockBuilder::kMinRate) {
    goal = RateGoal::OfBloom(*BloomBits());
  }
  goal.max_rate = max_rate.value_or(1);
  return goal;
}

std::optional<Layout> PolicySettings::LayoutFor(
    const rocks::FilterBuildingContext& context) const {
  if (!compact_from_level) return layout;
  return LevelOf(context) < *compact_from_level ? Layout::kQuotient
                                                : Layout::kCompact;
}

}  // namespace aleph::internal

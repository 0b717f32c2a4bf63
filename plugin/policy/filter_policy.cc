#include "plugin/policy/filter_policy.h"

#include <rocksdb/table.h>

#include <algorithm>
#include <exception>

#include "plugin/compat/builtin_filters.h"
#include "plugin/log.h"
#include "plugin/policy/bits_builder.h"
#include "plugin/policy/bits_reader.h"
#include "plugin/policy/lookups_only.h"
#include "plugin/policy/ribbon_builder.h"

namespace aleph::internal {
namespace {

// The default PolicySettings.
constexpr char kFallbackPolicy[] = "alephfilter:10";

}  // namespace

AlephFilterPolicy::AlephFilterPolicy(const PolicySettings& settings)
    : Configured(settings), builtin_(rocks::NewBloomFilterPolicy(1)) {}

const char* AlephFilterPolicy::CompatibilityName() const {
  return kBuiltinCompatibilityName;
}

void AlephFilterPolicy::FilterSeeksOnlyIfAsked() {
  prefixes_default_ = false;
  OnChange(Current()->settings);
}

void AlephFilterPolicy::OnChange(const PolicySettings& settings) noexcept {
  filters_seeks_.store(settings.prefixes.value_or(prefixes_default_));
}

void AlephFilterPolicy::NoteFamily(const rocks::ColumnFamilyOptions& family) {
  if (FiltersSeeks()) return;
  extractors_->Add(family.prefix_extractor);
  // Now that it matters, the OPTIONS file must say so: a host that starts from
  // that file would otherwise seem to have had prefix filtering.
  if (family.prefix_extractor != nullptr && !Current()->settings.prefixes) {
    Set({{"prefixes", "false"}});
  }
}

rocks::FilterBitsBuilder* AlephFilterPolicy::NewBuilder(
    const rocks::FilterBuildingContext& context) const {
  const auto state = Current();
  const bool valid = state->status().ok();
  if (!valid) {
    if (!CheckRocksDbVersion().ok()) return nullptr;
    WriteLog(context.info_log, rocks::ERROR_LEVEL,
             "[alephfilter] using %s instead of invalid options: %s",
             kFallbackPolicy, state->status().getState());
  }
  static const PolicySettings kDefaults;
  const PolicySettings& settings = valid ? state->settings : kDefaults;
  if (settings.writer != nullptr) {
    const std::lock_guard lock(writers_mutex_);
    writers_.insert(settings.writer);
    return settings.writer->GetBuilderWithContext(context);
  }
  const double rate = settings.TargetRate();
  if (rate == 0) return nullptr;
  if (rate < BlockBuilder::kMinRate) {
    WriteLog(context.info_log, rocks::WARN_LEVEL,
             "[alephfilter] bits_per_key is capped: the least rate is %g",
             BlockBuilder::kMinRate);
  }
  const double max_rate = settings.max_rate.value_or(1);
  BlockBuilder::Options options{};
  options.rate = std::clamp(rate, BlockBuilder::kMinRate, max_rate);
  options.layout = settings.LayoutFor(context);
  std::unique_ptr<FileRates> rates;
  if (const auto goal = settings.Goal()) {
    rates = std::make_unique<FileRates>(*goal, settings, context, families_);
  }
  if (options.layout == Layout::kRibbon) {
    return new RibbonBuilder(options.rate, context, std::move(rates));
  }
  if (rates != nullptr) options = rates->TableOptions();
  return new BitsBuilder(options, context, fitter_, max_rate, std::move(rates));
}

rocks::FilterBitsBuilder* AlephFilterPolicy::GetBuilderWithContext(
    const rocks::FilterBuildingContext& context) const {
  try {
    std::unique_ptr<rocks::FilterBitsBuilder> builder(NewBuilder(context));
    if (builder == nullptr || FiltersSeeks()) return builder.release();
    return new LookupsOnlyBuilder(std::move(builder), *extractors_,
                                  context.info_log);
  } catch (const std::exception&) {
    WriteLog(context.info_log, rocks::WARN_LEVEL,
             "[alephfilter] no filter built: out of memory");
    return nullptr;
  }
}

rocks::FilterBitsReader* AlephFilterPolicy::NewReader(
    const rocks::Slice& contents) const {
  const std::string_view block = contents.ToStringView();
  if (!HasAlephMagic(block) && CouldBeBuiltinBlock(block)) {
    return builtin_->GetFilterBitsReader(contents);
  }
  return new BitsReader(block);
}

rocks::FilterBitsReader* AlephFilterPolicy::GetFilterBitsReader(
    const rocks::Slice& contents) const {
  try {
    std::unique_ptr<rocks::FilterBitsReader> reader(NewReader(contents));
    if (reader == nullptr || FiltersSeeks()) return reader.release();
    return new LookupsOnlyReader(std::move(reader), extractors_);
  } catch (const std::exception&) {
    return nullptr;
  }
}

rocks::Status AlephFilterPolicy::ValidateOptions(
    const rocks::DBOptions& /*database*/,
    const rocks::ColumnFamilyOptions& family) const {
  const auto state = Current();
  if (state->status().ok() && state->settings.Goal()) {
    families_.NoteOpen(family);
  }
  try {
    if (!FiltersSeeks()) extractors_->Add(family.prefix_extractor);
  } catch (const std::exception&) {
    return rocks::Status::MemoryLimit();
  }
  return state->status();
}

bool AlephFilterPolicy::AreEquivalent(const rocks::ConfigOptions& config,
                                      const rocks::Configurable* other,
                                      std::string* mismatch) const {
  const auto state = Current();
  if (state->status().ok()) {
    return Configured::AreEquivalent(config, other, mismatch);
  }
  *mismatch = state->status().getState();
  return false;
}

// RocksDB also accepts two policies whose texts are equal, and no valid policy
// is written in the short form.
std::string AlephFilterPolicy::SerializeOptions(
    const rocks::ConfigOptions& config, const std::string& prefix) const {
  families_.NoteSave();
  if (!Current()->status().ok()) return kFallbackPolicy;
  return Configured::SerializeOptions(config, prefix);
}

}  // namespace aleph::internal

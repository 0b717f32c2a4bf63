#include "plugin/policy/ribbon_builder.h"

#include <rocksdb/table.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <utility>

#include "core/bisect.h"
#include "core/bloom_model.h"
#include "core/hash.h"
#include "plugin/compat/builtin_block.h"
#include "plugin/policy/block_format.h"
#include "plugin/policy/policy_settings.h"

namespace aleph::internal {
namespace {

// The value of bloom_before_level under which flushes get Ribbon too.
constexpr int kNeverBloom = -1;

// Settings go in hundredths of a bit. One such step changes the rate by 0.5%.
constexpr double kStepsPerBit = 100;

// Returns the least setting at which `reached` is true, or else the greatest.
template <typename Reached>
double LeastSetting(const Reached& reached) {
  return LeastThat(
             kLeastBloomBits * kStepsPerBit, kMostBloomBits * kStepsPerBit,
             [&](uint64_t step) { return reached(step / kStepsPerBit); }) /
         kStepsPerBit;
}

double SettingForRate(double rate) {
  return LeastSetting([rate](double bits) { return BloomRate(bits) <= rate; });
}

double SettingFor(FileRates& rates) {
  const auto [choice, keys] = rates.ChooseInAdvance();
  if (!rates.HoldsBudget()) return SettingForRate(choice.rate);
  // Ribbon's spare rows depend on the block's keys, so ask it what fits.
  const double bytes = BitsOfRate(choice.rate) * keys / 8;
  return std::max(RibbonSettingThatFits(keys, rates.RoomInBlock(bytes)),
                  SettingForRate(choice.highest_rate));
}

}  // namespace

double RibbonSettingThatFits(double keys, double bytes) {
  const rocks::BlockBasedTableOptions table;
  const rocks::FilterBuildingContext context(table);
  return LeastSetting([&](double bits) {
    const std::unique_ptr<const rocks::FilterPolicy> next(
        rocks::NewRibbonFilterPolicy(bits + 1 / kStepsPerBit, kNeverBloom));
    const std::unique_ptr<rocks::FilterBitsBuilder> builder(
        next->GetBuilderWithContext(context));
    return builder->ApproximateNumEntries(std::lround(bytes)) < keys;
  });
}

RibbonBuilder::RibbonBuilder(double rate,
                             const rocks::FilterBuildingContext& context,
                             std::unique_ptr<FileRates> rates)
    : rates_(std::move(rates)),
      log_(context),
      rate_(rate),
      // With a policy to itself, a file never gets a higher rate to make up for
      // others that optimize_filters_for_memory has rounded up.
      policy_(rocks::NewRibbonFilterPolicy(
          rates_ != nullptr ? SettingFor(*rates_) : SettingForRate(rate),
          kNeverBloom)) {
  inner_.reset(policy_->GetBuilderWithContext(context));
}

RibbonBuilder::~RibbonBuilder() {
  log_.WriteSummary(kRibbonLayoutName, rate_, rates_.get());
  inner_.reset();
}

// `add` gives the inner builder `key`, and perhaps its key prefix `alt`. That
// builder drops repeats, and its count shows which of the two were new.
template <typename Add>
void RibbonBuilder::AddKeys(const rocks::Slice& key, const rocks::Slice& alt,
                            const Add& add) {
  size_t added = 1;
  try {
    if (!out_of_memory_) {
      add();
      added = inner_->EstimateEntriesAdded() - keys_;
    }
  } catch (const std::exception&) {
    out_of_memory_ = true;
  }
  keys_ += added;
  if (rates_ == nullptr) return;
  if (added >= 1) rates_->AddKey(key.ToStringView(), Hash(key.ToStringView()));
  if (added >= 2) rates_->AddKey(alt.ToStringView(), Hash(alt.ToStringView()));
}

void RibbonBuilder::AddKey(const rocks::Slice& key) {
  AddKeys(key, key, [&] { inner_->AddKey(key); });
}

#if ALEPH_HAS_ADD_KEY_AND_ALT
void RibbonBuilder::AddKeyAndAlt(const rocks::Slice& key,
                                 const rocks::Slice& alt) {
  AddKeys(key, alt, [&] { inner_->AddKeyAndAlt(key, alt); });
}
#endif

rocks::Slice RibbonBuilder::Finish(std::unique_ptr<const char[]>* buffer,
                                   rocks::Status* status) {
  rocks::Slice block;
  try {
    if (!out_of_memory_) block = inner_->Finish(buffer, status);
  } catch (const std::exception&) {
    out_of_memory_ = true;
  }
  if (out_of_memory_) {
    log_.WarnOfMatchingAll("out of memory");
    block = kBuiltinMatchAll;
    if (status != nullptr) *status = rocks::Status::OK();
  }
  const size_t keys = std::exchange(keys_, 0);
  log_.AddBlock(keys, block.size());
  if (rates_ != nullptr && keys != 0) {
    rates_->Finished(keys, block.size(), RateOf(block.ToStringView()));
  }
  return block;
}

rocks::Status RibbonBuilder::MaybePostVerify(const rocks::Slice& block) try {
  return out_of_memory_ ? rocks::Status::OK() : inner_->MaybePostVerify(block);
} catch (const std::exception&) {
  // The inner builder may have kept this block's keys.
  out_of_memory_ = true;
  return rocks::Status::OK();
}

}  // namespace aleph::internal

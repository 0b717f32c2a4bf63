#include "plugin/policy/bits_builder.h"

#include <rocksdb/table.h>

#include <exception>

#include "core/hash.h"
#include "core/sealed/layouts.h"
#include "plugin/log.h"

namespace aleph::internal {
namespace {

BlockBuilder::Options WithTableOptions(
    BlockBuilder::Options options, const rocks::BlockBasedTableOptions& table,
    MemorySource* memory) {
  options.verify = table.detect_filter_construct_corruption;
  options.memory = memory;
  return options;
}

rocks::Status Corrupted() noexcept {
  try {
    return rocks::Status::Corruption(
        "alephfilter: the filter was corrupted while it was being built");
  } catch (const std::exception&) {
    return rocks::Status::Corruption();
  }
}

const char* CauseOf(Outcome failure) {
  if (failure == Outcome::kOutOfMemory) return "out of memory";
  if (failure == Outcome::kTooManyKeys) {
    return "too many keys for one filter; set partition_filters=true";
  }
  return "it was corrupted while it was being built";
}

}  // namespace

BitsBuilder::BitsBuilder(const BlockBuilder::Options& options,
                         const rocks::FilterBuildingContext& context,
                         SizeClassFitter& fitter, double max_rate,
                         std::unique_ptr<FileRates> rates)
    : charge_(context.table_options, *options.memory),
      options_(WithTableOptions(options, context.table_options, &charge_)),
      max_rate_(max_rate),
      blocks_(options_),
      rates_(std::move(rates)),
      fitter_(context.table_options.optimize_filters_for_memory ? &fitter
                                                                : nullptr),
      log_(context) {}

BitsBuilder::~BitsBuilder() {
  log_.WriteSummary(NameOf(layout_), options_.rate, rates_.get());
}

// Flattened, or the compiler leaves the hash out of line.
[[gnu::flatten]] void BitsBuilder::AddKey(const rocks::Slice& key) {
  const uint64_t hash = Hash(key.ToStringView());
  if (last_key_ == hash) return;
  last_key_ = hash;
  Add(key, hash);
}

[[gnu::flatten]] void BitsBuilder::AddKeyAndAlt(const rocks::Slice& key,
                                                const rocks::Slice& alt) {
  const uint64_t key_hash = Hash(key.ToStringView());
  const uint64_t alt_hash = Hash(alt.ToStringView());
  // A whole key can be its own prefix, or its neighbour's.
  const auto is_new = [this](uint64_t hash) {
    return last_key_ != hash && last_alt_ != hash;
  };
  if (is_new(key_hash)) Add(key, key_hash);
  if (alt_hash != key_hash && is_new(alt_hash)) Add(alt, alt_hash);
  last_key_ = key_hash;
  last_alt_ = alt_hash;
}

size_t BitsBuilder::EstimateEntriesAdded() { return blocks_.Count(); }

BuildPlan BitsBuilder::PlanBlock() {
  if (blocks_.Count() == 0) return blocks_.Plan();
  const BuildPlan plan =
      rates_ != nullptr ? rates_->Plan(blocks_) : blocks_.Plan();
  layout_ = plan.layout;
  if (rates_ == nullptr && !log_.HasBlocks() &&
      plan.block.rate < options_.rate) {
    WriteLog(log_.logger(), rocks::INFO_LEVEL,
             "[alephfilter] the %s layout gives no rate above %.3g",
             NameOf(layout_), plan.block.rate);
  }
  if (fitter_ == nullptr) return plan;
  const bool budget = rates_ != nullptr && rates_->HoldsBudget();
  return fitter_->Fit(
      blocks_, plan,
      budget ? SizeClassFitter::Keep::kBytes : SizeClassFitter::Keep::kRate,
      rates_ != nullptr ? rates_->HighestRate() : max_rate_);
}

rocks::Slice BitsBuilder::Finish(std::unique_ptr<const char[]>* buffer) {
  return Finish(buffer, nullptr);
}

rocks::Slice BitsBuilder::Finish(std::unique_ptr<const char[]>* buffer,
                                 rocks::Status* status) {
  last_key_.reset();
  last_alt_.reset();
  const uint64_t keys = blocks_.Count();
  const BuildPlan plan = PlanBlock();
  // RocksDB holds every partition until the file ends, and so does the charge.
  charge_.Add(plan.bytes);
  Block block = blocks_.Finish(plan);
  if (rates_ != nullptr && keys != 0) {
    rates_->Finished(keys, block.bytes.size(), block.rate);
  }
  log_.AddBlock(keys, block.bytes.size());
  if (block.outcome != Outcome::kOk) {
    log_.WarnOfMatchingAll(CauseOf(block.outcome));
  }
  if (status != nullptr) {
    *status =
        block.outcome == Outcome::kCorrupt ? Corrupted() : rocks::Status::OK();
  }
  *buffer = std::move(block.buffer);
  return {block.bytes.data(), block.bytes.size()};
}

rocks::Status BitsBuilder::MaybePostVerify(const rocks::Slice& block) {
  if (options_.verify && !blocks_.Verify(block.ToStringView())) {
    return Corrupted();
  }
  return rocks::Status::OK();
}

size_t BitsBuilder::ApproximateNumEntries(size_t bytes) {
  return blocks_.EstimateKeys(bytes);
}

size_t BitsBuilder::CalculateSpace(size_t entries) {
  return blocks_.EstimateBytes(entries);
}

double BitsBuilder::EstimatedFpRate(size_t entries, size_t bytes) {
  return blocks_.EstimateRate(entries, bytes);
}

}  // namespace aleph::internal

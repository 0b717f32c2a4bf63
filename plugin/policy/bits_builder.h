// Builds the filter block, or the partitions, of one SST file.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "core/builder/block_builder.h"
#include "plugin/compat/filter_bits.h"
#include "plugin/policy/cache_charge.h"
#include "plugin/policy/file_log.h"
#include "plugin/policy/file_rates.h"
#include "plugin/policy/size_classes.h"

namespace aleph::internal {

// Calls must not overlap, but may come from different threads. Only the
// constructor throws. Finish() forgets every key, ready for the next partition.
class BitsBuilder final : public AnyReleaseBuilder {
 public:
  // The table options in `context` decide options.verify. `fitter` and the
  // context's logger must outlive the builder. With `rates`, that chooses each
  // block's rate and layout. No block's rate is above `max_rate`.
  BitsBuilder(const BlockBuilder::Options& options,
              const rocks::FilterBuildingContext& context,
              SizeClassFitter& fitter, double max_rate = 1,
              std::unique_ptr<FileRates> rates = nullptr);
  // Sums up the file's filter in the LOG.
  ~BitsBuilder() override;

  void AddKey(const rocks::Slice& key) override;
  size_t EstimateEntriesAdded() override;
  rocks::Slice Finish(std::unique_ptr<const char[]>* buffer) override;
  rocks::Slice Finish(std::unique_ptr<const char[]>* buffer,
                      rocks::Status* status) override;
  rocks::Status MaybePostVerify(const rocks::Slice& block) override;
  size_t ApproximateNumEntries(size_t bytes) override;
  void AddKeyAndAlt(const rocks::Slice& key, const rocks::Slice& alt) override;
  size_t CalculateSpace(size_t entries) override;
  double EstimatedFpRate(size_t entries, size_t bytes) override;

 private:
  void Add(const rocks::Slice& key, uint64_t hash) {
    blocks_.Add(hash);
    if (rates_ != nullptr) rates_->AddKey(key.ToStringView(), hash);
  }
  BuildPlan PlanBlock();

  // Declared before blocks_, whose memory it provides.
  CacheCharge charge_;
  const BlockBuilder::Options options_;
  const double max_rate_;
  BlockBuilder blocks_;
  const std::unique_ptr<FileRates> rates_;
  // The hashes of the last key and the last prefix in this partition.
  std::optional<uint64_t> last_key_;
  std::optional<uint64_t> last_alt_;

  // Null unless optimize_filters_for_memory is set.
  SizeClassFitter* const fitter_;

  FileLog log_;
  Layout layout_ = Layout::kQuotient;
};

}  // namespace aleph::internal

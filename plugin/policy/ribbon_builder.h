// `layout=ribbon`: has RocksDB's own Ribbon builder write the filter of one SST
// file, at a rate that aleph chooses. That builder needs the rate before the
// first key, so under rates by level it comes from an estimate of the file.

#pragma once

#include <rocksdb/filter_policy.h>

#include <cstddef>
#include <memory>

#include "plugin/compat/forwarding_builder.h"
#include "plugin/policy/file_log.h"
#include "plugin/policy/file_rates.h"

namespace aleph::internal {

// Returns the setting of `ribbonfilter`, in Bloom-equivalent bits per key, that
// gives a block of `keys` keys the lowest rate within `bytes`. Throws
// std::bad_alloc.
double RibbonSettingThatFits(double keys, double bytes);

// Calls must not overlap. Only the constructor throws. If memory runs out, this
// and all later blocks of the file match every key.
class RibbonBuilder final : public ForwardingBuilder {
 public:
  // With `rates`, that chooses the rate instead of `rate`.
  RibbonBuilder(double rate, const rocks::FilterBuildingContext& context,
                std::unique_ptr<FileRates> rates);
  // Sums up the file's filter in the LOG.
  ~RibbonBuilder() override;

  void AddKey(const rocks::Slice& key) override;
#if ALEPH_HAS_ADD_KEY_AND_ALT
  void AddKeyAndAlt(const rocks::Slice& key, const rocks::Slice& alt) override;
#endif
  size_t EstimateEntriesAdded() override { return keys_; }
  using ForwardingBuilder::Finish;
  rocks::Slice Finish(std::unique_ptr<const char[]>* buffer,
                      rocks::Status* status) override;
  rocks::Status MaybePostVerify(const rocks::Slice& block) override;

 private:
  template <typename Add>
  void AddKeys(const rocks::Slice& key, const rocks::Slice& alt,
               const Add& add);

  const std::unique_ptr<FileRates> rates_;
  FileLog log_;
  const double rate_;
  // The inner builder points into it.
  std::unique_ptr<const rocks::FilterPolicy> policy_;
  size_t keys_ = 0;  // In this block.
  bool out_of_memory_ = false;
};

}  // namespace aleph::internal

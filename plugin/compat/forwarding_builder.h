// A FilterBitsBuilder that passes every call on to another.

#pragma once

#include <memory>

#include "plugin/compat/filter_bits.h"

namespace aleph::internal {

class ForwardingBuilder : public rocks::FilterBitsBuilder {
 public:
  void AddKey(const rocks::Slice& key) override { inner_->AddKey(key); }
#if ALEPH_HAS_ADD_KEY_AND_ALT
  void AddKeyAndAlt(const rocks::Slice& key, const rocks::Slice& alt) override {
    inner_->AddKeyAndAlt(key, alt);
  }
#endif
  size_t EstimateEntriesAdded() override {
    return inner_->EstimateEntriesAdded();
  }
  rocks::Slice Finish(std::unique_ptr<const char[]>* buffer) override {
    return Finish(buffer, nullptr);
  }
  rocks::Slice Finish(std::unique_ptr<const char[]>* buffer,
                      rocks::Status* status) override {
    return inner_->Finish(buffer, status);
  }
  rocks::Status MaybePostVerify(const rocks::Slice& block) override {
    return inner_->MaybePostVerify(block);
  }
  size_t ApproximateNumEntries(size_t bytes) override {
    return inner_->ApproximateNumEntries(bytes);
  }
#if ALEPH_HAS_CALCULATE_SPACE
  size_t CalculateSpace(size_t entries) override {
    return inner_->CalculateSpace(entries);
  }
  double EstimatedFpRate(size_t entries, size_t bytes) override {
    return inner_->EstimatedFpRate(entries, bytes);
  }
#endif

 protected:
  std::unique_ptr<rocks::FilterBitsBuilder> inner_;  // The subclass sets it.
};

}  // namespace aleph::internal

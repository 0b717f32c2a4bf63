// The base of a filter policy that measures another policy's builders. A
// subclass adds Name() and GetBuilderWithContext().

#pragma once

#include <rocksdb/filter_policy.h>
#include <rocksdb/options.h>

#include <memory>
#include <utility>

namespace aleph::tree {

class ForwardingPolicy : public rocksdb::FilterPolicy {
 public:
  explicit ForwardingPolicy(std::shared_ptr<const rocksdb::FilterPolicy> inner)
      : inner_(std::move(inner)) {}

  const char* CompatibilityName() const override {
    return inner_->CompatibilityName();
  }

  rocksdb::FilterBitsReader* GetFilterBitsReader(
      const rocksdb::Slice& contents) const override {
    return inner_->GetFilterBitsReader(contents);
  }

  // aleph learns the column family's options from this call.
  rocksdb::Status ValidateOptions(
      const rocksdb::DBOptions& database,
      const rocksdb::ColumnFamilyOptions& family) const override {
    return inner_->ValidateOptions(database, family);
  }

 protected:
  const rocksdb::FilterPolicy& inner() const { return *inner_; }

 private:
  std::shared_ptr<const rocksdb::FilterPolicy> inner_;
};

}  // namespace aleph::tree

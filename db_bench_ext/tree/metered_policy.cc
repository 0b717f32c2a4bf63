#include "db_bench_ext/tree/metered_policy.h"

#include <algorithm>
#include <utility>

#include "benchmarks/support/heap_meter.h"
#include "plugin/compat/forwarding_builder.h"

namespace aleph::bench {
namespace {

class MeteredBuilder : public internal::ForwardingBuilder {
 public:
  MeteredBuilder(const rocksdb::FilterPolicy& policy,
                 const rocksdb::FilterBuildingContext& context,
                 std::atomic<size_t>& peak)
      : peak_(peak) {
    Meter([&] { inner_.reset(policy.GetBuilderWithContext(context)); });
  }

  bool Builds() const { return inner_ != nullptr; }

  void AddKey(const rocksdb::Slice& key) override {
    Meter([&] { inner_->AddKey(key); });
  }

  using ForwardingBuilder::Finish;
  rocksdb::Slice Finish(std::unique_ptr<const char[]>* buffer,
                        rocksdb::Status* status) override {
    rocksdb::Slice block;
    Meter([&] { block = inner_->Finish(buffer, status); });
    return block;
  }

 private:
  // Between calls, the thread allocates for the rest of the SST file. So each
  // call gets a new meter, which starts where the last one ended.
  template <typename Call>
  void Meter(const Call& call) {
    measure::HeapMeter meter;
    meter.Record(static_cast<std::ptrdiff_t>(live_));
    call();
    live_ = meter.LiveBytes();
    const size_t most = meter.PeakBytes();
    for (size_t seen = peak_;
         seen < most && !peak_.compare_exchange_weak(seen, most);) {
    }
  }

  std::atomic<size_t>& peak_;
  size_t live_ = 0;
};

class MeteredPolicy : public rocksdb::FilterPolicy {
 public:
  MeteredPolicy(std::shared_ptr<const rocksdb::FilterPolicy> inner,
                std::atomic<size_t>& peak)
      : inner_(std::move(inner)), peak_(peak) {}

  const char* Name() const override { return "MeteredPolicy"; }
  const char* CompatibilityName() const override {
    return inner_->CompatibilityName();
  }

  rocksdb::FilterBitsBuilder* GetBuilderWithContext(
      const rocksdb::FilterBuildingContext& context) const override {
    auto builder = std::make_unique<MeteredBuilder>(*inner_, context, peak_);
    return builder->Builds() ? builder.release() : nullptr;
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

 private:
  std::shared_ptr<const rocksdb::FilterPolicy> inner_;
  std::atomic<size_t>& peak_;
};

}  // namespace

std::shared_ptr<const rocksdb::FilterPolicy> Metered(
    std::shared_ptr<const rocksdb::FilterPolicy> policy,
    std::atomic<size_t>& peak) {
  return std::make_shared<MeteredPolicy>(std::move(policy), peak);
}

}  // namespace aleph::bench

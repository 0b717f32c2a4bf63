#include "db_bench_ext/tree/metered_policy.h"

#include <algorithm>
#include <utility>

#include "benchmarks/support/heap_meter.h"
#include "benchmarks/tree/forwarding_policy.h"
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

class MeteredPolicy : public tree::ForwardingPolicy {
 public:
  MeteredPolicy(std::shared_ptr<const rocksdb::FilterPolicy> policy,
                std::atomic<size_t>& peak)
      : ForwardingPolicy(std::move(policy)), peak_(peak) {}

  const char* Name() const override { return "MeteredPolicy"; }

  rocksdb::FilterBitsBuilder* GetBuilderWithContext(
      const rocksdb::FilterBuildingContext& context) const override {
    auto builder = std::make_unique<MeteredBuilder>(inner(), context, peak_);
    return builder->Builds() ? builder.release() : nullptr;
  }

 private:
  std::atomic<size_t>& peak_;
};

}  // namespace

std::shared_ptr<const rocksdb::FilterPolicy> Metered(
    std::shared_ptr<const rocksdb::FilterPolicy> policy,
    std::atomic<size_t>& peak) {
  return std::make_shared<MeteredPolicy>(std::move(policy), peak);
}

}  // namespace aleph::bench

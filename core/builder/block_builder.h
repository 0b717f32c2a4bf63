// Builds a filter block from a stream of hashes whose number is not known in
// advance. Each hash goes into a growing table, which Finish() encodes
// ("seals") as an immutable block. Nothing throws. Not thread-safe.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "aleph/sealed_filter.h"
#include "core/builder/append_filter.h"
#include "core/memory_source.h"
#include "core/sealed/layout_writer.h"

namespace aleph::internal {

enum class Outcome { kOk, kOutOfMemory, kTooManyKeys, kCorrupt };

// A finished filter block. Unless `outcome` is kOk, the block matches every
// key. In that case, and for a block of no keys, `bytes` points to static
// storage and `buffer` is null.
struct Block {
  std::unique_ptr<char[]> buffer;
  std::string_view bytes;
  double rate;
  Outcome outcome;
};

// Describes the block that Finish() will write. Valid until the next Add().
struct BuildPlan {
  BlockPlan block;
  Layout layout;
  // True if the caller chose the layout, and false if the builder did.
  bool layout_is_fixed;
  // The size to expect. Fewer than 1 block in 20 is larger, and only slightly.
  size_t bytes;
};

class BlockBuilder {
 public:
  static constexpr double kMinRate = 1e-9;
  static constexpr double kMaxRate = 0.9;
  // The table keeps enough bits of each hash for Plan() to reach a rate as low
  // as Options::rate / kRateLeeway.
  static constexpr double kRateLeeway = 16;
  // Keeps a block under 4 GiB at any rate.
  static constexpr uint64_t kMaxKeys = 500'000'000;

  struct Options {
    // The false-positive rate that the table's slots are sized for, and
    // Plan()'s default.
    double rate;
    // If unset, the builder picks the quickest layout that is smaller than a
    // Bloom filter of the same rate.
    std::optional<Layout> layout;
    // Checksums the table, and keeps it after Finish() for Verify().
    bool verify = false;
    // Supplies all memory except the finished block's buffer.
    MemorySource* memory = &Heap();
    uint64_t max_keys = kMaxKeys;
  };

  explicit BlockBuilder(const Options& options);

  // A repeated hash is allowed, but adds to the block's size like any other.
  void Add(uint64_t hash) {
    queue_[queued_] = hash;
    if (++queued_ == queue_.size()) Flush();
  }

  // The number of calls of Add() since the last Finish().
  uint64_t Count() const { return flushed_ + queued_; }

  // Plans a block of the hashes added so far. `rate` must be at least
  // Options::rate / kRateLeeway.
  BuildPlan Plan(double rate, std::optional<Layout> layout);
  BuildPlan Plan() { return Plan(options_.rate, options_.layout); }

  // Plans the block with the lowest rate that fits in `bytes`. The search
  // starts from `near`, a result of Plan(), and returns `near` if no block
  // fits.
  BuildPlan PlanWithin(size_t bytes, const BuildPlan& near) const;

  // Seals the hashes added so far, and resets the builder for the next block.
  Block Finish(const BuildPlan& plan);
  Block Finish() { return Finish(Plan()); }

  // With Options::verify, returns whether `block` matches every entry of the
  // table that the last Finish() sealed, and frees that table.
  bool Verify(std::string_view block);

  // Constant-time estimates: the size of a block at Options::rate, the keys
  // that fit in a size at that rate, and the rate for given keys and size.
  size_t EstimateBytes(uint64_t keys) const;
  uint64_t EstimateKeys(size_t bytes) const;
  double EstimateRate(uint64_t keys, size_t bytes) const;

 private:
  void Flush();
  void Fail(Outcome outcome);
  BlockPlan PlanAt(double rate, Layout layout) const;
  std::optional<BlockPlan> Fit(size_t bytes, BlockPlan plan,
                               Layout layout) const;
  Block Seal(const BuildPlan& plan);

  size_t queued_ = 0;
  std::array<uint64_t, AppendFilter::kMaxBatch> queue_{};
  const Options options_;
  // The estimates model size against key count as two straight lines. They meet
  // at this key count (the knee), which is typical of one partition of a
  // partitioned filter.
  static constexpr uint64_t kKneeKeys = 3000;
  double Slope(double past_knee) const {
    return past_knee < 0 ? (knee_bytes_ - min_bytes_) / kKneeKeys
                         : bytes_per_key_;
  }
  double min_bytes_;
  double knee_bytes_;
  double bytes_per_key_;

  uint64_t flushed_ = 0;
  Outcome outcome_ = Outcome::kOk;
  // Unset if no key has been flushed from the queue, or if the build has
  // failed.
  std::optional<AppendFilter> table_;
  int sealed_cell_bits_ = 0;
};

}  // namespace aleph::internal

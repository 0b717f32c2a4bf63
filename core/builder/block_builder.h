// Builds a sealed block from a stream of hashes of unknown length. Each goes
// into a growing table, which Finish() seals. Nothing throws, and one thread at
// a time may call.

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

// Unless the outcome is kOk, the bytes match everything. They are then static
// and the buffer is null, as they are for a block of no keys.
struct Block {
  std::unique_ptr<char[]> buffer;
  std::string_view bytes;
  double rate;
  Outcome outcome;
};

// The block that Finish() is to write, valid until the next Add().
struct BuildPlan {
  BlockPlan block;
  Layout layout;
  // Whether the caller chose the layout.
  bool named;
  // The size to reckon with. Fewer than 1 block in 20 is larger, by a few
  // bytes.
  size_t bytes;
};

class BlockBuilder {
 public:
  static constexpr double kMinRate = 1e-9;
  static constexpr double kMaxRate = 0.9;
  // The table holds enough bits for a rate this many times below Options::rate.
  static constexpr double kRateLeeway = 16;
  // Keeps a block under 4 GiB at any rate.
  static constexpr uint64_t kMaxKeys = 500'000'000;

  struct Options {
    // What the table's slots are sized for, and what Plan() aims at by default.
    double rate;
    // With none, the quickest that is smaller than Bloom at the block's rate.
    std::optional<Layout> layout;
    // Checksums the table, and keeps it after Finish() for Verify().
    bool verify = false;
    // Gives all but the block's own buffer.
    MemorySource* memory = &Heap();
    uint64_t max_keys = kMaxKeys;
  };

  explicit BlockBuilder(const Options& options);

  // Repeats are harmless, but count towards the block's size.
  void Add(uint64_t hash) {
    queue_[queued_] = hash;
    if (++queued_ == queue_.size()) Flush();
  }

  // The calls of Add() since the last Finish().
  uint64_t Count() const { return flushed_ + queued_; }

  // Plans a block of the hashes added so far, at a rate within kRateLeeway.
  BuildPlan Plan(double rate, std::optional<Layout> layout);
  BuildPlan Plan() { return Plan(options_.rate, options_.layout); }

  // The lowest rate that fits `bytes`, starting from `near`, a result of
  // Plan(). It is `near` itself if no block fits them.
  BuildPlan PlanWithin(size_t bytes, const BuildPlan& near) const;

  // Seals the hashes added so far, and starts afresh.
  Block Finish(const BuildPlan& plan);
  Block Finish() { return Finish(Plan()); }

  // With Options::verify, whether `block` matches every entry of the table that
  // the last Finish() sealed. Frees that table.
  bool Verify(std::string_view block);

  // Estimates in constant time.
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
  // Sizes are estimated along two lines, which meet at a partition's size.
  static constexpr uint64_t kKneeKeys = 3000;
  double Slope(double past_knee) const {
    return past_knee < 0 ? (knee_bytes_ - least_bytes_) / kKneeKeys
                         : bytes_per_key_;
  }
  double least_bytes_;
  double knee_bytes_;
  double bytes_per_key_;

  uint64_t flushed_ = 0;
  Outcome outcome_ = Outcome::kOk;
  // Empty when there is no key or the outcome is a failure.
  std::optional<AppendFilter> table_;
  int sealed_cell_bits_ = 0;
};

}  // namespace aleph::internal

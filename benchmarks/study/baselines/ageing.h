// Baselines for the sliding-window experiment: three filters in which keys
// expire by age, without being deleted. Time is divided into intervals, and
// Tick() starts the next one. Each filter matches every key inserted in the
// current interval or in the `window` intervals before it. None is thread-safe.

#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "benchmarks/study/baselines/bloom.h"

namespace aleph::study {

// The counter value below which a key has expired. A counter is multiplied by
// `decay` in each interval. The threshold is half an interval past the window,
// so that floating-point rounding cannot expire a key early.
inline double ExpiryThreshold(double decay, int window) {
  return std::pow(decay, window + 0.5);
}

// A Bloom filter of decaying counters. Each counter stores the time of its last
// change, and the decay since then is applied when the counter is read.
class LazyDecayFilter {
 public:
  LazyDecayFilter(BloomShape shape, double decay, int window)
      : shape_(shape),
        decay_(decay),
        threshold_(ExpiryThreshold(decay, window)),
        counters_(shape.cells) {}

  void Tick() { ++now_; }

  void Insert(std::string_view key) {
    shape_.ForEach(internal::Hash(key), [this](size_t cell) {
      counters_[cell] = {static_cast<float>(Read(cell) + 1), now_};
    });
  }

  bool MayContain(std::string_view key) const {
    return shape_.AllOf(internal::Hash(key), [this](size_t cell) {
      return Read(cell) >= threshold_;
    });
  }

  uint64_t Bits() const { return 8 * sizeof(Counter) * counters_.size(); }

 private:
  struct Counter {
    float value = 0;
    uint32_t time = 0;
  };

  double Read(size_t cell) const {
    const Counter& counter = counters_[cell];
    return counter.value * std::pow(decay_, now_ - counter.time);
  }

  BloomShape shape_;
  double decay_;
  double threshold_;
  std::vector<Counter> counters_;
  uint32_t now_ = 0;
};

// Forward decay: instead of decaying the counters, each interval increases the
// weight that an insert adds. When the weight reaches a million, it and all
// counters are divided by it, so that they cannot overflow.
class ForwardDecayFilter {
 public:
  ForwardDecayFilter(BloomShape shape, double decay, int window)
      : shape_(shape),
        decay_(decay),
        threshold_(ExpiryThreshold(decay, window)),
        counters_(shape.cells) {}

  void Tick() {
    constexpr double kMaxWeight = 1e6;
    weight_ /= decay_;
    if (weight_ < kMaxWeight) return;
    for (float& counter : counters_) counter /= static_cast<float>(weight_);
    weight_ = 1;
  }

  void Insert(std::string_view key) {
    shape_.ForEach(internal::Hash(key), [this](size_t cell) {
      counters_[cell] += static_cast<float>(weight_);
    });
  }

  bool MayContain(std::string_view key) const {
    return shape_.AllOf(internal::Hash(key), [this](size_t cell) {
      return counters_[cell] >= threshold_ * weight_;
    });
  }

  uint64_t Bits() const { return 8 * sizeof(float) * counters_.size(); }

 private:
  BloomShape shape_;
  double decay_;
  double threshold_;
  std::vector<float> counters_;
  double weight_ = 1;
};

// One Bloom filter for each interval.
class BucketedBloom : public BloomLayers {
 public:
  BucketedBloom(BloomShape bucket, int window) : bucket_(bucket) {
    layers_.assign(window + 1, Bloom(bucket));
  }

  void Tick() {
    layers_.erase(layers_.begin());
    layers_.emplace_back(bucket_);
  }

  void Insert(std::string_view key) { layers_.back().Insert(key); }

 private:
  BloomShape bucket_;
};

}  // namespace aleph::study

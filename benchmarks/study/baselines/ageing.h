// Three ways to forget old keys without being told which they were. Each
// matches every key of the current interval and of the `window` before it.
// Tick() starts the next interval. None is thread-safe.

#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "benchmarks/study/baselines/bloom.h"

namespace aleph::study {

// The weight under which a key counts as forgotten. It lies half an interval
// past the window, so that rounding cannot lose a key.
inline double ForgottenBelow(double decay, int window) {
  return std::pow(decay, window + 0.5);
}

// Each counter carries the time of its last change, and decays when it is read.
class LazyDecayFilter {
 public:
  LazyDecayFilter(BloomShape shape, double decay, int window)
      : shape_(shape),
        decay_(decay),
        threshold_(ForgottenBelow(decay, window)),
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

// Counters never decay: later keys weigh more instead. Before the weights can
// overflow, every counter is rescaled to a new landmark.
class ForwardDecayFilter {
 public:
  ForwardDecayFilter(BloomShape shape, double decay, int window)
      : shape_(shape),
        decay_(decay),
        threshold_(ForgottenBelow(decay, window)),
        counters_(shape.cells) {}

  void Tick() {
    constexpr double kHeaviest = 1e6;
    weight_ /= decay_;
    if (weight_ < kHeaviest) return;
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

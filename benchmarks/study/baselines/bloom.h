// Textbook Bloom filters, as baselines: plain, counting and scalable. They hash
// each key once, with aleph's hash function. None is thread-safe.

#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/hash.h"

namespace aleph::study {

// The size of a Bloom filter, and the mapping from a key's hash to its cells. A
// cell here is one bit or one counter.
struct BloomShape {
  uint64_t cells;
  int hashes;

  // The smallest filter that holds `keys` keys at `rate`.
  static BloomShape For(uint64_t keys, double rate) {
    const double hashes = -std::log2(rate);
    return {static_cast<uint64_t>(std::ceil(keys * hashes / std::log(2.0))),
            std::max(1, static_cast<int>(std::lround(hashes)))};
  }

  // Calls `visit` with each cell of `hash`, and stops if it returns false.
  // Returns whether every call returned true.
  template <typename Visit>
  bool AllOf(uint64_t hash, Visit visit) const {
    for (int i = 0; i < hashes; ++i) {
      if (!visit(static_cast<size_t>((__uint128_t{hash} * cells) >> 64))) {
        return false;
      }
      hash *= 0xd134'2543'de82'ef95;
    }
    return true;
  }

  template <typename Visit>
  void ForEach(uint64_t hash, Visit visit) const {
    AllOf(hash, [&visit](size_t cell) {
      visit(cell);
      return true;
    });
  }
};

class Bloom {
 public:
  explicit Bloom(BloomShape shape) : shape_(shape), bits_(shape.cells) {}

  void Insert(std::string_view key) { Assign(key, true); }
  // Clears the key's bits. Any other key that uses one of them becomes a false
  // negative.
  void Remove(std::string_view key) { Assign(key, false); }

  bool MayContain(std::string_view key) const {
    return MayContainHash(internal::Hash(key));
  }
  bool MayContainHash(uint64_t hash) const {
    return shape_.AllOf(hash, [this](size_t cell) { return bits_[cell]; });
  }

  uint64_t Bits() const { return shape_.cells; }

 private:
  void Assign(std::string_view key, bool value) {
    shape_.ForEach(internal::Hash(key),
                   [&](size_t cell) { bits_[cell] = value; });
  }

  BloomShape shape_;
  std::vector<bool> bits_;
};

// A Bloom filter of 4-bit counters. A counter that reaches 15 is never changed
// again.
class CountingBloom {
 public:
  explicit CountingBloom(BloomShape shape)
      : shape_(shape), counters_(shape.cells) {}

  void Insert(std::string_view key) {
    shape_.ForEach(internal::Hash(key), [this](size_t cell) {
      if (counters_[cell] < kLimit) ++counters_[cell];
    });
  }

  // Does nothing for a key that does not match.
  void Remove(std::string_view key) {
    if (!MayContain(key)) return;
    shape_.ForEach(internal::Hash(key), [this](size_t cell) {
      if (counters_[cell] > 0 && counters_[cell] < kLimit) --counters_[cell];
    });
  }

  bool MayContain(std::string_view key) const {
    return shape_.AllOf(internal::Hash(key),
                        [this](size_t cell) { return counters_[cell] > 0; });
  }

  // The size with 4 bits per counter, although this class uses a byte for each.
  uint64_t Bits() const { return 4 * shape_.cells; }

 private:
  static constexpr uint8_t kLimit = 15;

  BloomShape shape_;
  std::vector<uint8_t> counters_;
};

// A list of Bloom filters, or layers, that a query searches from newest to
// oldest.
class BloomLayers {
 public:
  bool MayContain(std::string_view key) const {
    return FirstMatch(key) != layers_.rend();
  }

  // How many layers MayContain(key) reads.
  size_t Probes(std::string_view key) const {
    const auto passed = static_cast<size_t>(FirstMatch(key) - layers_.rbegin());
    return std::min(passed + 1, layers_.size());
  }

  const std::vector<Bloom>& Layers() const { return layers_; }

  uint64_t Bits() const {
    uint64_t bits = 0;
    for (const Bloom& layer : layers_) bits += layer.Bits();
    return bits;
  }

 protected:
  std::vector<Bloom> layers_;

 private:
  std::vector<Bloom>::const_reverse_iterator FirstMatch(
      std::string_view key) const {
    const uint64_t hash = internal::Hash(key);
    return std::find_if(
        layers_.rbegin(), layers_.rend(),
        [hash](const Bloom& layer) { return layer.MayContainHash(hash); });
  }
};

// Adds a layer whenever the newest is full. Each layer holds twice as many keys
// as the one before, at `tightening` times its false-positive rate. The first
// layer has rate / 2, so with the default `tightening` the layers' rates sum to
// less than `rate`.
class ScalableBloom : public BloomLayers {
 public:
  ScalableBloom(uint64_t first_capacity, double rate, double tightening = 0.5)
      : next_capacity_(first_capacity),
        next_rate_(rate / 2),
        tightening_(tightening) {}

  void Insert(std::string_view key) {
    if (room_ == 0) {
      layers_.emplace_back(BloomShape::For(next_capacity_, next_rate_));
      room_ = next_capacity_;
      next_capacity_ *= 2;
      next_rate_ *= tightening_;
    }
    layers_.back().Insert(key);
    --room_;
  }

 private:
  uint64_t room_ = 0;
  uint64_t next_capacity_;
  double next_rate_;
  double tightening_;
};

}  // namespace aleph::study

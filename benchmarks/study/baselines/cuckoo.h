#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

#include "core/hash.h"

namespace aleph::study {

// A cuckoo filter with four 8-bit fingerprints to a bucket, as a baseline. It
// cannot grow. Not thread-safe.
class CuckooFilter {
 public:
  // `buckets` is a power of two.
  explicit CuckooFilter(size_t buckets) : buckets_(buckets) {}

  // Throws std::length_error, having lost a key, when the table is too full.
  void Insert(std::string_view key) {
    constexpr int kMostEvictions = 500;
    auto [bucket, print] = Locate(key);
    if (Replace(bucket, kFree, print)) return;
    for (int i = 0; i < kMostEvictions; ++i) {
      bucket = Alternate(bucket, print);
      if (Replace(bucket, kFree, print)) return;
      std::swap(print, buckets_[bucket][(print + i) % kBucketSlots]);
    }
    throw std::length_error("the cuckoo filter is full");
  }

  // Removes one matching fingerprint, whichever key it came from.
  void Remove(std::string_view key) {
    const auto [bucket, print] = Locate(key);
    if (!Replace(bucket, print, kFree)) {
      Replace(Alternate(bucket, print), print, kFree);
    }
  }

  bool MayContain(std::string_view key) const {
    const auto [bucket, print] = Locate(key);
    return Holds(bucket, print) || Holds(Alternate(bucket, print), print);
  }

  uint64_t Bits() const { return 8 * kBucketSlots * buckets_.size(); }

 private:
  static constexpr size_t kBucketSlots = 4;
  static constexpr uint8_t kFree = 0;

  std::pair<size_t, uint8_t> Locate(std::string_view key) const {
    const uint64_t hash = internal::Hash(key);
    return {hash % buckets_.size(), (hash >> 32) % 255 + 1};
  }

  // Its own inverse.
  size_t Alternate(size_t bucket, uint8_t print) const {
    return bucket ^ ((print * 0x9e37'79b9'7f4a'7c15 >> 32) % buckets_.size());
  }

  bool Holds(size_t bucket, uint8_t print) const {
    const auto& slots = buckets_[bucket];
    return std::find(slots.begin(), slots.end(), print) != slots.end();
  }

  bool Replace(size_t bucket, uint8_t from, uint8_t to) {
    for (uint8_t& slot : buckets_[bucket]) {
      if (slot != from) continue;
      slot = to;
      return true;
    }
    return false;
  }

  std::vector<std::array<uint8_t, kBucketSlots>> buckets_;
};

}  // namespace aleph::study

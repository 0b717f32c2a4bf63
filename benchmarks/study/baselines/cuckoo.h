// A cuckoo filter, as a baseline.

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

// Each bucket holds four 8-bit fingerprints. The table cannot grow. Not
// thread-safe.
class CuckooFilter {
 public:
  // `buckets` is a power of two.
  explicit CuckooFilter(size_t buckets) : buckets_(buckets) {}

  // Throws std::length_error if the table is too full. The last fingerprint
  // that was evicted is then lost.
  void Insert(std::string_view key) {
    constexpr int kMostEvictions = 500;
    auto [bucket, fingerprint] = Locate(key);
    if (Replace(bucket, kFree, fingerprint)) return;
    for (int i = 0; i < kMostEvictions; ++i) {
      bucket = Alternate(bucket, fingerprint);
      if (Replace(bucket, kFree, fingerprint)) return;
      std::swap(fingerprint,
                buckets_[bucket][(fingerprint + i) % kBucketSlots]);
    }
    throw std::length_error("the cuckoo filter is full");
  }

  // Removes one matching fingerprint, whichever key it came from.
  void Remove(std::string_view key) {
    const auto [bucket, fingerprint] = Locate(key);
    if (!Replace(bucket, fingerprint, kFree)) {
      Replace(Alternate(bucket, fingerprint), fingerprint, kFree);
    }
  }

  bool MayContain(std::string_view key) const {
    const auto [bucket, fingerprint] = Locate(key);
    return Holds(bucket, fingerprint) ||
           Holds(Alternate(bucket, fingerprint), fingerprint);
  }

  uint64_t Bits() const { return 8 * kBucketSlots * buckets_.size(); }

 private:
  static constexpr size_t kBucketSlots = 4;
  static constexpr uint8_t kFree = 0;

  std::pair<size_t, uint8_t> Locate(std::string_view key) const {
    const uint64_t hash = internal::Hash(key);
    return {hash % buckets_.size(), (hash >> 32) % 255 + 1};
  }

  // The fingerprint's other bucket. Applying this twice returns `bucket`.
  size_t Alternate(size_t bucket, uint8_t fingerprint) const {
    return bucket ^
           ((fingerprint * 0x9e37'79b9'7f4a'7c15 >> 32) % buckets_.size());
  }

  bool Holds(size_t bucket, uint8_t fingerprint) const {
    const auto& slots = buckets_[bucket];
    return std::find(slots.begin(), slots.end(), fingerprint) != slots.end();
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

// A few evenly spaced keys of an SST file, taken while it is written. They say
// where in the key space the file lies.

#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/bits.h"

namespace aleph::internal {

struct SampledKey {
  std::string key;
  uint64_t hash;  // Of the whole key, so that a filter can be asked for it.
};

// Both ends are included, and first <= last, byte by byte.
struct KeyRange {
  std::string first;
  std::string last;
};

class KeySample {
 public:
  // Keys are cut to this length.
  static constexpr size_t kMaxKeyBytes = 128;
  static constexpr size_t kMaxKeys = 32;

  // Takes the file's keys in the file's order.
  void Add(std::string_view key, uint64_t hash) noexcept {
    last_size_ = key.copy(last_.data(), last_.size());
    last_hash_ = hash;
    if (ALEPH_UNLIKELY(count_++ == next_)) KeepLast();
  }

  uint64_t Count() const { return count_; }

  // The rest require a key, and throw std::bad_alloc.

  // The sample in bytewise order, the file's first and last keys included.
  // Empty if bytes do not show the file's order: its comparator is neither
  // bytewise nor the reverse, or its keys differ only past kMaxKeyBytes.
  std::vector<SampledKey> Sorted() const;

  // The keys added since the last call: those of one filter block.
  KeyRange TakeRange();

 private:
  std::string_view Last() const { return {last_.data(), last_size_}; }
  void KeepLast() noexcept;

  uint64_t count_ = 0;
  uint64_t next_ = 0;  // The next key to keep.
  uint64_t stride_ = 1;
  std::vector<SampledKey> kept_;
  bool out_of_memory_ = false;
  std::array<char, kMaxKeyBytes> last_{};
  size_t last_size_ = 0;
  uint64_t last_hash_ = 0;
  // Where the last TakeRange() ended.
  std::string taken_;
  bool has_taken_ = false;
};

}  // namespace aleph::internal

// Some of an SST file's keys, taken while it is written. They say where in the
// key space the file lies, and which other files have the same keys.
//
// A key is sampled by its hash, so every file that has the key samples it.

#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "core/bits.h"

namespace aleph::internal {

struct SampledKey {
  std::string key;
  uint64_t hash;
  uint64_t position;  // How many of the file's keys come before it.
};

class KeySample {
 public:
  // The sampled hashes take one bit for each key of the file.
  static bool IsSampled(uint64_t hash) { return hash % 64 == 0; }
  static constexpr size_t kMaxKeys = 32;

  // Takes the file's keys in the file's order.
  void Add(std::string_view key, uint64_t hash) noexcept try {
    last_.key.assign(key.data(), key.size());
    last_.hash = hash;
    last_.position = count_++;
    if (ALEPH_UNLIKELY(IsSampled(hash) || count_ == 1)) KeepLast();
  } catch (const std::exception&) {
    out_of_memory_ = true;
  }

  uint64_t Count() const { return count_; }

  // The file's first and last keys, and up to kMaxKeys sampled keys evenly
  // spaced between them, in bytewise order. Empty if the file's order is
  // neither bytewise nor the reverse. Requires a key. Throws std::bad_alloc.
  std::vector<SampledKey> Sorted() const;

  // Whether the file has a key with this hash, which must be a sampled one.
  bool Has(uint64_t hash);

 private:
  void KeepLast();

  uint64_t count_ = 0;
  SampledKey last_{};
  // One in `stride_` of the sampled keys.
  std::vector<SampledKey> kept_;
  size_t stride_ = 1;
  std::vector<uint64_t> hashes_;
  bool hashes_sorted_ = false;
  bool out_of_memory_ = false;
};

}  // namespace aleph::internal

// How many keys the next file's filter blocks are likely to have.

#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <mutex>
#include <optional>

namespace aleph::internal {

// Thread-safe. It goes by the largest of the latest few files, since the last
// output of a compaction, or a manual flush, can be of any smaller size.
class BlockSizes {
 public:
  void Note(bool flush, double keys_per_block) {
    const std::lock_guard lock(mutex_);
    Latest& latest = flush ? flushes_ : compactions_;
    latest.keys[latest.noted++ % latest.keys.size()] = keys_per_block;
  }

  // Until there has been a compaction, its outputs count as flushes.
  std::optional<double> Expected(bool flush) const {
    const std::lock_guard lock(mutex_);
    const Latest& latest =
        flush || compactions_.noted == 0 ? flushes_ : compactions_;
    if (latest.noted == 0) return std::nullopt;
    return *std::max_element(latest.keys.begin(), latest.keys.end());
  }

 private:
  struct Latest {
    std::array<double, 8> keys{};
    size_t noted = 0;
  };

  mutable std::mutex mutex_;
  Latest flushes_;
  Latest compactions_;
};

}  // namespace aleph::internal

// What the target of a memtable iterator's Seek() tells of who is seeking. It
// is the same in every supported release.

#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "core/bits.h"
#include "plugin/compat/memtable_internals.h"

namespace aleph::internal {

enum class SeekOrigin {
  // The user's Seek(), at a snapshot.
  kUser,
  // A tailing iterator, or RocksDB on its way past a range deletion.
  kWithoutSnapshot,
  // SeekForPrev(), or any seek that might be part of one.
  kOther,
};

// Follows one iterator, for as long as it only seeks and goes forward.
class SeekOrigins {
 public:
  SeekOrigin Of(std::string_view target) {
    constexpr uint64_t kHighestSequence = kAllBits >> 8;
    constexpr uint8_t kTypeOfSeekForPrev = 0;
    if (target.size() < kSequenceAndTypeBytes) return SeekOrigin::kOther;
    const auto sequence_and_type =
        Load<uint64_t>(&target[target.size() - kSequenceAndTypeBytes]);
    if (sequence_and_type >> 8 == kHighestSequence) {
      return SeekOrigin::kWithoutSnapshot;
    }
    if (static_cast<uint8_t>(sequence_and_type) == kTypeOfSeekForPrev) {
      return SeekOrigin::kOther;
    }
    // When an iterator turns backward, SeekForPrev() is given some entry's own
    // key, which may be of any type. But that is never an iterator's first
    // move, and the key is not in the buffer where RocksDB puts the user's.
    const char* previous = std::exchange(buffer_, target.data());
    return previous == nullptr || previous == buffer_ ? SeekOrigin::kUser
                                                      : SeekOrigin::kOther;
  }

 private:
  const char* buffer_ = nullptr;  // Only compared, never read.
};

}  // namespace aleph::internal

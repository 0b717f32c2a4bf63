// Works out from the target of a memtable iterator's Seek() whether the call
// comes from the user's Seek() or from RocksDB itself. The rules are the same
// in every supported release.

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
  // A seek with the maximum sequence number. It comes from a tailing iterator,
  // or from RocksDB skipping the keys under a range deletion.
  kWithoutSnapshot,
  // SeekForPrev(), or any seek that might be part of one.
  kOther,
};

// Classifies the seeks of one iterator. The results are valid only while that
// iterator has made no moves other than Seek() and Next().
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
    // When an iterator changes direction to backward, RocksDB calls
    // SeekForPrev() with an existing entry's key, which may have any type. That
    // is never the iterator's first move, and that key is not in the buffer
    // that holds the user's targets. So a seek is the user's if it is the
    // first, or if its target is at the same address as the previous one.
    const char* previous = std::exchange(buffer_, target.data());
    return previous == nullptr || previous == buffer_ ? SeekOrigin::kUser
                                                      : SeekOrigin::kOther;
  }

 private:
  // The address of the previous target. Only compared, never dereferenced.
  const char* buffer_ = nullptr;
};

}  // namespace aleph::internal

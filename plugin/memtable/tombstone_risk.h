// Decides whether a filtered seek could make RocksDB write a range tombstone
// over the keys that it hides (see plugin/compat/range_conversion.h).
//
// It could, unless the family is known to have range conversion off. RocksDB
// tells a memtable factory little:
//
//   DB::Open()             shows each family's options, but not whose they are
//   CreateColumnFamily()   shows nothing, and nor do the other kinds of open
//   SetOptions()           says that options changed, but not which or whose
//
// So a factory cannot tell a family that was opened from one that was created
// later. Only the default family is sure to have come through DB::Open().

#pragma once

#include <rocksdb/options.h>

#include <cstdint>
#include <mutex>
#include <optional>

#include "plugin/compat/range_conversion.h"

namespace aleph::internal {

// One for each factory. Thread-safe.
class TombstoneRisk {
 public:
  // Some family of the factory's is being opened with these options.
  void NoteOpen(const rocks::ColumnFamilyOptions& family) {
    const std::lock_guard lock(mutex_);
    opened_ = true;
    if (UsesRangeConversion(family)) {
      lasting_ = "min_tombstones_for_range_conversion is set";
    }
  }

  void NoteSetOptions() {
    const std::lock_guard lock(mutex_);
    if (lasting_ == nullptr) {
      lasting_ =
          "SetOptions(), which TransactionDB::Open() also calls, may have set "
          "min_tombstones_for_range_conversion";
    }
  }

  // The options given to NoteOpen() are those of the first family that will ask
  // for a memtable, be it the default family or not.
  void KnowFirstFamily() {
    const std::lock_guard lock(mutex_);
    known_family_.reset();
  }

  // Why the next memtable of this family is at risk; null if it is not. The
  // text is a literal.
  const char* For(uint32_t family_id) {
    if (!kHasRangeConversion) return nullptr;
    const std::lock_guard lock(mutex_);
    if (!known_family_) known_family_ = family_id;
    if (lasting_ != nullptr) return lasting_;
    if (opened_ && family_id == *known_family_) return nullptr;
    return "min_tombstones_for_range_conversion may be set; aleph can tell "
           "only for the default column family, after DB::Open()";
  }

 private:
  static constexpr uint32_t kDefaultFamilyId = 0;

  std::mutex mutex_;
  bool opened_ = false;
  // A risk to every family, for the rest of the factory's life.
  const char* lasting_ = nullptr;
  std::optional<uint32_t> known_family_ = kDefaultFamilyId;
};

}  // namespace aleph::internal

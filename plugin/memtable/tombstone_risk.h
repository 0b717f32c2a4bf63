// Decides whether filtering seeks could lose data, by making RocksDB write a
// range tombstone over live keys that the filter hid from a scan (see
// plugin/compat/range_conversion.h).
//
// Filtering is safe only if the column family is known to have
// min_tombstones_for_range_conversion off. A memtable factory learns little
// about that from RocksDB:
//
//   DB::Open()             passes each family's options, but not its id
//   CreateColumnFamily()   passes no options, nor do the other kinds of open
//   SetOptions()           signals a change, but not of which option or family
//
// So a factory cannot tell a family that was opened from one that was created
// later. Only the default family is certain to have gone through DB::Open().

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
  // Records that a column family which uses the factory is being opened with
  // these options.
  void NoteOpen(const rocks::ColumnFamilyOptions& family) {
    const std::lock_guard lock(mutex_);
    opened_ = true;
    if (UsesRangeConversion(family)) {
      permanent_reason_ = "min_tombstones_for_range_conversion is set";
    }
  }

  void NoteSetOptions() {
    const std::lock_guard lock(mutex_);
    if (permanent_reason_ == nullptr) {
      permanent_reason_ =
          "SetOptions(), which TransactionDB::Open() also calls, may have set "
          "min_tombstones_for_range_conversion";
    }
  }

  // For a factory that serves one column family. Declares that the options
  // given to NoteOpen() belong to the first family that asks for a memtable,
  // whether or not that is the default family.
  void AssumeOptionsAreOfFirstFamily() {
    const std::lock_guard lock(mutex_);
    known_family_.reset();
  }

  // Returns why it is unsafe to filter seeks in this column family's next
  // memtable, as a string literal, or null if it is safe.
  const char* ReasonFor(uint32_t family_id) {
    if (!kHasRangeConversion) return nullptr;
    const std::lock_guard lock(mutex_);
    if (!known_family_) known_family_ = family_id;
    if (permanent_reason_ != nullptr) return permanent_reason_;
    if (opened_ && family_id == *known_family_) return nullptr;
    return "min_tombstones_for_range_conversion may be set; aleph can tell "
           "only for the default column family, after DB::Open()";
  }

 private:
  static constexpr uint32_t kDefaultFamilyId = 0;

  std::mutex mutex_;
  bool opened_ = false;
  // If not null, a reason that applies to every family for the rest of the
  // factory's life.
  const char* permanent_reason_ = nullptr;
  // The one family whose options NoteOpen() is certain to have seen. Empty
  // between AssumeOptionsAreOfFirstFamily() and the next ReasonFor().
  std::optional<uint32_t> known_family_ = kDefaultFamilyId;
};

}  // namespace aleph::internal

// From RocksDB 11.2 a scan can write. With min_tombstones_for_range_conversion
// set, an iterator that passes enough deleted keys in a row covers them with a
// range tombstone. That tombstone also deletes any live key which was hidden
// from the iterator.

#pragma once

#include <rocksdb/options.h>

#include "plugin/compat/version.h"

namespace aleph::internal {

inline constexpr bool kHasRangeConversion = ALEPH_ROCKSDB_AT_LEAST(11, 2);

inline bool UsesRangeConversion(
    [[maybe_unused]] const rocks::ColumnFamilyOptions& family) {
#if ALEPH_ROCKSDB_AT_LEAST(11, 2)
  return family.min_tombstones_for_range_conversion != 0;
#else
  return false;
#endif
}

}  // namespace aleph::internal

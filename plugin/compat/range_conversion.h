// Detects range conversion, a feature of RocksDB 11.2 and later by which a scan
// can write to the database. With min_tombstones_for_range_conversion set, an
// iterator that passes enough consecutive deleted keys covers them with a range
// tombstone. If a filter hid a live key in that range from the iterator, the
// tombstone deletes that key too.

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

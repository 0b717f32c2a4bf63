// Which comparators a filter is safe under.

#pragma once

#include <rocksdb/comparator.h>

#include <string_view>

#include "plugin/compat/version.h"

namespace aleph::internal {

// Whether keys that compare equal have the same bytes, timestamps aside.
inline bool EqualKeysAreIdentical(const rocks::Comparator& comparator) {
  if (!comparator.CanKeysWithDifferentByteContentsBeEqual()) return true;
  // RocksDB's timestamp comparators leave that answer at its default. A name
  // promises an order; GetRootComparator() promises nothing about a wrapper.
  const std::string_view name = comparator.Name();
  return name == "leveldb.BytewiseComparator.u64ts" ||
         name == "rocksdb.ReverseBytewiseComparator.u64ts";
}

}  // namespace aleph::internal

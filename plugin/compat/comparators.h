// Decides whether a filter can be used with a comparator. A filter hashes a
// key's bytes, so it would miss a key that is equal but has different bytes.

#pragma once

#include <rocksdb/comparator.h>

#include <string_view>

#include "plugin/compat/version.h"

namespace aleph::internal {

// Whether keys that compare equal always have the same bytes, apart from their
// timestamps.
inline bool EqualKeysAreIdentical(const rocks::Comparator& comparator) {
  if (!comparator.CanKeysWithDifferentByteContentsBeEqual()) return true;
  // RocksDB's timestamp comparators are safe, but do not override that
  // function's default of true. Recognize them by name, since a comparator's
  // name identifies its order. GetRootComparator() would not do: a wrapper may
  // order keys differently from its root.
  const std::string_view name = comparator.Name();
  return name == "leveldb.BytewiseComparator.u64ts" ||
         name == "rocksdb.ReverseBytewiseComparator.u64ts";
}

}  // namespace aleph::internal

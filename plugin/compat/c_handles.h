// Converts the opaque handles of rocksdb/c.h to the C++ objects that they wrap.
// The first member of each handle is the object, or a pointer to it.

#pragma once

#include <rocksdb/c.h>
#include <rocksdb/db.h>
#include <rocksdb/options.h>
#include <rocksdb/table.h>

#include <memory>

#include "plugin/compat/version.h"

namespace aleph::internal {

inline rocks::Options& Unwrap(rocksdb_options_t* handle) {
  return *reinterpret_cast<rocks::Options*>(handle);
}

inline rocks::BlockBasedTableOptions& Unwrap(
    rocksdb_block_based_table_options_t* handle) {
  return *reinterpret_cast<rocks::BlockBasedTableOptions*>(handle);
}

inline const rocks::ReadOptions& Unwrap(const rocksdb_readoptions_t* handle) {
  return *reinterpret_cast<const rocks::ReadOptions*>(handle);
}

// An iterator's handle has no other member. Throws std::bad_alloc.
inline rocksdb_iterator_t* Wrap(std::unique_ptr<rocks::Iterator> iterator) {
  auto** handle = new rocks::Iterator*;
  *handle = iterator.release();
  return reinterpret_cast<rocksdb_iterator_t*>(handle);
}

inline rocks::DB& Unwrap(rocksdb_t* handle) {
  return **reinterpret_cast<rocks::DB**>(handle);
}

inline rocks::ColumnFamilyHandle& Unwrap(
    rocksdb_column_family_handle_t* handle) {
  return **reinterpret_cast<rocks::ColumnFamilyHandle**>(handle);
}

}  // namespace aleph::internal

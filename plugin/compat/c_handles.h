// Converts the opaque handles of rocksdb/c.h to the C++ objects that they wrap.
// The first member of each handle is the object, or a pointer to it.

#pragma once

#include <rocksdb/c.h>
#include <rocksdb/db.h>
#include <rocksdb/options.h>
#include <rocksdb/table.h>

#include "plugin/compat/version.h"

namespace aleph::internal {

inline rocks::Options& Unwrap(rocksdb_options_t* handle) {
  return *reinterpret_cast<rocks::Options*>(handle);
}

inline rocks::BlockBasedTableOptions& Unwrap(
    rocksdb_block_based_table_options_t* handle) {
  return *reinterpret_cast<rocks::BlockBasedTableOptions*>(handle);
}

inline rocks::DB& Unwrap(rocksdb_t* handle) {
  return **reinterpret_cast<rocks::DB**>(handle);
}

inline rocks::ColumnFamilyHandle& Unwrap(
    rocksdb_column_family_handle_t* handle) {
  return **reinterpret_cast<rocks::ColumnFamilyHandle**>(handle);
}

}  // namespace aleph::internal

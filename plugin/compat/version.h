// Which RocksDB this is. Everything that differs between releases is in this
// folder.

#pragma once

#include <rocksdb/status.h>
#include <rocksdb/version.h>

#define ALEPH_ROCKSDB_AT_LEAST(major, minor) \
  (ROCKSDB_MAJOR * 1000 + ROCKSDB_MINOR >= (major)*1000 + (minor))

#define ALEPH_QUOTED(text) #text
#define ALEPH_TEXT_OF(macro) ALEPH_QUOTED(macro)

// A wrong guess at an uninstalled class would link, and then call the wrong
// virtual function. cmake/AlephRocksDB.cmake states the same range.
#if !defined(ALEPH_IN_TREE) && \
    (!ALEPH_ROCKSDB_AT_LEAST(7, 8) || ALEPH_ROCKSDB_AT_LEAST(11, 9))
#error "Outside RocksDB's source tree, aleph supports RocksDB 7.8 to 11.8."
#endif

namespace aleph::internal {

namespace rocks = ROCKSDB_NAMESPACE;

// The release that aleph is compiled for, such as "7.8.3".
inline constexpr char kBuiltRelease[] =
    ALEPH_TEXT_OF(ROCKSDB_MAJOR) "." ALEPH_TEXT_OF(
        ROCKSDB_MINOR) "." ALEPH_TEXT_OF(ROCKSDB_PATCH);

// OK if the RocksDB in this process is the one that aleph was compiled for.
rocks::Status CheckRocksDbVersion();

}  // namespace aleph::internal

// The RocksDB release that aleph is compiled for. All code that differs between
// RocksDB's releases is in this folder.

#pragma once

#include <rocksdb/status.h>
#include <rocksdb/version.h>

#define ALEPH_ROCKSDB_AT_LEAST(major, minor) \
  (ROCKSDB_MAJOR * 1000 + ROCKSDB_MINOR >= (major)*1000 + (minor))

#define ALEPH_QUOTED(text) #text
#define ALEPH_TEXT_OF(macro) ALEPH_QUOTED(macro)

// This folder declares some classes whose headers RocksDB does not install. For
// an unknown release those declarations could be wrong, and the plugin would
// link and then call the wrong virtual function. cmake/AlephRocksDB.cmake
// states the same range of releases.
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

// OK if the RocksDB in this process has the major and minor release that aleph
// was compiled for. Its patch number may differ.
rocks::Status CheckRocksDbVersion();

}  // namespace aleph::internal

// RocksDB itself does not use SstFileReader, so a program that links RocksDB
// statically may lack that class. The shared libraries' references to it are
// weak (see aleph_embed_plugin() in plugin/CMakeLists.txt), so they load
// anyway.

#pragma once

#include <rocksdb/sst_file_reader.h>

#include "plugin/compat/version.h"

namespace aleph::internal {

// The class's functions are in one object file, so one function shows whether
// all are there.
inline bool HasSstFileReader() {
  // Without volatile, the compiler assumes that no function's address is null.
  const volatile auto open = &rocks::SstFileReader::Open;
  return open != nullptr;
}

}  // namespace aleph::internal

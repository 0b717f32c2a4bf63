// How each function of librocksdb_aleph.so reaches the backend.

#pragma once

#include <dlfcn.h>

#include "plugin/decline.h"
#include "plugin/host/loader/attach.h"
#include "plugin/host/loader/host_rocksdb.h"

namespace aleph::internal {

inline constexpr char kRegisteringLoader[] = "librocksdb_aleph.so";

// For when Attach has failed. Declines, and returns true, if the process has a
// RocksDB: `rocksdb`, or one that it does not export.
inline bool DeclineIfRocksDbIsLoaded(const LoadedObject& rocksdb,
                                     const Text& why_not) {
  if (!rocksdb && !FindEmbeddedRocksDb()) return false;
  Decline(kRegisteringLoader, why_not.c_str());
  return true;
}

// Each call tries afresh, because the host may have loaded RocksDB meanwhile.
struct Attempt {
  explicit Attempt(const LoadedObject& rocksdb = DefaultRocksDb())
      : backend(Attach(rocksdb, &why_not)) {
    if (backend == nullptr && !DeclineIfRocksDbIsLoaded(rocksdb, why_not)) {
      // The call fails, but a process with no RocksDB is never ended.
      SayNotInUse(kRegisteringLoader, why_not.c_str());
    }
  }

  Text why_not;
  const Backend* const backend;
};

// A caller of the C++ functions was linked with RocksDB, but the linker drops
// that if the program calls none of it. Then, and only if there is no other,
// the one that aleph was built for is loaded.
inline Attempt AttemptFromCpp() {
  if (!DefaultRocksDb() && !FindEmbeddedRocksDb()) {
    dlopen(ALEPH_BUILT_ROCKSDB, RTLD_NOW | RTLD_LOCAL);
  }
  return Attempt();
}

}  // namespace aleph::internal

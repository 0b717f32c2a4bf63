// How each function of librocksdb_aleph.so gets the backend that does its work.

#pragma once

#include <dlfcn.h>

#include "plugin/decline.h"
#include "plugin/host/loader/attach.h"
#include "plugin/host/loader/host_rocksdb.h"

namespace aleph::internal {

inline constexpr char kRegisteringLoader[] = "librocksdb_aleph.so";

struct BackendOrError {
  // Null if aleph cannot run, and `why_not` then has the reason.
  const Backend* backend = nullptr;
  Text why_not;
};

// Call this when Attach() has failed. If the process has a RocksDB, either
// `rocksdb` or one that is not exported, this declines and returns true.
inline bool DeclineIfRocksDbIsLoaded(const LoadedObject& rocksdb,
                                     const Text& why_not) {
  if (!rocksdb && !FindEmbeddedRocksDb()) return false;
  Decline(kRegisteringLoader, why_not.c_str());
  return true;
}

// A failure is not remembered, because the host may load RocksDB later.
inline BackendOrError FindBackend(
    const LoadedObject& rocksdb = DefaultRocksDb()) {
  BackendOrError found;
  found.backend = Attach(rocksdb, &found.why_not);
  if (found.backend == nullptr &&
      !DeclineIfRocksDbIsLoaded(rocksdb, found.why_not)) {
    // ALEPH_REQUIRED does not end a process that has no RocksDB.
    SayNotInUse(kRegisteringLoader, found.why_not.c_str());
  }
  return found;
}

// For the C++ functions. A program built with release 1.0 may call those and
// nothing of RocksDB's, so that its linker dropped RocksDB. If the process has
// no RocksDB at all, this first loads the one that aleph was built against.
inline BackendOrError FindBackendForCpp() {
  if (!DefaultRocksDb() && !FindEmbeddedRocksDb()) {
    dlopen(ALEPH_BUILT_ROCKSDB, RTLD_NOW | RTLD_LOCAL);
  }
  return FindBackend();
}

}  // namespace aleph::internal

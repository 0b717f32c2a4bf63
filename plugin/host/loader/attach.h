// Loads the backend into a host whose RocksDB is the one that aleph was built
// for, and registers the plugin. Everything here is thread-safe.

#pragma once

#include "plugin/host/backend.h"
#include "plugin/host/loader/loaded_objects.h"
#include "plugin/host/loader/text.h"

namespace aleph::internal {

// Records the backend's absolute path. Call it on load, before the host can
// change its working directory.
void LocateBackend();

// Returns the backend, which then uses `rocksdb`. On failure it returns null
// and sets `why_not`. The backend is loaded only once, so this fails for a
// second RocksDB in the same process.
const Backend* Attach(const LoadedObject& rocksdb, Text* why_not);

// The RocksDB that the backend already uses, or else the one in the global
// scope, or else the result of FindRocksDb().
LoadedObject DefaultRocksDb();

// The RocksDB that the code at `caller` uses, or none.
LoadedObject RocksDbOf(const void* caller);

// The function of RocksDB's that has the same symbol as the loader's function
// `own`, and that the code at `caller` would have reached without the loader.
void* ReplacedFunction(const void* own, const void* caller);

}  // namespace aleph::internal

// Loads the backend into a host whose RocksDB fits, and registers the plugin.
// Everything here is thread-safe.

#pragma once

#include "plugin/host/backend.h"
#include "plugin/host/loader/loaded_objects.h"
#include "plugin/host/loader/text.h"

namespace aleph::internal {

// Notes where the backend is, before the host can change its working folder.
void LocateBackend();

// The backend, bound to `rocksdb`. Null, with `why_not` set, if that cannot be.
// It is bound only once, so a second RocksDB in the process is declined.
const Backend* Attach(const LoadedObject& rocksdb, Text* why_not);

// The RocksDB that the backend is bound to, or else the likeliest, or none.
LoadedObject DefaultRocksDb();

// The RocksDB that the code at `caller` uses, or none.
LoadedObject RocksDbOf(const void* caller);

// The function that the loader's function `own` stands in front of.
void* Intercepted(const void* own, const void* caller);

}  // namespace aleph::internal

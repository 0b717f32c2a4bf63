// Finds the host's RocksDB, and checks whether the backend can use it.

#pragma once

#include "plugin/host/loader/loaded_objects.h"
#include "plugin/host/loader/text.h"

namespace aleph::internal {

// The mangled symbol for `name` in RocksDB's namespace. `name` is already
// mangled, as in plugin/compat/host_abi.h.
Text RocksDbSymbol(const char* name);

// The symbol of ObjectLibrary::Default(). Any program or library that exports
// it counts as a RocksDB.
Text RegistrySymbol();

// The definition of `symbol` that the code at `caller` would use if no loader
// defined it. If that code can reach none, this is the definition in
// `preferred`, or else in any library. Null if there is none. `caller` may be
// null.
void* HostsDefinition(const char* symbol, const void* caller,
                      const LoadedObject& preferred);

// An exported RocksDB that the backend can use, or else any exported RocksDB,
// or else an empty object.
LoadedObject FindRocksDb();

// A program or library that contains RocksDB, even if it exports none of it.
LoadedObject FindEmbeddedRocksDb();

// Why aleph cannot run under `rocksdb`; empty if it can.
Text WhyIncompatible(const LoadedObject& rocksdb);

// The message for a RocksDB that is linked into `object`, where a loader cannot
// intercept its calls.
Text WhyUnreachable(const LoadedObject& object);

// For a loader's destructor. If the process has by now loaded a RocksDB that
// aleph cannot use, this declines and returns true. It opens no library,
// because during exit that would run the library's initialisers again.
bool DeclineOnExit(const char* loader);

}  // namespace aleph::internal

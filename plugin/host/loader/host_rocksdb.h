// Finds the host's RocksDB, and judges whether the backend may use it.

#pragma once

#include "plugin/host/loader/loaded_objects.h"
#include "plugin/host/loader/text.h"

namespace aleph::internal {

// The symbol of `name` in RocksDB's namespace, given as the C++ ABI spells it.
Text RocksDbSymbol(const char* name);

// The function that returns RocksDB's registry. Whichever object exports it
// counts as a RocksDB.
Text RegistrySymbol();

// What `symbol` would mean to the code at `caller` if no loader defined it. If
// that code cannot see it, any library's will do, `preferred`'s first. Null if
// there is none. `caller` may be null.
void* HostsDefinition(const char* symbol, const void* caller,
                      const LoadedObject& preferred);

// A RocksDB that fits, or else any that is exported, or else none.
LoadedObject FindRocksDb();

// An object that has a RocksDB inside, exported or not.
LoadedObject FindEmbeddedRocksDb();

// Why aleph cannot run under `rocksdb`; empty if it can.
Text Misfit(const LoadedObject& rocksdb);

// Why no loader can reach the RocksDB inside `object`.
Text OutOfReach(const LoadedObject& object);

// For a loader's destructor: declines if the process has come to have a RocksDB
// that aleph could not have served, and returns whether it did. It opens no
// library, since that would run the library's initialisers again.
bool DeclineOnExit(const char* loader);

}  // namespace aleph::internal

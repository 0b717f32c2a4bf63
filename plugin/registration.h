// Makes the plugin known to RocksDB's object registry.

#pragma once

#include <rocksdb/utilities/object_registry.h>

#include <string>

#include "plugin/compat/version.h"

// Adds aleph's factories to `library`, and returns how many entries that took.
// A RocksDB built with ROCKSDB_PLUGINS=aleph calls this by name.
extern "C" int aleph_register_objects(ROCKSDB_NAMESPACE::ObjectLibrary& library,
                                      const std::string& argument);

namespace aleph::internal {

// Registers the plugin, or returns the reason why aleph cannot run in this
// process. Unlike RegisterPlugin(), it prints nothing and never ends the
// process. Throws std::bad_alloc.
rocks::Status TryToRegister();

}  // namespace aleph::internal

// Opens a library so that it takes its missing symbols from others.

#pragma once

#include <cstddef>

#include "plugin/host/loader/text.h"

namespace aleph::internal {

inline constexpr size_t kProviders = 2;

// Like dlopen(path, RTLD_NOW), but the library can also use the symbols of the
// already loaded libraries `providers` and of their dependencies, in that
// order. On failure it returns null and sets `error`.
//
// A JVM, Python and Node load their RocksDB with RTLD_LOCAL. Reopening it with
// RTLD_GLOBAL would be simpler, but any other RocksDB that they load later
// would then use this one's globals.
void* OpenBeside(const char* path, const char* const (&providers)[kProviders],
                 Text* error);

// Why the last call of dlopen() or dlsym() failed.
Text LinkerError();

}  // namespace aleph::internal

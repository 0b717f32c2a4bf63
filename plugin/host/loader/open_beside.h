// Opens a library so that it takes its missing symbols from others.

#pragma once

#include <cstddef>

#include "plugin/host/loader/text.h"

namespace aleph::internal {

inline constexpr size_t kProviders = 2;

// As dlopen(path, RTLD_NOW), with the loaded libraries `providers` and their
// dependencies in reach, in that order. Null, with `error` set, on failure.
//
// A JVM, Python and Node load their RocksDB with RTLD_LOCAL. Promoting it to
// RTLD_GLOBAL would bind any RocksDB that they load later to this one's
// globals.
void* OpenBeside(const char* path, const char* const (&providers)[kProviders],
                 Text* error);

// Why the last call of dlopen() or dlsym() failed.
Text LinkerError();

}  // namespace aleph::internal

#include "plugin/host/loader/attach.h"

#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <climits>
#include <cstdlib>
#include <cstring>

#include "plugin/host/loader/host_rocksdb.h"
#include "plugin/host/loader/open_beside.h"

namespace aleph::internal {
namespace {

constexpr char kOperatorNew[] = "_Znwm";

char backend_path[PATH_MAX + sizeof(kBackendFile)];

// aleph takes no lock while it loads the backend. The dynamic linker holds its
// own lock while initialisers run, so a second lock could deadlock with it.
// Loading or registering twice does no harm.
std::atomic<const Backend*> attached{nullptr};

LoadedObject AttachedRocksDb() {
  const Backend* backend = attached.load();
  return backend != nullptr ? LoadedObject::At(backend->rocksdb)
                            : LoadedObject();
}

// The registry function of the RocksDB in the dynamic linker's global scope, or
// null. Every library binds to that RocksDB in preference to any other.
const void* GlobalRegistry() {
  void* program = dlopen(nullptr, RTLD_LAZY);
  const void* registry = dlsym(program, RegistrySymbol().c_str());
  dlclose(program);
  dlerror();
  return registry;
}

const Backend* OpenBackend(const LoadedObject& rocksdb, const void* registry,
                           Text* why_not) {
  const void* global = GlobalRegistry();
  if (global != nullptr && global != registry) {
    *why_not = Text::Of("another RocksDB in this program hides that of %s",
                        rocksdb.path());
    return nullptr;
  }
  // This reference keeps RocksDB loaded until the process ends. It also runs
  // RocksDB's initialisers, if they have not run yet.
  if (!rocksdb.IsProgram()) dlopen(rocksdb.path(), RTLD_LAZY | RTLD_NOLOAD);

  // RocksDB frees objects that aleph allocates, so both must use one allocator.
  // The host may have given RocksDB one, such as jemalloc, that the rest of the
  // process does not use.
  const void* allocate = rocksdb.Binding(kOperatorNew);
  const LoadedObject allocator = LoadedObject::At(allocate);

  LocateBackend();
  Text error;
  void* library =
      global != nullptr
          ? dlopen(backend_path, RTLD_NOW)
          : OpenBeside(backend_path,
                       {(allocator.IsProgram() ? rocksdb : allocator).path(),
                        rocksdb.path()},
                       &error);
  const void* table =
      library != nullptr ? dlsym(library, kBackendSymbol) : nullptr;
  if (table == nullptr) {
    *why_not = Text::Of("cannot load the rest of aleph: %s",
                        (error.empty() ? LinkerError() : error).c_str());
    return nullptr;
  }
  if (allocate != nullptr &&
      allocate != LoadedObject::At(table).Binding(kOperatorNew)) {
    *why_not = Text::Of("aleph cannot reach RocksDB's allocator, in %s",
                        allocator.path());
    return nullptr;
  }
  return static_cast<const Backend*>(table);
}

}  // namespace

void LocateBackend() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] {
    // The backend is in the folder of the loader's real file, so a symbolic
    // link to the loader is enough.
    if (realpath(LoadedObject::At(&attached).path(), backend_path) == nullptr) {
      backend_path[0] = '\0';
    }
    char* slash = std::strrchr(backend_path, '/');
    std::memcpy(slash != nullptr ? slash + 1 : backend_path, kBackendFile,
                sizeof(kBackendFile));
  });
}

const Backend* Attach(const LoadedObject& rocksdb, Text* why_not) {
  const void* registry = rocksdb.Exported(RegistrySymbol().c_str());
  const Backend* backend = attached.load();
  if (backend != nullptr && backend->rocksdb == registry) return backend;
  if (registry == nullptr) {
    *why_not = Text::Of(
        "this program has not loaded a RocksDB, or does not export it; aleph "
        "starts once a shared RocksDB %s is loaded, and must be built into a "
        "static one",
        kBuiltRelease);
    return nullptr;
  }
  *why_not = WhyIncompatible(rocksdb);
  if (!why_not->empty()) return nullptr;
  if (backend == nullptr) backend = OpenBackend(rocksdb, registry, why_not);
  if (backend == nullptr) return nullptr;
  if (backend->rocksdb != registry) {
    *why_not =
        Text::Of("aleph serves one RocksDB in a process, and %s is not it",
                 rocksdb.path());
    return nullptr;
  }

  *why_not = backend->start();
  if (!why_not->empty()) return nullptr;
  attached.store(backend);
  return backend;
}

LoadedObject DefaultRocksDb() {
  const LoadedObject bound = AttachedRocksDb();
  if (bound) return bound;
  const void* global = GlobalRegistry();
  return global != nullptr ? LoadedObject::At(global) : FindRocksDb();
}

LoadedObject RocksDbOf(const void* caller) {
  const void* global = GlobalRegistry();
  return LoadedObject::At(global != nullptr
                              ? global
                              : HostsDefinition(RegistrySymbol().c_str(),
                                                caller, AttachedRocksDb()));
}

void* ReplacedFunction(const void* own, const void* caller) {
  Dl_info symbol = {};
  dladdr(own, &symbol);
  return HostsDefinition(symbol.dli_sname, caller, AttachedRocksDb());
}

}  // namespace aleph::internal

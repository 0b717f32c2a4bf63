#include "plugin/host/loader/host_rocksdb.h"

#include <dlfcn.h>

#include <cstring>

#include "plugin/compat/host_abi.h"
#include "plugin/decline.h"

// Each loader exports this symbol, so that searches can skip the loaders.
extern "C" [[gnu::visibility("default")]] const char aleph_loader = 0;

namespace aleph::internal {
namespace {

bool IsLoader(const LoadedObject& object) {
  return object.Exported("aleph_loader") != nullptr;
}

const StringAbi* AbiOf(const LoadedObject& rocksdb) {
  for (const StringAbi& abi : kStringAbis) {
    if (rocksdb.Exported(RocksDbSymbol(abi.telltale_function).c_str()) !=
        nullptr) {
      return &abi;
    }
  }
  return nullptr;
}

}  // namespace

Text RocksDbSymbol(const char* name) {
  return Text::Of("_ZN%zu%s%s", std::strlen(kRocksDbNamespace),
                  kRocksDbNamespace, name);
}

Text RegistrySymbol() { return RocksDbSymbol(kRegistryFunction); }

void* HostsDefinition(const char* symbol, const void* caller,
                      const LoadedObject& preferred) {
  // The dynamic linker tries the global scope, then the caller's dependencies.
  if (void* address = dlsym(RTLD_NEXT, symbol)) return address;
  const LoadedObject calling = LoadedObject::At(caller);
  void* handle = calling.IsProgram()
                     ? nullptr
                     : dlopen(calling.path(), RTLD_LAZY | RTLD_NOLOAD);
  void* address = nullptr;
  if (handle != nullptr) {
    address = dlsym(handle, symbol);
    dlclose(handle);
  }
  dlerror();  // Clears any failure above, which the host must not see.
  if (address != nullptr && !IsLoader(LoadedObject::At(address))) {
    return address;
  }
  address = preferred.Exported(symbol);
  if (address != nullptr) return address;
  return LoadedObject::Find([symbol](const LoadedObject& object) {
           return object.Exported(symbol) != nullptr && !IsLoader(object);
         })
      .Exported(symbol);
}

LoadedObject FindRocksDb() {
  const Text registry = RegistrySymbol();
  const auto exports = [&registry](const LoadedObject& object) {
    return object.Exported(registry.c_str()) != nullptr;
  };
  const LoadedObject fitting = LoadedObject::Find([&](const auto& object) {
    return exports(object) && WhyIncompatible(object).empty();
  });
  return fitting ? fitting : LoadedObject::Find(exports);
}

LoadedObject FindEmbeddedRocksDb() {
  // Every child process of the host runs this, since it inherits LD_PRELOAD.
  // Calls() reads only the dynamic linker's tables, and rules out nearly every
  // object before its constants would be searched.
  return LoadedObject::Find([](const LoadedObject& object) {
    return object.Calls(kRocksDbLibcCall) &&
           object.HasConstant(kRocksDbConstant);
  });
}

Text WhyIncompatible(const LoadedObject& rocksdb) {
  const StringAbi* abi = AbiOf(rocksdb);
  void* release_function =
      abi != nullptr
          ? rocksdb.Exported(RocksDbSymbol(abi->release_function).c_str())
          : nullptr;
  if (release_function == nullptr) {
    return Text::Of(
        "aleph was built for RocksDB %s, but this program runs one that does "
        "not tell its release",
        kBuiltRelease);
  }
  const ForeignString answer =
      reinterpret_cast<ForeignString (*)(bool)>(release_function)(true);
  const char* release = answer.CharsUnder(*abi);
  if (std::strcmp(release, kBuiltRelease) != 0) {
    return Text::Of(
        "aleph was built for RocksDB %s, but this program runs %s; rebuild "
        "aleph with scripts/build-for-host %s",
        kBuiltRelease, release,
        rocksdb.IsProgram() ? "<this program>" : rocksdb.path());
  }
  if (abi != &kStringAbis[kBuiltAbi]) {
    return Text::Of(
        "aleph was built with %s, but this program's RocksDB %s has %s; "
        "rebuild aleph with scripts/build-for-host",
        kStringAbis[kBuiltAbi].name, release, abi->name);
  }
  return {};
}

Text WhyUnreachable(const LoadedObject& object) {
  return Text::Of(
      "%s has RocksDB linked into it, out of a preloaded library's reach; "
      "build aleph into that RocksDB with ROCKSDB_PLUGINS=aleph",
      object.IsProgram() ? "this program" : object.path());
}

bool DeclineOnExit(const char* loader) {
  Text reason;
  if (const LoadedObject rocksdb = FindRocksDb()) {
    reason = WhyIncompatible(rocksdb);
  } else if (const LoadedObject embedding = FindEmbeddedRocksDb()) {
    reason = WhyUnreachable(embedding);
  }
  if (reason.empty()) return false;
  Decline(loader, reason.c_str(), /*exiting=*/true);
  return true;
}

}  // namespace aleph::internal

// librocksdb_aleph.so registers the plugin as soon as both it and the host's
// RocksDB are loaded.

#include <dlfcn.h>
#include <unistd.h>

#include "plugin/host/loader/refusal.h"
#include "plugin/host/registering/attempt.h"

namespace aleph::internal {
namespace {

pid_t loading_process = 0;

// Having no RocksDB is no failure: it may be loaded later, or this may be a
// child that has only inherited LD_PRELOAD.
[[gnu::constructor]] void RegisterOnLoad() {
  loading_process = getpid();
  LocateBackend();
  const LoadedObject rocksdb = DefaultRocksDb();
  Text why_not;
  if (Attach(rocksdb, &why_not) == nullptr) {
    DeclineIfRocksDbIsLoaded(rocksdb, why_not);
  }
  if (rocksdb) return;
  // Only from the global scope can the functions below stand in front of those
  // of a RocksDB that is still to come.
  dlopen(LoadedObject::At(reinterpret_cast<void*>(RegisterOnLoad)).path(),
         RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
}

// For a RocksDB that came later, and never reached the functions below.
[[gnu::destructor]] void LookOnExit() {
  if (getpid() == loading_process) DeclineOnExit(kRegisteringLoader);
}

// A RocksDB that is loaded after this library gets the plugin when it is first
// asked to make a policy or a memtable factory from a name.
template <typename Result>
[[gnu::always_inline]] inline rocks::Status RegisterAndCreate(
    rocks::Status (*own)(const rocks::ConfigOptions&, const std::string&,
                         Result*),
    const rocks::ConfigOptions& config, const std::string& name,
    Result* result) {
  const void* caller = __builtin_return_address(0);
  const Attempt attempt(RocksDbOf(caller));
  const auto hosts = reinterpret_cast<decltype(own)>(
      Intercepted(reinterpret_cast<const void*>(own), caller));
  if (hosts == nullptr) return Refusal(attempt.why_not);
  return hosts(config, name, result);
}

}  // namespace
}  // namespace aleph::internal

namespace ROCKSDB_NAMESPACE {

[[gnu::visibility("default")]] Status FilterPolicy::CreateFromString(
    const ConfigOptions& config_options, const std::string& value,
    std::shared_ptr<const FilterPolicy>* result) {
  return aleph::internal::RegisterAndCreate<
      std::shared_ptr<const FilterPolicy>>(CreateFromString, config_options,
                                           value, result);
}

[[gnu::visibility("default")]] Status MemTableRepFactory::CreateFromString(
    const ConfigOptions& config_options, const std::string& id,
    std::shared_ptr<MemTableRepFactory>* factory) {
  return aleph::internal::RegisterAndCreate<
      std::shared_ptr<MemTableRepFactory>>(CreateFromString, config_options, id,
                                           factory);
}

[[gnu::visibility("default")]] Status MemTableRepFactory::CreateFromString(
    const ConfigOptions& config_options, const std::string& id,
    std::unique_ptr<MemTableRepFactory>* factory) {
  return aleph::internal::RegisterAndCreate<
      std::unique_ptr<MemTableRepFactory>>(CreateFromString, config_options, id,
                                           factory);
}

}  // namespace ROCKSDB_NAMESPACE

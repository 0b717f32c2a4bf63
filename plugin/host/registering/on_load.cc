// librocksdb_aleph.so registers the plugin as soon as both it and the host's
// RocksDB are loaded.

#include <dlfcn.h>
#include <rocksdb/table_properties.h>
#include <unistd.h>

#include "plugin/host/loader/make_error.h"
#include "plugin/host/registering/find_backend.h"

namespace aleph::internal {
namespace {

pid_t loading_process = 0;

// It is not a failure if the process has no RocksDB. The host may load one
// later, or this may be a child process that has only inherited LD_PRELOAD.
[[gnu::constructor]] void RegisterOnLoad() {
  loading_process = getpid();
  LocateBackend();
  const LoadedObject rocksdb = DefaultRocksDb();
  Text why_not;
  if (Attach(rocksdb, &why_not) == nullptr) {
    DeclineIfRocksDbIsLoaded(rocksdb, why_not);
  }
  if (rocksdb) return;
  // Moves this library to the global scope. Only from there can the functions
  // below replace those of a RocksDB that is loaded later.
  dlopen(LoadedObject::At(reinterpret_cast<void*>(RegisterOnLoad)).path(),
         RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
}

// Reports an unusable RocksDB that was loaded later and never called the
// functions below.
[[gnu::destructor]] void ReportOnExit() {
  if (getpid() == loading_process) DeclineOnExit(kRegisteringLoader);
}

// A RocksDB that is loaded after this library gets the plugin when it is first
// asked to make one of aleph's kinds of object from a name.
template <typename Result>
[[gnu::always_inline]] inline rocks::Status RegisterAndCreate(
    rocks::Status (*own)(const rocks::ConfigOptions&, const std::string&,
                         Result*),
    const rocks::ConfigOptions& config, const std::string& name,
    Result* result) {
  const void* caller = __builtin_return_address(0);
  const BackendOrError found = FindBackend(RocksDbOf(caller));
  const auto hosts = reinterpret_cast<decltype(own)>(
      ReplacedFunction(reinterpret_cast<const void*>(own), caller));
  if (hosts == nullptr) return MakeError(found.why_not);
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

[[gnu::visibility("default")]] Status EventListener::CreateFromString(
    const ConfigOptions& options, const std::string& id,
    std::shared_ptr<EventListener>* result) {
  return aleph::internal::RegisterAndCreate<std::shared_ptr<EventListener>>(
      CreateFromString, options, id, result);
}

[[gnu::visibility("default")]] Status
TablePropertiesCollectorFactory::CreateFromString(
    const ConfigOptions& options, const std::string& value,
    std::shared_ptr<TablePropertiesCollectorFactory>* result) {
  return aleph::internal::RegisterAndCreate<
      std::shared_ptr<TablePropertiesCollectorFactory>>(CreateFromString,
                                                        options, value, result);
}

}  // namespace ROCKSDB_NAMESPACE

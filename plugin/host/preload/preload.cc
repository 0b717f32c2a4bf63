// libaleph_preload.so: applies ALEPH_OPTIONS to every database of a host that
// knows nothing of aleph.
//
// It reaches all of the host's children too, and a JVM loads its RocksDB late.
// So a process with no RocksDB hears nothing from it, and any other hears once:
// when it is known that the options apply or cannot, and at the latest on exit.

#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "plugin/host/loader/host_rocksdb.h"
#include "plugin/host/preload/intercept.h"

// The entry points themselves, which call into intercept.h.
#include "plugin/compat/entry_points.h"

namespace aleph::internal {
namespace {

std::atomic<bool> reached{false};
pid_t loading_process = 0;

const char* GivenOptions() {
  const char* text = std::getenv("ALEPH_OPTIONS");
  return text != nullptr && *text != '\0' ? text : nullptr;
}

void Decline(const Text& reason) { DeclineOnce("libaleph_preload.so", reason); }

void DeclineEmbedded(const LoadedObject& object) {
  Decline(
      Text::Of("%s has RocksDB linked into it, out of a preloaded library's "
               "reach; build aleph into that RocksDB with "
               "ROCKSDB_PLUGINS=aleph",
               object.IsProgram() ? "this program" : object.path()));
}

[[gnu::constructor]] void LookOnLoad() {
  loading_process = getpid();
  LocateBackend();
  if (GivenOptions() == nullptr) return;
  const LoadedObject rocksdb = DefaultRocksDb();
  if (rocksdb && !rocksdb.IsProgram()) {
    // Now, so that the host knows aleph's names when it reads an OPTIONS file.
    Text why_not;
    if (Attach(rocksdb, &why_not) == nullptr) Decline(why_not);
  } else if (const LoadedObject embedding = FindEmbeddedRocksDb()) {
    DeclineEmbedded(embedding);
  }
}

// No library may be opened here: that would run its initialisers again.
[[gnu::destructor]] void LookOnExit() {
  if (reached || GivenOptions() == nullptr || getpid() != loading_process) {
    return;
  }
  if (const LoadedObject rocksdb = FindRocksDb()) {
    const Text misfit = Misfit(rocksdb);
    Decline(!misfit.empty()
                ? misfit
                : Text::Of("no database was opened, or %s opens them out of a "
                           "preloaded library's reach",
                           rocksdb.path()));
  } else if (const LoadedObject embedding = FindEmbeddedRocksDb()) {
    DeclineEmbedded(embedding);
  }
}

}  // namespace

Interception::Interception(const void* own, const void* caller)
    : target_(Intercepted(own, caller)) {
  const char* options = GivenOptions();
  if (options == nullptr) return;
  Text why_not;
  const Backend* backend = Attach(RocksDbOf(caller), &why_not);
  if (backend == nullptr) {
    Decline(why_not);
    return;
  }
  overlay_ = backend->new_overlay(options);
}

bool Interception::Conclude() const {
  if (overlay_ == nullptr) return true;
  reached = true;
  return overlay_->Conclude();
}

Interception::~Interception() {
  if (overlay_ != nullptr) overlay_->Release();
}

}  // namespace aleph::internal

// libaleph_preload.so: applies ALEPH_OPTIONS to every database of a host that
// knows nothing of aleph.
//
// The host's child processes inherit LD_PRELOAD, and a JVM loads its RocksDB
// late. So this library prints nothing in a process that has no RocksDB. In any
// other it prints whether the options were applied, as soon as that is known,
// and at the latest on exit.

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "plugin/decline.h"
#include "plugin/host/loader/host_rocksdb.h"
#include "plugin/host/preload/intercept.h"

// The entry points themselves, which call into intercept.h.
#include "plugin/compat/entry_points.h"

namespace aleph::internal {
namespace {

constexpr char kLoader[] = "libaleph_preload.so";

std::atomic<bool> reached{false};
pid_t loading_process = 0;

PreloadVariables Variables() {
  const auto text_of = [](const char* variable) {
    const char* text = std::getenv(variable);
    return text != nullptr ? text : "";
  };
  return {text_of(kOptionsVariable), text_of(kFamilyOptionsVariable)};
}

bool HasWork() {
  const PreloadVariables variables = Variables();
  return *variables.options != '\0' || *variables.family_options != '\0';
}

[[gnu::constructor]] void AttachOnLoad() {
  loading_process = getpid();
  LocateBackend();
  if (!HasWork()) return;
  const LoadedObject rocksdb = DefaultRocksDb();
  if (rocksdb && !rocksdb.IsProgram()) {
    // Attach before the first open, so that RocksDB knows aleph's names when
    // the host reads an OPTIONS file.
    Text why_not;
    if (Attach(rocksdb, &why_not) == nullptr) Decline(kLoader, why_not.c_str());
  } else if (const LoadedObject embedding = FindEmbeddedRocksDb()) {
    Decline(kLoader, WhyUnreachable(embedding).c_str());
  }
}

[[gnu::destructor]] void ReportOnExit() {
  if (reached || !HasWork() || getpid() != loading_process ||
      DeclineOnExit(kLoader) || said_not_in_use) {
    return;
  }
  // This is not always a failure: the host's child processes may have opened
  // the databases.
  if (const LoadedObject rocksdb = FindRocksDb()) {
    (void)std::fprintf(stderr,
                       "%s: saw no database opened in this process; if there "
                       "was one, %s opens them out of a preloaded library's "
                       "reach\n",
                       kLoader, rocksdb.path());
  }
}

}  // namespace

Interception::Interception(const void* own, const void* caller)
    : target_(ReplacedFunction(own, caller)) {
  if (!HasWork()) return;
  Text why_not;
  const Backend* backend = Attach(RocksDbOf(caller), &why_not);
  if (backend != nullptr) overlay_ = backend->new_overlay(Variables());
  if (overlay_ == nullptr) {
    Decline(kLoader, backend != nullptr ? "out of memory" : why_not.c_str());
  }
}

void Interception::Report() const {
  if (overlay_ == nullptr) return;
  reached = true;
  overlay_->Report();
}

Interception::~Interception() {
  if (overlay_ != nullptr) overlay_->Release();
}

}  // namespace aleph::internal

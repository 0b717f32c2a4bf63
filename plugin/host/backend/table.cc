// The table of functions through which a loader calls the plugin.

#include <rocksdb/utilities/object_registry.h>

#include <exception>

#include "plugin/host/backend.h"
#include "plugin/host/backend/string_overlay.h"
#include "plugin/registration.h"
#include "plugin/scan/scan_property.h"

namespace aleph::internal {
namespace {

Text Start() noexcept try {
  const rocks::Status status = TryToRegister();
  return status.ok() ? Text() : Text::Of("%s", status.getState());
} catch (const std::exception& error) {
  return Text::Of("%s", error.what());
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const Backend aleph_backend = {
    reinterpret_cast<const void*>(&rocks::ObjectLibrary::Default),
    Start,
    NewStringOverlay,
    NewFilterPolicy,
    NewFilterPolicy,
    release10::NewFilterPolicy,
    release11::NewFilterPolicy,
    TryNewListener,
    TryNewMemTableFactory,
    GetMemTableStats,
    TryNewScanFilterFactory,
    MaySkip,
    Inspect,
    aleph_block_based_options_set_filter_policy,
    aleph_options_set_memtable_factory,
    aleph_options_add_listener,
    aleph_options_add_scan_filter,
    aleph_create_scan,
    aleph_inspect,
};

}  // namespace aleph::internal

// The table through which a loader reaches the plugin.

#include <rocksdb/utilities/object_registry.h>

#include <exception>

#include "plugin/host/backend.h"
#include "plugin/host/backend/string_overlay.h"

namespace aleph::internal {
namespace {

// Asks about the release first, or RegisterPlugin() would decline in the
// loader's place.
Text Start() noexcept try {
  rocks::Status status = CheckRocksDbVersion();
  if (status.ok()) status = RegisterPlugin();
  return status.ok() ? Text() : Text::Of("%s", status.getState());
} catch (const std::exception& error) {
  return Text::Of("%s", error.what());
}

Backend::Policy NewPolicyOfRelease10(
    const release10::FilterPolicyOptions& given) {
  FilterPolicyOptions options;
  options.bits_per_key = given.bits_per_key;
  options.rate = given.rate;
  options.layout = given.layout;
  options.compact_from_level = given.compact_from_level;
  return NewFilterPolicy(options);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const Backend aleph_backend = {
    reinterpret_cast<const void*>(&rocks::ObjectLibrary::Default),
    Start,
    NewStringOverlay,
    NewFilterPolicy,
    NewFilterPolicy,
    NewPolicyOfRelease10,
    TryNewMemTableFactory,
    GetMemTableStats,
    Inspect,
    aleph_block_based_options_set_filter_policy,
    aleph_options_set_memtable_factory,
    aleph_inspect,
};

}  // namespace aleph::internal

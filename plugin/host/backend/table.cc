// The table through which a loader reaches the plugin.

#include <rocksdb/utilities/object_registry.h>

#include "plugin/host/backend.h"
#include "plugin/host/backend/string_overlay.h"

namespace aleph::internal {
namespace {

Backend::Policy NewPolicyOfRelease1(
    const release1::FilterPolicyOptions& given) {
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
    NewStringOverlay,
    NewFilterPolicy,
    NewFilterPolicy,
    NewPolicyOfRelease1,
    NewMemTableFactory,
    GetMemTableStats,
    Inspect,
    aleph_register,
    aleph_block_based_options_set_filter_policy,
    aleph_options_set_memtable_factory,
    aleph_inspect,
};

}  // namespace aleph::internal

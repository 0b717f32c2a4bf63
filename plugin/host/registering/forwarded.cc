// The public functions of librocksdb_aleph.so, which call the backend's. Where
// aleph cannot run they return an error, or else one of RocksDB's own objects.

#include <cstdlib>
#include <cstring>

#include "plugin/fallback_bloom.h"
#include "plugin/host/loader/make_error.h"
#include "plugin/host/registering/fallbacks.h"
#include "plugin/host/registering/find_backend.h"

namespace aleph::internal {

// If there is no backend, this also sets *errptr as <aleph/c.h> describes.
static bool HasBackend(const BackendOrError& found, char** errptr) {
  if (found.backend == nullptr && errptr != nullptr) {
    std::free(*errptr);
    *errptr =
        strdup(Text::Of("Invalid argument: %s", found.why_not.c_str()).c_str());
  }
  return found.backend != nullptr;
}

}  // namespace aleph::internal

namespace aleph {

using internal::Backend;
using internal::BackendOrError;
using internal::FindBackendForCpp;
namespace rocks = ROCKSDB_NAMESPACE;

rocks::Status RegisterPlugin() {
  const BackendOrError found = FindBackendForCpp();
  if (found.backend == nullptr) return internal::MakeError(found.why_not);
  return rocks::Status::OK();
}

Backend::Policy NewFilterPolicy(double bits_per_key) {
  const Backend* backend = FindBackendForCpp().backend;
  if (backend != nullptr) return backend->new_policy_of_bits(bits_per_key);
  return internal::HostsBloom(internal::FallbackBloomBits(bits_per_key),
                              __builtin_return_address(0));
}

Backend::Policy NewFilterPolicy(const FilterPolicyOptions& options) {
  const Backend* backend = FindBackendForCpp().backend;
  if (backend != nullptr) return backend->new_policy(options);
  return internal::HostsBloom(internal::FallbackBloomBits(options),
                              __builtin_return_address(0));
}

std::shared_ptr<rocks::EventListener> internal::TryNewListener() {
  const Backend* backend = FindBackendForCpp().backend;
  if (backend == nullptr) return nullptr;
  return backend->new_listener();
}

std::shared_ptr<rocks::MemTableRepFactory> internal::TryNewMemTableFactory(
    const MemTableOptions& options) {
  const Backend* backend = FindBackendForCpp().backend;
  if (backend == nullptr) return nullptr;
  return backend->new_memtable_factory(options);
}

std::shared_ptr<rocks::TablePropertiesCollectorFactory>
internal::TryNewScanFilterFactory(double last_level_bits_per_key) {
  const Backend* backend = FindBackendForCpp().backend;
  if (backend == nullptr) return nullptr;
  return backend->new_scan_filter_factory(last_level_bits_per_key);
}

internal::MaySkipFunction internal::TryGetMaySkip() {
  const Backend* backend = FindBackendForCpp().backend;
  return backend != nullptr ? backend->may_skip : nullptr;
}

std::optional<MemTableStats> GetMemTableStats(
    const rocks::MemTableRepFactory& factory) {
  const Backend* backend = FindBackendForCpp().backend;
  if (backend == nullptr) return std::nullopt;
  return backend->get_memtable_stats(factory);
}

rocks::Status Inspect(rocks::DB& db, Inspection* inspection,
                      const std::vector<rocks::ColumnFamilyHandle*>& handles) {
  const BackendOrError found = FindBackendForCpp();
  if (found.backend == nullptr) return internal::MakeError(found.why_not);
  return found.backend->inspect(db, inspection, handles);
}

}  // namespace aleph

void aleph_register(char** errptr) {
  HasBackend(aleph::internal::FindBackend(), errptr);
}

void aleph_block_based_options_set_filter_policy(
    rocksdb_block_based_table_options_t* options, const char* policy,
    char** errptr) {
  const auto found = aleph::internal::FindBackend();
  if (!HasBackend(found, errptr)) return;
  found.backend->c_set_policy(options, policy, errptr);
}

void aleph_options_set_memtable_factory(rocksdb_options_t* options,
                                        const char* factory, char** errptr) {
  const auto found = aleph::internal::FindBackend();
  if (!HasBackend(found, errptr)) return;
  found.backend->c_set_memtable_factory(options, factory, errptr);
}

void aleph_options_add_listener(rocksdb_options_t* options, char** errptr) {
  const auto found = aleph::internal::FindBackend();
  if (!HasBackend(found, errptr)) return;
  found.backend->c_add_listener(options, errptr);
}

void aleph_options_add_scan_filter(rocksdb_options_t* options,
                                   const char* factory, char** errptr) {
  const auto found = aleph::internal::FindBackend();
  if (!HasBackend(found, errptr)) return;
  found.backend->c_add_scan_filter(options, factory, errptr);
}

rocksdb_iterator_t* aleph_create_scan(rocksdb_t* db,
                                      const rocksdb_readoptions_t* options,
                                      rocksdb_column_family_handle_t* family,
                                      const char* begin, size_t begin_size,
                                      const char* end, size_t end_size,
                                      aleph_scan_stats_t* stats,
                                      char** errptr) {
  const auto found = aleph::internal::FindBackend();
  if (!HasBackend(found, errptr)) return nullptr;
  return found.backend->c_create_scan(db, options, family, begin, begin_size,
                                      end, end_size, stats, errptr);
}

aleph_inspection_t* aleph_inspect(
    rocksdb_t* db, rocksdb_column_family_handle_t* const* handles,
    size_t handle_count, char** errptr) {
  const auto found = aleph::internal::FindBackend();
  if (!HasBackend(found, errptr)) return nullptr;
  return found.backend->c_inspect(db, handles, handle_count, errptr);
}

// The public functions of librocksdb_aleph.so, which call the backend's. Where
// aleph cannot run they return an error, or else one of RocksDB's own objects.

#include <cstdlib>
#include <cstring>

#include "plugin/fallback_bloom.h"
#include "plugin/host/loader/refusal.h"
#include "plugin/host/registering/attempt.h"
#include "plugin/host/registering/fallbacks.h"

namespace aleph::internal {

// Reports a failure as <aleph/c.h> describes.
static bool SucceedsOrSets(const Attempt& attempt, char** errptr) {
  if (attempt.backend == nullptr && errptr != nullptr) {
    std::free(*errptr);
    *errptr = strdup(
        Text::Of("Invalid argument: %s", attempt.why_not.c_str()).c_str());
  }
  return attempt.backend != nullptr;
}

}  // namespace aleph::internal

namespace aleph {

using internal::Attempt;
using internal::AttemptFromCpp;
using internal::Backend;
namespace rocks = ROCKSDB_NAMESPACE;

rocks::Status RegisterPlugin() {
  const Attempt attempt = AttemptFromCpp();
  if (attempt.backend == nullptr) return internal::Refusal(attempt.why_not);
  return rocks::Status::OK();
}

Backend::Policy NewFilterPolicy(double bits_per_key) {
  const Backend* backend = AttemptFromCpp().backend;
  if (backend != nullptr) return backend->new_policy_of_bits(bits_per_key);
  return internal::HostsBloom(internal::FallbackBloomBits(bits_per_key),
                              __builtin_return_address(0));
}

Backend::Policy NewFilterPolicy(const FilterPolicyOptions& options) {
  const Backend* backend = AttemptFromCpp().backend;
  if (backend != nullptr) return backend->new_policy(options);
  return internal::HostsBloom(internal::FallbackBloomBits(options),
                              __builtin_return_address(0));
}

std::shared_ptr<rocks::MemTableRepFactory> internal::TryNewMemTableFactory(
    const MemTableOptions& options) {
  const Backend* backend = AttemptFromCpp().backend;
  if (backend == nullptr) return nullptr;
  return backend->new_memtable_factory(options);
}

std::optional<MemTableStats> GetMemTableStats(
    const rocks::MemTableRepFactory& factory) {
  const Backend* backend = AttemptFromCpp().backend;
  if (backend == nullptr) return std::nullopt;
  return backend->get_memtable_stats(factory);
}

rocks::Status Inspect(rocks::DB& db, Inspection* inspection,
                      const std::vector<rocks::ColumnFamilyHandle*>& handles) {
  const Attempt attempt = AttemptFromCpp();
  if (attempt.backend == nullptr) return internal::Refusal(attempt.why_not);
  return attempt.backend->inspect(db, inspection, handles);
}

}  // namespace aleph

void aleph_register(char** errptr) { SucceedsOrSets(aleph::Attempt(), errptr); }

void aleph_block_based_options_set_filter_policy(
    rocksdb_block_based_table_options_t* options, const char* policy,
    char** errptr) {
  const aleph::Attempt attempt;
  if (!SucceedsOrSets(attempt, errptr)) return;
  attempt.backend->c_set_policy(options, policy, errptr);
}

void aleph_options_set_memtable_factory(rocksdb_options_t* options,
                                        const char* factory, char** errptr) {
  const aleph::Attempt attempt;
  if (!SucceedsOrSets(attempt, errptr)) return;
  attempt.backend->c_set_memtable_factory(options, factory, errptr);
}

aleph_inspection_t* aleph_inspect(
    rocksdb_t* db, rocksdb_column_family_handle_t* const* handles,
    size_t handle_count, char** errptr) {
  const aleph::Attempt attempt;
  if (!SucceedsOrSets(attempt, errptr)) return nullptr;
  return attempt.backend->c_inspect(db, handles, handle_count, errptr);
}

// The public functions of librocksdb_aleph.so, which call the backend's. Where
// aleph cannot run they return an error, or else leave RocksDB to its own.

#include <cstdlib>
#include <cstring>

#include "plugin/compat/host_abi.h"
#include "plugin/host/loader/host_rocksdb.h"
#include "plugin/host/loader/refusal.h"
#include "plugin/host/registering/attempt.h"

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

// RocksDB cannot run without a memtable factory, so where aleph's is declined,
// the caller gets the host's own skip list. It is never freed.
static rocks::MemTableRepFactory* NewHostsSkipList(const void* caller) {
  const auto construct = reinterpret_cast<void (*)(void*, size_t)>(
      HostsDefinition(RocksDbSymbol(kSkipListConstructor).c_str(), caller, {}));
  void* factory =
      construct != nullptr ? std::malloc(kSkipListFactoryBytes) : nullptr;
  if (factory != nullptr) construct(factory, /*lookahead=*/0);
  return static_cast<rocks::MemTableRepFactory*>(factory);
}

// This mention makes the linker export that constructor from a program that
// links RocksDB statically.
[[gnu::weak, gnu::visibility("default")]] void SkipListConstructor() asm(
    "_ZN7rocksdb15SkipListFactoryC1Em");
[[gnu::used]] void (*const kMention)() = SkipListConstructor;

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
  if (backend == nullptr) return nullptr;
  return backend->new_policy_of_bits(bits_per_key);
}

Backend::Policy NewFilterPolicy(const FilterPolicyOptions& options) {
  const Backend* backend = AttemptFromCpp().backend;
  if (backend == nullptr) return nullptr;
  return backend->new_policy(options);
}

std::shared_ptr<rocks::MemTableRepFactory> NewMemTableFactory(
    const MemTableOptions& options) {
  const Backend* backend = AttemptFromCpp().backend;
  if (backend != nullptr) return backend->new_memtable_factory(options);
  if (options.wrapped != nullptr) return options.wrapped;
  // A pointer with no owner.
  return {options.wrapped,
          internal::NewHostsSkipList(__builtin_return_address(0))};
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

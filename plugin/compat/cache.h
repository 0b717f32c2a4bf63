// Charges memory to a block cache by inserting a placeholder entry. The cache's
// interface for that differs between RocksDB releases.

#pragma once

#include <rocksdb/cache.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "plugin/compat/version.h"

#if ALEPH_ROCKSDB_AT_LEAST(8, 0)
#include <rocksdb/advanced_cache.h>
#elif !ALEPH_ROCKSDB_AT_LEAST(7, 10)
namespace ROCKSDB_NAMESPACE {
// Before 7.10, the cache's statistics look up an entry's role by its deleter.
void RegisterCacheDeleterRole(Cache::DeleterFn deleter, CacheEntryRole role);
}  // namespace ROCKSDB_NAMESPACE
#endif

namespace aleph::internal {

// Inserts an entry with no value that occupies `charge` bytes, in the role
// kFilterConstruction. Returns null if the insert fails.
inline rocks::Cache::Handle* InsertPlaceholder(rocks::Cache& cache,
                                               size_t charge) {
  // RocksDB reserves cache keys whose first 64 bits are zero for ids from
  // NewId(), so this key cannot collide with a block's.
  const std::array<uint64_t, 2> words = {0, cache.NewId() + 1};
  const rocks::Slice key(reinterpret_cast<const char*>(words.data()),
                         sizeof(words));
  constexpr auto kRole = rocks::CacheEntryRole::kFilterConstruction;
  rocks::Cache::Handle* handle = nullptr;
#if ALEPH_ROCKSDB_AT_LEAST(7, 10)
  static const rocks::Cache::CacheItemHelper kHelper(kRole);
  const auto status = cache.Insert(key, nullptr, &kHelper, charge, &handle);
#else
  static const rocks::Cache::DeleterFn kDeleter = [] {
    const rocks::Cache::DeleterFn deleter = [](const rocks::Slice&, void*) {};
    rocks::RegisterCacheDeleterRole(deleter, kRole);
    return deleter;
  }();
  const auto status = cache.Insert(key, nullptr, charge, kDeleter, &handle);
#endif
  return status.ok() ? handle : nullptr;
}

}  // namespace aleph::internal

// Charges a builder's memory to the block cache, when cache_usage_options asks
// for that under CacheEntryRole::kFilterConstruction.

#pragma once

#include <rocksdb/table.h>

#include <cstddef>
#include <memory>
#include <vector>

#include "core/memory_source.h"
#include "plugin/compat/cache.h"

namespace aleph::internal {

// Passes allocations on to `source`, which must outlive it. A charge that the
// cache refuses does not fail the allocation. Not thread-safe.
class CacheCharge final : public MemorySource {
 public:
  CacheCharge(const rocks::BlockBasedTableOptions& table, MemorySource& source);
  CacheCharge(const CacheCharge&) = delete;
  CacheCharge& operator=(const CacheCharge&) = delete;
  ~CacheCharge() override;

  void* Allocate(size_t bytes) noexcept override;
  void Free(void* memory, size_t bytes) noexcept override;

  // Charges for memory allocated elsewhere, until this object is destroyed.
  void Add(size_t bytes) noexcept;

 private:
  // The unit of RocksDB's own charges.
  static constexpr size_t kPlaceholderBytes = size_t{256} << 10;

  void ReleaseOne() noexcept;

  MemorySource& source_;
  std::shared_ptr<rocks::Cache> cache_;
  std::vector<rocks::Cache::Handle*> placeholders_;
  size_t bytes_ = 0;
};

}  // namespace aleph::internal

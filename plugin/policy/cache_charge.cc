#include "plugin/policy/cache_charge.h"

#include <exception>

namespace aleph::internal {

CacheCharge::CacheCharge(const rocks::BlockBasedTableOptions& table,
                         MemorySource& source)
    : source_(source) {
  const rocks::CacheUsageOptions& usage = table.cache_usage_options;
  const auto found =
      usage.options_overrides.find(rocks::CacheEntryRole::kFilterConstruction);
  const rocks::CacheEntryRoleOptions& role =
      found != usage.options_overrides.end() ? found->second : usage.options;
  if (role.charged == rocks::CacheEntryRoleOptions::Decision::kEnabled) {
    cache_ = table.block_cache;
  }
}

CacheCharge::~CacheCharge() {
  while (!placeholders_.empty()) ReleaseOne();
}

void* CacheCharge::Allocate(size_t bytes) noexcept {
  void* memory = source_.Allocate(bytes);
  if (memory != nullptr) Add(bytes);
  return memory;
}

void CacheCharge::Free(void* memory, size_t bytes) noexcept {
  source_.Free(memory, bytes);
  bytes_ -= bytes;
  // One to spare, so that use hovering at a boundary does not churn the cache.
  while (placeholders_.size() > bytes_ / kPlaceholderBytes + 2) ReleaseOne();
}

void CacheCharge::Add(size_t bytes) noexcept {
  bytes_ += bytes;
  if (cache_ == nullptr) return;
  try {
    while (placeholders_.size() * kPlaceholderBytes < bytes_) {
      // Makes room first, so that a handle is never dropped.
      if (placeholders_.size() == placeholders_.capacity()) {
        placeholders_.reserve(2 * placeholders_.size() + 8);
      }
      auto* handle = InsertPlaceholder(*cache_, kPlaceholderBytes);
      if (handle == nullptr) return;
      placeholders_.push_back(handle);
    }
  } catch (const std::exception&) {
    // The same as a refusal: the next call tries again.
  }
}

void CacheCharge::ReleaseOne() noexcept {
  cache_->Release(placeholders_.back(), /*erase_if_last_ref=*/true);
  placeholders_.pop_back();
}

}  // namespace aleph::internal

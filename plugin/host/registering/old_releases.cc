// The loader's definitions of the functions of releases 1.0 and 1.1.

#include "plugin/old_releases.h"

#include "plugin/fallback_bloom.h"
#include "plugin/host/registering/fallbacks.h"
#include "plugin/host/registering/find_backend.h"

namespace aleph::internal {

// If aleph declines, the current header makes a skip list in the caller's own
// code. The headers of 1.0 and 1.1 did not, so this library has to.
static std::shared_ptr<rocks::MemTableRepFactory> MemTableFactoryFor(
    const MemTableOptions& options, const void* caller) {
  if (auto factory = TryNewMemTableFactory(options)) return factory;
  return options.wrapped != nullptr ? options.wrapped : HostsSkipList(caller);
}

// The current options hold a std::string, so only the backend can convert
// these.
Backend::Policy release10::NewFilterPolicy(const FilterPolicyOptions& options) {
  const Backend* backend = FindBackendForCpp().backend;
  if (backend != nullptr) return backend->new_policy_of_release10(options);
  return HostsBloom(FallbackBloomBits(options.bits_per_key, options.rate),
                    __builtin_return_address(0));
}

std::shared_ptr<rocks::MemTableRepFactory> release10::NewMemTableFactory(
    const MemTableOptions& options) {
  return MemTableFactoryFor(options.ToCurrent(), __builtin_return_address(0));
}

std::optional<release10::MemTableStats> release10::GetMemTableStats(
    const rocks::MemTableRepFactory& factory) {
  return MemTableStats::From(aleph::GetMemTableStats(factory));
}

Backend::Policy release11::NewFilterPolicy(const FilterPolicyOptions& options) {
  const Backend* backend = FindBackendForCpp().backend;
  if (backend != nullptr) return backend->new_policy_of_release11(options);
  return HostsBloom(FallbackBloomBits(options, /*max_rate=*/std::nullopt),
                    __builtin_return_address(0));
}

std::shared_ptr<rocks::MemTableRepFactory> release11::NewMemTableFactory(
    const MemTableOptions& options) {
  return MemTableFactoryFor(options.ToCurrent(), __builtin_return_address(0));
}

}  // namespace aleph::internal

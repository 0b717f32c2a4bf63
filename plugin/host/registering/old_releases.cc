#include "plugin/old_releases.h"

#include "plugin/fallback_bloom.h"
#include "plugin/host/registering/attempt.h"
#include "plugin/host/registering/fallbacks.h"

namespace aleph::internal {

// Today's header makes the skip list itself. The old ones left it to this
// library.
static std::shared_ptr<rocks::MemTableRepFactory> MemTableFactoryFor(
    const MemTableOptions& options, const void* caller) {
  if (auto factory = TryNewMemTableFactory(options)) return factory;
  return options.wrapped != nullptr ? options.wrapped : HostsSkipList(caller);
}

std::shared_ptr<rocks::MemTableRepFactory> release11::NewMemTableFactory(
    const MemTableOptions& options) {
  return MemTableFactoryFor(options.Today(), __builtin_return_address(0));
}

}  // namespace aleph::internal

namespace aleph::internal::release10 {

// Today's struct holds a std::string, so only the backend can make one.
Backend::Policy NewFilterPolicy(const FilterPolicyOptions& options) {
  const Backend* backend = AttemptFromCpp().backend;
  if (backend != nullptr) return backend->new_policy_of_release10(options);
  return HostsBloom(FallbackBloomBits(options.bits_per_key, options.rate),
                    __builtin_return_address(0));
}

std::shared_ptr<rocks::MemTableRepFactory> NewMemTableFactory(
    const MemTableOptions& options) {
  return MemTableFactoryFor({options.rate, options.wrapped},
                            __builtin_return_address(0));
}

std::optional<MemTableStats> GetMemTableStats(
    const rocks::MemTableRepFactory& factory) {
  const auto known = aleph::GetMemTableStats(factory);
  if (!known) return std::nullopt;
  // Where assertions are on, `*known` would call the C++ library.
  const auto stats = known.value_or(aleph::MemTableStats());
  return MemTableStats{stats.lookups, stats.lookups_skipped, stats.entries,
                       stats.expansions, stats.bytes};
}

}  // namespace aleph::internal::release10

#include "plugin/host/release1.h"

#include "plugin/host/registering/attempt.h"

namespace aleph::internal::release1 {

// Today's struct holds a std::string, so only the backend can make one.
Backend::Policy NewFilterPolicy(const FilterPolicyOptions& options) {
  const Backend* backend = AttemptFromCpp().backend;
  if (backend == nullptr) return nullptr;
  return backend->new_policy_of_release1(options);
}

std::shared_ptr<rocks::MemTableRepFactory> NewMemTableFactory(
    const MemTableOptions& options) {
  return aleph::NewMemTableFactory({options.rate, options.wrapped});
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

}  // namespace aleph::internal::release1

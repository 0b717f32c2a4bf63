#include "plugin/memtable/key_filter.h"

namespace aleph::internal {

KeyFilter::KeyFilter(const Setup& setup)
    : suffix_bytes_(setup.timestamp_bytes + kSequenceAndTypeBytes),
      whole_keys_(setup.whole_keys),
      seeks_(setup.seeks),
      memory_(setup.arena),
      keys_(setup.rate, &memory_),
      prefixes_(setup.rate, &memory_) {
  if (setup.prefix_extractor != nullptr) {
    extractor_.emplace(*setup.prefix_extractor, setup.family,
                       setup.option_changes);
  }
}

// Without `flatten`, the compiler does not inline the hash function.
[[gnu::flatten]] KeyFilter::Pending KeyFilter::Prepare(
    std::string_view internal_key) const {
  const std::string_view key = UserKeyOf(internal_key);
  const Pending pending{whole_keys_ ? Hash(key) : 0, PrefixHash(key)};
  if (whole_keys_) keys_.Prefetch(pending.key_hash);
  if (pending.prefix_hash) prefixes_.Prefetch(*pending.prefix_hash);
  return pending;
}

void KeyFilter::Insert(const Pending& pending) {
  if (whole_keys_ && keys_.Insert(pending.key_hash)) counters_.AddEntry();
  if (pending.prefix_hash && prefixes_.Insert(*pending.prefix_hash)) {
    counters_.AddEntry();
  }
}

MemTableStats KeyFilter::Stats() const {
  MemTableStats stats = counters_.Sum();
  for (const ConcurrentFilter* filter : {&keys_, &prefixes_}) {
    stats.expansions += static_cast<uint64_t>(filter->Expansions());
    stats.bytes += filter->MemoryUsage();
  }
  return stats;
}

}  // namespace aleph::internal

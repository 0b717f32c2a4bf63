// A map for what aleph knows of each database or column family. RocksDB does
// not say when one is closed or dropped, so the map forgets idle entries.

#pragma once

#include <cstdint>
#include <iterator>
#include <map>

namespace aleph::internal {

template <typename Key, typename Value>
class RecentlyUsed {
 public:
  // Adds the key if it is missing, and may then forget other keys.
  Value& operator[](const Key& key) {
    const auto [used, is_new] = entries_.try_emplace(key);
    used->second.last_use = ++uses_;
    for (auto at = entries_.begin(); is_new && at != entries_.end();) {
      const bool idle = at->second.last_use + kIdleUses < uses_;
      at = idle ? entries_.erase(at) : std::next(at);
    }
    return used->second.value;
  }

  void Clear() { entries_.clear(); }

 private:
  // Enough for a thousand families that are written in turn.
  static constexpr uint64_t kIdleUses = 4096;

  struct Entry {
    Value value{};
    uint64_t last_use = 0;
  };

  std::map<Key, Entry> entries_;
  uint64_t uses_ = 0;
};

}  // namespace aleph::internal

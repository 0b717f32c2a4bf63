// The prefix extractor that a memtable was made with, for as long as it can be
// trusted.
//
// DB::SetOptions() may replace a family's extractor and free the old one, and
// the family's memtables are not told. Before RocksDB 9.7 they are even asked
// for seeks by the new extractor's prefixes, which a filter of the old ones
// would hide. The factory does hear of every SetOptions() before it takes
// effect, though not what it changes. So each call retires the extractors of
// all the memtables that exist: from then on, they give no key a prefix.

#pragma once

#include <rocksdb/env.h>
#include <rocksdb/slice_transform.h>

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <utility>

#include "plugin/compat/version.h"

namespace aleph::internal {

class Extractor;

// A database's logger and a column family's id: all that a factory is told.
using FamilyId = std::pair<const rocks::Logger*, uint32_t>;

// What the extractors of one factory's memtables share. Thread-safe.
class OptionChanges {
 public:
  // DB::SetOptions() has called the factory's PrepareOptions().
  void Note() { count_.fetch_add(1); }

 private:
  friend class Extractor;

  std::atomic<uint64_t> count_{0};
  std::mutex mutex_;
  std::map<FamilyId, const Extractor*> newest_;
};

// Thread-safe.
class Extractor {
 public:
  // Throws std::bad_alloc.
  Extractor(const rocks::SliceTransform& transform, FamilyId family,
            std::shared_ptr<OptionChanges> changes);
  Extractor(const Extractor&) = delete;
  Extractor& operator=(const Extractor&) = delete;
  ~Extractor();

  void Retire() { retired_.store(true, std::memory_order_relaxed); }

  // Whoever sees a write that found it retired will find it retired too.
  bool Retired() const {
    return changes_->count_.load(std::memory_order_relaxed) !=
               changes_at_birth_ ||
           retired_.load(std::memory_order_relaxed);
  }

  // Of a user key without its timestamp. Empty if the key is outside the
  // extractor's domain, or the extractor is retired.
  std::optional<std::string_view> PrefixOf(std::string_view key) const {
    if (Retired()) return std::nullopt;
    if (lengths_) {
      if (key.size() < lengths_->shortest) return std::nullopt;
      return key.substr(0, lengths_->longest);
    }
    if (!transform_->InDomain(key)) return std::nullopt;
    return transform_->Transform(key).ToStringView();
  }

 private:
  // RocksDB's own extractors only cut a key. Doing that here is quicker, and
  // does not depend on how long they live.
  struct Lengths {
    size_t shortest;
    size_t longest;
  };
  static std::optional<Lengths> LengthsOf(
      const rocks::SliceTransform& transform);

  bool IsFreshAfter(const Extractor& previous) const;

  const rocks::SliceTransform* const transform_;
  const std::optional<Lengths> lengths_;
  const std::shared_ptr<OptionChanges> changes_;
  const uint64_t changes_at_birth_;
  // Whatever the count of changes says.
  std::atomic<bool> retired_{false};
  const FamilyId family_;
};

}  // namespace aleph::internal

// A memtable's prefix extractor, which is disabled as soon as it might differ
// from the column family's.
//
// DB::SetOptions() may replace a column family's extractor and free the old
// one, without telling the family's memtables. Before RocksDB 9.7, those
// memtables even receive prefix seeks that use the new extractor, and a filter
// of the old key prefixes would then hide keys.
//
// The memtable factory is notified of every SetOptions() before it takes
// effect, but not of what it changes. So each SetOptions() disables the
// extractors of all the factory's existing memtables. A disabled extractor
// treats every key as outside its domain, so nothing is filtered by key prefix.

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

// Identifies a column family by its database's logger and its id. RocksDB
// passes nothing better to CreateMemTableRep().
using FamilyId = std::pair<const rocks::Logger*, uint32_t>;

// Tracks the calls of DB::SetOptions() for all the Extractors of one memtable
// factory. Thread-safe.
class OptionChanges {
 public:
  // Call this each time that DB::SetOptions() calls the factory's
  // PrepareOptions(). It disables every existing Extractor.
  void CountPrepareCall() { prepare_calls_.fetch_add(1); }

 private:
  friend class Extractor;

  std::atomic<uint64_t> prepare_calls_{0};
  std::mutex mutex_;
  // The extractor of each column family's newest memtable.
  std::map<FamilyId, const Extractor*> newest_;
};

// The prefix extractor of one memtable. Thread-safe.
class Extractor {
 public:
  // Throws std::bad_alloc.
  Extractor(const rocks::SliceTransform& transform, FamilyId family,
            std::shared_ptr<OptionChanges> changes);
  Extractor(const Extractor&) = delete;
  Extractor& operator=(const Extractor&) = delete;
  ~Extractor();

  void Disable() { disabled_.store(true, std::memory_order_relaxed); }

  // Once true, this stays true. So if a write found the extractor disabled and
  // did not add its key prefix to the filter, a reader that sees that write
  // also finds the extractor disabled, and does not query the filter.
  bool Disabled() const {
    return changes_->prepare_calls_.load(std::memory_order_relaxed) !=
               prepare_calls_at_creation_ ||
           disabled_.load(std::memory_order_relaxed);
  }

  // Returns the key prefix of `key`, a user key without its timestamp. Returns
  // nullopt if the key is outside the extractor's domain, or the extractor is
  // disabled.
  std::optional<std::string_view> PrefixOf(std::string_view key) const {
    if (Disabled()) return std::nullopt;
    if (lengths_) {
      if (key.size() < lengths_->shortest) return std::nullopt;
      return key.substr(0, lengths_->longest);
    }
    if (!transform_->InDomain(key)) return std::nullopt;
    return transform_->Transform(key).ToStringView();
  }

 private:
  // RocksDB's built-in extractors accept keys of at least `shortest` bytes and
  // truncate them to `longest`. Doing that here is faster than calling them,
  // and is safe even if SetOptions() has freed them.
  struct Lengths {
    size_t shortest;
    size_t longest;
  };
  // Returns nullopt for any other extractor.
  static std::optional<Lengths> LengthsOf(
      const rocks::SliceTransform& transform);

  bool IsKnownToBeCurrent(const Extractor& previous) const;

  const rocks::SliceTransform* const transform_;
  const std::optional<Lengths> lengths_;
  const std::shared_ptr<OptionChanges> changes_;
  const uint64_t prepare_calls_at_creation_;
  // Set by Disable(). SetOptions() disables an extractor without setting this.
  std::atomic<bool> disabled_{false};
  const FamilyId family_;
};

}  // namespace aleph::internal

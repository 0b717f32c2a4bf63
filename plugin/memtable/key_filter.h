// What one memtable knows of its keys and their prefixes.
//
// Why no key is missed. Insert() adds a key before the rep's insert returns,
// and ConcurrentFilter finds every key whose insert happens before the query.
// So it is enough that the rep's insert happens before each read that must see
// it, and RocksDB provides that in either of two ways:
//
//  - Usually it publishes a write's sequence number, with release, only after
//    the inserts have returned. A reader acquires that number first, and
//    ignores later entries.
//  - With unordered_write the number is published before the inserts, so a
//    snapshot may cover an entry that is still on its way. RocksDB then
//    promises only that a write is seen once Write() has returned, or, with
//    WritePrepared transactions, once the commit that follows its inserts is
//    published. Both come after Insert(). Until then a filtered read may miss
//    the entry a moment longer than a scan, as under RocksDB's own Bloom
//    filter, which is also added to last.
//
// The same holds for a key's prefix, however long an iterator lives: each seek
// asks the filter anew, and a key that comes later is beyond its snapshot.
//
// Range deletions are not here: RocksDB keeps them apart, and applies them
// whatever this class answers.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "aleph/memtable.h"
#include "core/concurrent/concurrent_filter.h"
#include "core/hash.h"
#include "plugin/memtable/arena_source.h"
#include "plugin/memtable/counters.h"
#include "plugin/memtable/extractor.h"

namespace aleph::internal {

// Thread-safe; only the constructor throws.
class KeyFilter {
 public:
  struct Setup {
    double rate;
    bool whole_keys;
    bool seeks;
    // Null if neither lookups nor seeks go by prefix.
    const rocks::SliceTransform* prefixes;
    std::shared_ptr<OptionChanges> option_changes;
    FamilyId family;
    size_t timestamp_bytes;
    // Must outlive the filter.
    rocks::Allocator* arena;
  };

  // Throws std::bad_alloc.
  explicit KeyFilter(const Setup& setup);

  // An entry on its way in.
  struct Pending {
    uint64_t key_hash;
    std::optional<uint64_t> prefix_hash;
  };
  // Hashes the key, and starts loading what Insert() will touch.
  Pending Prepare(std::string_view internal_key) const;
  void Insert(const Pending& pending);

  // A read asks `filter` for `hash`. It cannot be filtered if `filter` is null.
  struct Query {
    const ConcurrentFilter* filter;
    uint64_t hash;
  };
  Query LookupQuery(std::string_view internal_key) const {
    return whole_keys_ ? Query{&keys_, Hash(BareKey(internal_key))}
                       : SeekQuery(internal_key);
  }
  Query SeekQuery(std::string_view internal_key) const {
    const auto hash = PrefixHash(BareKey(internal_key));
    return {hash ? &prefixes_ : nullptr, hash.value_or(0)};
  }
  bool MayContain(Counters::Read read, const Query& query) {
    if (query.filter == nullptr) return true;
    const bool found = query.filter->MayContain(query.hash);
    counters_.AddAnswer(read, found);
    return found;
  }

  bool FiltersSeeks() const {
    return seeks_ && extractor_ && !extractor_->Retired();
  }

  // For good, and for the iterators that exist too.
  void StopFilteringSeeks() {
    if (extractor_) extractor_->Retire();
  }

  // True once an allocation has failed, after which a filter matches every key.
  bool Failed() const { return keys_.Failed() || prefixes_.Failed(); }

  MemTableStats Stats() const;

 private:
  // Without timestamp, sequence number and type: all versions of a key are
  // alike.
  std::string_view BareKey(std::string_view internal_key) const {
    if (internal_key.size() < suffix_bytes_) return {};
    internal_key.remove_suffix(suffix_bytes_);
    return internal_key;
  }

  std::optional<uint64_t> PrefixHash(std::string_view key) const {
    const auto prefix = extractor_ ? extractor_->PrefixOf(key) : std::nullopt;
    return prefix ? std::optional(Hash(*prefix)) : std::nullopt;
  }

  const size_t suffix_bytes_;
  const bool whole_keys_;
  const bool seeks_;
  std::optional<Extractor> extractor_;
  ArenaSource memory_;
  // Apart, so that neither kind of read has to wade through the other's memory.
  ConcurrentFilter keys_;
  ConcurrentFilter prefixes_;
  Counters counters_;
};

}  // namespace aleph::internal

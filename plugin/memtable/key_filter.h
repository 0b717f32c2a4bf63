// The filters of one memtable: one of whole keys and one of key prefixes.
//
// Why there are no false negatives: Insert() adds a key before the
// MemTableRep's insert returns, and ConcurrentFilter finds every key whose
// insert happens before the query. So it is enough that the rep's insert
// happens before each read that must see it. RocksDB guarantees that in one of
// two ways:
//
//  - Usually RocksDB publishes a write's sequence number, with a release store,
//    only after the inserts have returned. A reader first loads that number
//    with acquire, and ignores later entries.
//  - With unordered_write the number is published before the inserts, so a
//    snapshot may cover an entry that has not been inserted yet. RocksDB then
//    promises only that a write is visible once Write() has returned or, with
//    WritePrepared transactions, once the commit that follows its inserts is
//    published. Both come after Insert(). Before then, the entry may become
//    visible to a scan slightly earlier than to a filtered read. The same is
//    true of RocksDB's own Bloom filter, which is also updated after the rep.
//
// The same argument holds for key prefixes, however long an iterator lives:
// each seek queries the filter again, and a key that is written later is not in
// the iterator's snapshot.
//
// Range deletions are not added to the filters. RocksDB stores them separately,
// and applies them whatever this class answers.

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
    // The target false-positive rate.
    double rate;
    // Whether point lookups are filtered by whole key, or else by key prefix.
    bool whole_keys;
    // Whether prefix seeks are filtered.
    bool seeks;
    // Null if neither lookups nor seeks are filtered by key prefix.
    const rocks::SliceTransform* prefix_extractor;
    std::shared_ptr<OptionChanges> option_changes;
    FamilyId family;
    size_t timestamp_bytes;
    // Must outlive the filter.
    rocks::Allocator* arena;
  };

  // Throws std::bad_alloc.
  explicit KeyFilter(const Setup& setup);

  // The hashes of a key that is about to be inserted.
  struct Pending {
    uint64_t key_hash;
    std::optional<uint64_t> prefix_hash;
  };
  // Hashes the key, and prefetches the memory that Insert() will touch.
  Pending Prepare(std::string_view internal_key) const;
  void Insert(const Pending& pending);

  // The filter to query for one read, and the hash to look for. `filter` is
  // null if the read cannot be filtered.
  struct Query {
    const ConcurrentFilter* filter;
    uint64_t hash;
  };
  Query LookupQuery(std::string_view internal_key) const {
    return whole_keys_ ? Query{&keys_, Hash(UserKeyOf(internal_key))}
                       : SeekQuery(internal_key);
  }
  Query SeekQuery(std::string_view internal_key) const {
    const auto hash = PrefixHash(UserKeyOf(internal_key));
    return {hash ? &prefixes_ : nullptr, hash.value_or(0)};
  }
  bool MayContain(Counters::Read read, const Query& query) {
    if (query.filter == nullptr) return true;
    const bool found = query.filter->MayContain(query.hash);
    counters_.AddAnswer(read, found);
    return found;
  }

  bool FiltersSeeks() const {
    return seeks_ && extractor_ && !extractor_->Disabled();
  }

  // Permanent, and also applies to existing iterators.
  void StopFilteringSeeks() {
    if (extractor_) extractor_->Disable();
  }

  // True once an allocation has failed. The filter that needed the memory then
  // matches every key.
  bool Failed() const { return keys_.Failed() || prefixes_.Failed(); }

  MemTableStats Stats() const;

 private:
  // Removes the timestamp, sequence number and type, so that all versions of a
  // key have the same hash.
  std::string_view UserKeyOf(std::string_view internal_key) const {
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
  // Two separate filters, so that each kind of read touches only the memory of
  // the filter that it needs.
  ConcurrentFilter keys_;
  ConcurrentFilter prefixes_;
  Counters counters_;
};

}  // namespace aleph::internal

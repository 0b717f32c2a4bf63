// The growing table for a writer that only inserts, and reads it once at the
// end: the SST builder's. Nothing throws.

#pragma once

#include <cstddef>
#include <cstdint>

#include "core/builder/log_store.h"
#include "core/table/table.h"

namespace aleph::internal {

class AppendFilter {
 public:
  static constexpr size_t kMaxBatch = 64;

  // Slots of `width` bytes, 3 to 7, give a rate of 2^(8 - 8 * width) for each
  // generation of keys. `checked` keeps a checksum of the entries for Intact().
  //
  // The first keys lose a bit at every expansion, so while the table is small
  // anyway, slots have one more byte: below a depth of 9, or for as long as it
  // takes to leave every prefix `least_length` bits, but not from 12 on.
  AppendFilter(int width, bool checked, MemorySource* memory,
               int least_length = 0);

  // Takes up to kMaxBatch hashes, so that their cache misses overlap. False
  // when memory has run out; the table is then of no use.
  bool Insert(const uint64_t* hashes, size_t count);

  int Depth() const { return table_.Depth(); }
  const LengthCounts& Lengths() const { return lengths_; }

  // Whether the entries are still those that were inserted.
  bool Intact() const { return !checked_ || Checksum() == checksum_; }

  // Calls visit(range, crowded, prefixes, count) in hash order.
  template <typename Visit>
  void ForEachPocket(const Visit& visit) const {
    Table<LogStore>::Entries prefixes;
    VisitPockets(table_, [&](uint64_t range, const LogStore::Pocket& pocket) {
      WarmFrom(range);
      visit(range, LogStore::Crowded(pocket), prefixes.data(),
            table_.ReadPrefixes(range, prefixes.data()));
    });
  }

  // For a walk that uses the table up: see LogStore.
  size_t Bytes() const { return table_.Bytes(); }
  template <typename Visit>
  void ForEachChunk(uint64_t range, ChunkPool::Share share,
                    const Visit& visit) {
    table_.store().ForEachChunk(*table_.Locate(range).pocket, share, visit);
  }
  void FreeChunksOutside(ChunkPool::Share kept) {
    table_.store().FreeChunksOutside(kept);
  }

 private:
  int WidthAt(int depth) const;
  int LengthAt(int depth) const;
  template <int kWidth>
  bool Append(const uint64_t* hashes, size_t count);
  bool ExtendPocket(uint64_t hash);
  bool Expand();
  void WarmFrom(uint64_t range) const;
  uint64_t Checksum() const;

  const int width_;
  const int first_narrow_depth_;
  const bool checked_;
  uint64_t count_ = 0;
  uint64_t checksum_ = 0;
  LengthCounts lengths_{};
  Table<LogStore> table_;
};

}  // namespace aleph::internal

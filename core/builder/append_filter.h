// The SST builder's growing table (core/table/table.h). It only takes inserts,
// and is read once, when the filter block is sealed. Nothing throws.

#pragma once

#include <cstddef>
#include <cstdint>

#include "core/builder/log_store.h"
#include "core/table/table.h"

namespace aleph::internal {

class AppendFilter {
 public:
  static constexpr size_t kMaxBatch = 64;

  // `width` is the size of a slot, 3 to 7 bytes. The keys inserted between two
  // expansions add 2^(8 - 8 * width) to the false-positive rate. If `checked`,
  // a checksum of the entries is kept for Intact().
  //
  // Every expansion takes a bit from each fingerprint, so the first keys lose
  // the most. To make up for that, slots are one byte wider while the table is
  // small: until depth 9, or for longer if that is needed to keep every hash
  // prefix at least `min_length` bits long, but never from depth 12 on.
  AppendFilter(int width, bool checked, MemorySource* memory,
               int min_length = 0);

  // Inserts up to kMaxBatch hashes together, so that their cache misses
  // overlap. Returns false if memory has run out, and the table is then
  // unusable.
  bool Insert(const uint64_t* hashes, size_t count);

  int Depth() const { return table_.Depth(); }
  const LengthCounts& Lengths() const { return lengths_; }

  // False if the entries no longer match their checksum, which means that
  // memory was corrupted.
  bool Intact() const { return !checked_ || Checksum() == checksum_; }

  // Calls visit(range, crowded, prefixes, count) for each pocket, in hash
  // order.
  template <typename Visit>
  void ForEachPocket(const Visit& visit) const {
    Table<LogStore>::Entries prefixes;
    VisitPockets(table_, [&](uint64_t range, const LogStore::Pocket& pocket) {
      PrefetchGroup(range);
      visit(range, LogStore::Crowded(pocket), prefixes.data(),
            table_.ReadPrefixes(range, prefixes.data()));
    });
  }

  // These three let RecyclingOutput reuse the table's memory while the table is
  // being read. See the methods of the same names in LogStore.
  ChunkPool::Subset SubsetFor(size_t bytes) const {
    return table_.store().SubsetFor(bytes);
  }
  template <typename Visit>
  void ForEachChunk(uint64_t range, ChunkPool::Subset subset,
                    const Visit& visit) {
    table_.store().ForEachChunk(*table_.Locate(range).pocket, subset, visit);
  }
  // The directory is freed too, because its tiers lie between the chunks in the
  // heap and would break up the freed memory.
  void FreeChunksOutside(ChunkPool::Subset kept) {
    table_.directory().Free();
    table_.store().FreeChunksOutside(kept);
  }

 private:
  int WidthAt(int depth) const;
  int LengthAt(int depth) const;
  template <int kWidth>
  bool Append(const uint64_t* hashes, size_t count);
  bool ExtendPocket(uint64_t hash);
  bool Expand();
  void PrefetchGroup(uint64_t range) const;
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

// The growing quotient table that the SST builder and the memtable share.
//
// The top `depth` bits of a hash choose a pocket, the next Store::kRunBits a
// run in it, and a slot keeps the fingerprint that follows, at any length. A
// query probes that one run. An expansion splits the pockets one by one, in
// hash order: each entry's first bit moves into its address, and an entry with
// no bit left, a void one, is copied to both sides. So the hashes that an
// entry matches never change.
//
// The owner decides when to split. A Store lays slots out in memory:
//
//   Store(width, memory);
//   struct Pocket;                  value-initialised means empty
//   kRunBits, kMaxEntries
//   static bool Crowded(pocket);    it lacks entries that did not fit
//   size_t Read(pocket, entries);   as prefixes with the pocket's bits removed
//   bool Reserve(left, right);      the memory for the two writes of a split
//   void Write(pocket, contents);   replaces what the pocket held
//   size_t Bytes();
//
// Locate() may race with SplitNext(); the rest is for the owner to serialise.

#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <new>

#include "core/table/directory.h"
#include "core/table/prefix.h"

namespace aleph::internal {

struct Contents {
  const uint64_t* entries;
  size_t count;
  int depth;
  int width;  // Of a slot, in bytes.
  bool crowded;
};

template <typename Store, typename Pockets = Directory<typename Store::Pocket>>
class Table {
 public:
  using Pocket = typename Store::Pocket;
  using Entries = std::array<uint64_t, Store::kMaxEntries + 1>;

  static constexpr int kMaxDepth = kMaxLevel;

  struct Place {
    Pocket* pocket;
    int depth;
  };

  // Allocates nothing.
  Table(int width, MemorySource* memory)
      : store_(width, memory), directory_(memory) {
    store_.Write(*directory_.At(0, 0), {nullptr, 0, 0, width, false});
  }

  Store& store() { return store_; }
  const Store& store() const { return store_; }

  // The depth of the pockets that the current expansion has yet to split.
  int Depth() const { return DepthOf(Progress()); }
  bool Expanding() const { return CursorOf(Progress()) != 0; }
  size_t Bytes() const { return store_.Bytes() + directory_.Bytes(); }

  ALEPH_INLINE Place Locate(uint64_t hash) const {
    const uint64_t progress = Progress();
    int depth = DepthOf(progress);
    depth += Address(hash, depth) < CursorOf(progress) ? 1 : 0;
    return {PocketOf(hash, depth), depth};
  }

  // For a caller that knows the pocket's depth.
  ALEPH_INLINE Pocket* PocketOf(uint64_t hash, int depth) const {
    return PocketAt(Address(hash, depth), depth);
  }

  // The pocket that SplitNext() will split, as a prefix.
  uint64_t NextToSplit() const {
    const uint64_t progress = Progress();
    return (2 * CursorOf(progress) + 1) << (63 - DepthOf(progress));
  }

  // Splits one pocket into two with slots of `width` bytes. Changes no pocket
  // and returns false when memory has run out.
  bool SplitNext(int width) {
    const int depth = Depth();
    const uint64_t cursor = CursorOf(Progress());
    if (depth == kMaxDepth) return false;
    void* sibling = directory_.Reserve(depth + 1, cursor);
    if (sibling == nullptr) return false;

    Pocket& parent = *PocketAt(cursor, depth);
    Entries entries;
    std::array<Half, 2> halves;
    Divide(entries.data(), store_.Read(parent, entries.data()), halves);
    const auto contents = [&](const Half& half) {
      return Contents{half.entries.data(), half.count, depth + 1, width,
                      Store::Crowded(parent) || half.dropped};
    };
    const Contents left = contents(halves[0]);
    const Contents right = contents(halves[1]);
    if (!store_.Reserve(left, right)) return false;
    store_.Write(parent, left);
    store_.Write(*new (sibling) Pocket(), right);

    const bool done = (cursor + 1) >> depth != 0;
    progress_.store(done ? depth + 1 : (cursor + 1) << 8 | depth,
                    std::memory_order_release);
    return true;
  }

  // Writes the whole prefixes that the pocket of `hash` holds, and returns
  // their count.
  size_t ReadPrefixes(uint64_t hash, uint64_t* prefixes) const {
    const Place place = Locate(hash);
    const size_t count = store_.Read(*place.pocket, prefixes);
    const uint64_t address = hash & HighBits(place.depth);
    for (size_t i = 0; i < count; ++i) {
      prefixes[i] = address | prefixes[i] >> place.depth;
    }
    return count;
  }

 private:
  struct Half {
    Entries entries;
    size_t count;
    bool dropped;
  };

  static int DepthOf(uint64_t progress) {
    return static_cast<int>(progress & 0xff);
  }
  static uint64_t CursorOf(uint64_t progress) { return progress >> 8; }
  static uint64_t Address(uint64_t hash, int depth) {
    return hash >> 1 >> (63 - depth);
  }
  uint64_t Progress() const {
    return progress_.load(std::memory_order_acquire);
  }

  // An address that ends in zeros is a left child, in its ancestor's place.
  ALEPH_INLINE Pocket* PocketAt(uint64_t address, int depth) const {
    const int lefts = __builtin_ctzll(address | uint64_t{1} << depth);
    return directory_.At(depth - lefts, address >> lefts >> 1);
  }

  // Overwrites `entries`.
  static void Divide(uint64_t* entries, size_t count,
                     std::array<Half, 2>& halves) {
    constexpr uint64_t kVoidMarker = kTopBit >> Store::kRunBits;
    size_t void_count = 0;
    size_t left = 0;
    size_t right = 0;
    for (size_t i = 0; i < count; ++i) {
      const uint64_t entry = entries[i];
      if (ALEPH_UNLIKELY((entry & (kVoidMarker - 1)) == 0)) {
        entries[void_count++] = entry;
        continue;
      }
      // The side is a coin toss, so write both and keep one.
      halves[0].entries[left] = halves[1].entries[right] = entry << 1;
      right += entry >> 63;
      left += ~entry >> 63;
    }
    halves[0].count = left;
    halves[1].count = right;
    halves[0].dropped = halves[1].dropped = false;

    // Void copies go last: they are the only entries that may not fit.
    for (size_t i = 0; i < void_count; ++i) {
      for (const uint64_t copy :
           {entries[i] - kVoidMarker / 2, entries[i] + kVoidMarker / 2}) {
        Half& half = halves[copy >> 63];
        if (half.count == Store::kMaxEntries) {
          half.dropped = true;
        } else {
          half.entries[half.count++] = copy << 1;
        }
      }
    }
  }

  // The pockets split so far in this expansion, then 8 bits of depth.
  std::atomic<uint64_t> progress_{0};
  Store store_;
  Pockets directory_;
};

}  // namespace aleph::internal

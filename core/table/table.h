// The growing quotient filter table that the SST builder and the memtable both
// use. Its entries are hash prefixes (prefix.h).
//
// The table is divided into pockets. The top `depth` bits of a hash choose a
// pocket, the next Store::kRunBits bits choose a slot run in that pocket, and a
// slot holds the bits that follow: the fingerprint, which may have any length.
// A query reads that one slot run.
//
// An expansion doubles the table by splitting the pockets one at a time, in
// hash order. The first bit of each fingerprint becomes part of the entry's
// address. An entry with no fingerprint bits left is called void, and is copied
// to both halves. So a split never changes which hashes match.
//
// The class that owns the table decides when to split. The Store lays slots out
// in memory, and provides:
//
//   Store(width, memory);
//   struct Pocket;                  value-initialised means empty
//   kRunBits, kMaxEntries
//   static bool Crowded(pocket);    true if entries did not fit, so that every
//                                   hash of the pocket has to match
//   size_t Read(pocket, entries);   hash prefixes, shifted left by the depth
//   bool Reserve(left, right);      allocates for the two writes of a split
//   void Write(pocket, contents);   replaces what the pocket held
//   size_t Bytes();                 only if the owner calls Table::Bytes()
//
// Locate() may run concurrently with SplitNext(). The owner must serialise all
// other calls.

#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <new>

#include "core/table/directory.h"
#include "core/table/prefix.h"

namespace aleph::internal {

// What Store::Write() puts in a pocket.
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

  static constexpr int kMaxDepth = kMaxTier;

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
  Pockets& directory() { return directory_; }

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

  // The pocket that SplitNext() will split, as the hash prefix of its range.
  uint64_t NextToSplit() const {
    const uint64_t progress = Progress();
    return (2 * CursorOf(progress) + 1) << (63 - DepthOf(progress));
  }

  // Splits one pocket into two with slots of `width` bytes. If memory has run
  // out or the table is at kMaxDepth, changes no pocket and returns false.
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

  // Writes the entries of the pocket that holds `hash` to `prefixes`, with the
  // pocket's address bits put back, and returns their count.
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

  // A left child stays where its parent was (directory.h), so each trailing
  // zero of the address moves the pocket up one tier.
  ALEPH_INLINE Pocket* PocketAt(uint64_t address, int depth) const {
    const int lefts = __builtin_ctzll(address | uint64_t{1} << depth);
    return directory_.At(depth - lefts, address >> lefts >> 1);
  }

  // Distributes a pocket's entries between its two children. Overwrites
  // `entries`.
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
      // A branch on the side would be mispredicted half the time, so write to
      // both sides and advance only one.
      halves[0].entries[left] = halves[1].entries[right] = entry << 1;
      right += entry >> 63;
      left += ~entry >> 63;
    }
    halves[0].count = left;
    halves[1].count = right;
    halves[0].dropped = halves[1].dropped = false;

    // Copies of void entries are added last, since only they can overflow a
    // pocket.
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

  // The low 8 bits are Depth(). The rest is the cursor: the number of pockets
  // that the current expansion has split.
  std::atomic<uint64_t> progress_{0};
  Store store_;
  Pockets directory_;
};

}  // namespace aleph::internal

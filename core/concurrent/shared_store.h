// The memtable's Store (core/table/table.h gives the interface). Its pockets
// can be read while another thread writes them.
//
// A pocket is one array of 2- or 4-byte slots, divided into 8 slot runs. The
// first 256 bytes are inline in the Pocket struct, so a query can prefetch its
// slot run without first reading the header. The rest is in chunks of one size,
// because the memtable's arena never frees and equal chunks can always be
// reused.
//
// Order within a slot run does not matter, so an insert makes room by moving
// the first slot of each later run to the end of that run. To add x to the
// first of three runs:
//
//   a a | b B B | c C | _    becomes    a a x | B B b | C c
//
// Every access to a pocket or a chunk is an acquire load or a release store.
// Matches() stays in bounds even if it races with a writer; concurrent_filter.h
// explains when its answer can be trusted.

#pragma once

#include <array>
#include <cstdint>

#include "core/table/chunk_pool.h"
#include "core/table/table.h"

namespace aleph::internal {

class SharedStore {
 public:
  static constexpr int kRunBits = 3;
  static constexpr size_t kRuns = 1 << kRunBits;
  // A pocket's cap. Random keys practically never reach it: see
  // Shape::kMaxLoad.
  static constexpr size_t kMaxEntries = 352;
  static constexpr size_t kChunkSlots = 32;
  static constexpr size_t kInlineWords = 32;

  struct Pocket {
    // For each slot run, the index one past its last slot.
    std::array<uint16_t, kRuns> ends;
    uint32_t state;
    // Sized for 4-byte slots, the case in which the fewest fit in `words`.
    std::array<ChunkId, (kMaxEntries - 2 * kInlineWords) / kChunkSlots> chunks;
    std::array<uint64_t, kInlineWords> words;
  };

  // The low 6 bits of `state` are the pocket's depth, and the next is kCrowded.
  // The bits from kFirstOwnerBit up belong to the caller (PocketLock), and this
  // class preserves them.
  static constexpr uint32_t kCrowded = 1 << 6;
  static constexpr uint32_t kFirstOwnerBit = 1 << 7;
  static int DepthOf(uint32_t state) { return static_cast<int>(state & 63); }

  // `width` is the bytes in a slot, 2 or 4, and is the same for every pocket.
  SharedStore(int width, MemorySource* memory);

  static bool Crowded(const Pocket& pocket) {
    return (Get(pocket.state) & kCrowded) != 0;
  }
  static void MarkCrowded(Pocket& pocket) {
    Set(pocket.state, Get(pocket.state) | kCrowded);
  }
  static size_t Size(const Pocket& pocket) { return Get(pocket.ends.back()); }

  // A pocket claims slots kChunkSlots at a time, and its inline slots count as
  // claimed in the same way. Returns whether the next insert must claim more.
  static bool NeedsSlots(const Pocket& pocket) {
    return Size(pocket) % kChunkSlots == 0;
  }
  // Ensures that the pocket's next claim will succeed. Returns false if memory
  // has run out.
  bool ReserveSlots(const Pocket& pocket) {
    return Size(pocket) < InlineSlots() || pool_.Reserve(1);
  }
  // The slots claimed by all pockets together.
  size_t ClaimedSlots() const { return claimed_slots_; }
  size_t Bytes() const { return pool_.Bytes(); }

  // Prefetches the whole Pocket struct. Prefetching only the cache lines where
  // the slot run is likely to be is no quicker, because that guess is often
  // wrong.
  ALEPH_INLINE static void Prefetch(const Pocket& pocket) {
    constexpr size_t kLineBytes = 64;
    const auto first = reinterpret_cast<uintptr_t>(&pocket);
    for (size_t offset = 0; offset < sizeof pocket; offset += kLineBytes) {
      PrefetchAddress(first + offset);
    }
    PrefetchAddress(first + sizeof pocket - 1);
  }

  // Whether an entry in the hash's slot run matches the hash. `local` is the
  // hash shifted left by the pocket's depth.
  bool Matches(const Pocket& pocket, uint64_t local) const {
    return matches_(this, &pocket, local);
  }

  // `local` is a hash prefix shifted left by the pocket's depth, and must fit
  // in a slot. The pocket must have fewer than kMaxEntries entries. If
  // NeedsSlots(pocket), the caller must have exclusive use of the store and
  // have called ReserveSlots().
  void Insert(Pocket& pocket, uint64_t local);

  size_t Read(const Pocket& pocket, uint64_t* entries) const;
  bool Reserve(const Contents& left, const Contents& right);
  void Write(Pocket& pocket, const Contents& contents);

 private:
  template <int kWidth>
  struct Slots;

  template <typename T>
  ALEPH_INLINE static T Get(const T& word) {
    return __atomic_load_n(&word, __ATOMIC_ACQUIRE);
  }
  template <typename T>
  ALEPH_INLINE static void Set(T& word, T value) {
    __atomic_store_n(&word, value, __ATOMIC_RELEASE);
  }

  static size_t RunOf(uint64_t local) { return local >> (64 - kRunBits); }
  size_t InlineSlots() const { return kInlineWords * (width_ == 2 ? 4 : 2); }
  // Calls `function` with a Slots of this store's width.
  template <typename Function>
  auto WithSlots(const Function& function) const;
  // Claims kChunkSlots slots for the pocket, starting at slot number `first`.
  void Claim(Pocket& pocket, size_t first);

  const int width_;
  bool (*const matches_)(const SharedStore*, const Pocket*, uint64_t);
  ChunkPool pool_;
  size_t claimed_slots_ = 0;
};

}  // namespace aleph::internal

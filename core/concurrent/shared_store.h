// Pockets that are read while another thread writes them: the memtable's.
// table.h states the interface.
//
// A pocket is one array of 2- or 4-byte slots, divided into 8 runs. Its first
// 256 bytes are in the pocket itself, so a query can fetch its run without
// waiting for the header. The rest is in chunks, all of one size, which is what
// memory that is never freed can recycle.
//
// Order within a run does not matter, so an insert makes room by moving each
// later run's first slot to that run's end. To add x to the first of three:
//
//   a a | b B B | c C | _    becomes    a a x | B B b | C c
//
// Every access to a pocket or a chunk is an acquire load or a release store.
// Matches() stays in bounds while it races with a writer; concurrent_filter.h
// says when its answer counts.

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
  // Far beyond what chance puts in a pocket: see Shape::kMaxLoad.
  static constexpr size_t kMaxEntries = 352;
  static constexpr size_t kChunkSlots = 32;
  static constexpr size_t kInlineWords = 32;

  struct Pocket {
    // For each run, the number of the slot after its last.
    std::array<uint16_t, kRuns> ends;
    uint32_t state;
    // Enough for 4-byte slots, of which `words` holds 2 to a word.
    std::array<ChunkId, (kMaxEntries - 2 * kInlineWords) / kChunkSlots> chunks;
    std::array<uint64_t, kInlineWords> words;
  };

  // `state` holds the depth in 6 bits and then this flag. The bits above are
  // the owner's, and are kept.
  static constexpr uint32_t kCrowded = 1 << 6;
  static constexpr uint32_t kFirstOwnerBit = 1 << 7;
  static int DepthOf(uint32_t state) { return static_cast<int>(state & 63); }

  // Every pocket has this width.
  SharedStore(int width, MemorySource* memory);

  static bool Crowded(const Pocket& pocket) {
    return (Get(pocket.state) & kCrowded) != 0;
  }
  static void MarkCrowded(Pocket& pocket) {
    Set(pocket.state, Get(pocket.state) | kCrowded);
  }
  static size_t Size(const Pocket& pocket) { return Get(pocket.ends.back()); }

  // A pocket claims its slots a chunk's worth at a time, those in the pocket
  // itself too. Whether the next insert claims more:
  static bool NeedsSlots(const Pocket& pocket) {
    return Size(pocket) % kChunkSlots == 0;
  }
  // Makes sure that it can. False when memory has run out.
  bool ReserveSlots(const Pocket& pocket) {
    return Size(pocket) < InlineSlots() || pool_.Reserve(1);
  }
  // What all pockets have claimed.
  size_t ClaimedSlots() const { return claimed_slots_; }
  size_t Bytes() const { return pool_.Bytes(); }

  // Starts loading all of the pocket itself. That is as quick as loading the
  // lines where a run is likely to be, since the guess often misses.
  ALEPH_INLINE static void Prefetch(const Pocket& pocket) {
    constexpr size_t kLineBytes = 64;
    const auto first = reinterpret_cast<uintptr_t>(&pocket);
    for (size_t offset = 0; offset < sizeof pocket; offset += kLineBytes) {
      PrefetchAddress(first + offset);
    }
    PrefetchAddress(first + sizeof pocket - 1);
  }

  // Whether a slot of its run is a prefix of the hash.
  bool Matches(const Pocket& pocket, uint64_t local) const {
    return matches_(this, &pocket, local);
  }

  // Requires a pocket below kMaxEntries and a prefix that fits a slot. If it
  // NeedsSlots(), also requires exclusive use of the store, and ReserveSlots().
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
  // The chunk's worth of slots from number `first` on.
  void Claim(Pocket& pocket, size_t first);

  const int width_;
  bool (*const matches_)(const SharedStore*, const Pocket*, uint64_t);
  ChunkPool pool_;
  size_t claimed_slots_ = 0;
};

}  // namespace aleph::internal

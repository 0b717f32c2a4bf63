#include "core/concurrent/shared_store.h"

#include <algorithm>

#include "core/kernels/dispatch.h"

namespace aleph::internal {

// Access to a pocket's slots of kWidth bytes. It always reads and writes whole
// 64-bit words, so that all atomic accesses to a slot have the same size.
template <int kWidth>
struct SharedStore::Slots {
  static constexpr size_t kBytes = kWidth;
  static constexpr size_t kPerWord = 8 / kWidth;

  template <typename MaybeConstPocket>
  ALEPH_INLINE auto Word(MaybeConstPocket& pocket, size_t i) const
      -> decltype(pocket.words[0]) {
    if (i < kInlineWords) return pocket.words[i];
    constexpr size_t kChunkWords = kChunkSlots / kPerWord;
    const ChunkId id = Get(pocket.chunks[(i - kInlineWords) / kChunkWords]);
    return reinterpret_cast<uint64_t*>(
        pool.At<8 * kChunkWords>(id))[i % kChunkWords];
  }

  // The position of the slot's lowest bit in its word.
  static size_t Shift(size_t slot) { return slot % kPerWord * 8 * kWidth; }

  // Value() returns, and SetValue() takes, the slot's bits at the top of a
  // word.
  ALEPH_INLINE uint64_t Value(const Pocket& pocket, size_t slot) const {
    return Get(Word(pocket, slot / kPerWord)) >> Shift(slot)
                                                     << (64 - 8 * kWidth);
  }
  ALEPH_INLINE void SetValue(Pocket& pocket, size_t slot,
                             uint64_t value) const {
    uint64_t& word = Word(pocket, slot / kPerWord);
    Set(word, (Get(word) & ~(LowBits(8 * kWidth) << Shift(slot))) |
                  value >> (64 - 8 * kWidth) << Shift(slot));
  }

  // The routine (core/kernels/dispatch.h) that implements Matches().
  template <typename Kernel>
  ALEPH_INLINE static bool Run(const SharedStore* store, const Pocket* pocket,
                               uint64_t local) {
    constexpr size_t kWindowWords = Kernel::kWindowBytes / 8;
    const size_t run = RunOf(local);
    const size_t before = Get(pocket->ends[(run - 1) % kRuns]);
    size_t begin = run == 0 ? 0 : before;
    const size_t end = Get(pocket->ends[run]);

    // Tests the slots from `begin` to `stop`, in a window that starts at word
    // `first`. A kernel's loads are not atomic, so it gets a copy.
    const auto window_matches = [&](size_t first, size_t stop,
                                    const auto& word) {
      std::array<uint64_t, kWindowWords> window;
#pragma GCC unroll 8
      for (size_t i = 0; i < kWindowWords; ++i) window[i] = word(first + i);
      return Kernel::template AnySlotMatches<kWidth>(
          reinterpret_cast<const char*>(window.data()),
          begin - first * kPerWord, stop - first * kPerWord, local << kRunBits);
    };

    // Most slot runs fit in one window of inline words.
    size_t first = std::min(begin / kPerWord, kInlineWords - kWindowWords);
    if (begin < end && end <= (first + kWindowWords) * kPerWord) {
      return window_matches(first, end,
                            [&](size_t i) { return Get(pocket->words[i]); });
    }
    const Slots slots{store->pool_};
    while (begin < end) {
      first = begin / kPerWord;
      const size_t stop = std::min(end, (first + kWindowWords) * kPerWord);
      // The pocket may have no chunk past the slot run, so pad the window with
      // copies of the last word.
      const size_t last = (stop - 1) / kPerWord;
      if (window_matches(first, stop, [&](size_t i) {
            return Get(slots.Word(*pocket, std::min(i, last)));
          })) {
        return true;
      }
      begin = stop;
    }
    return false;
  }

  const ChunkPool& pool;
};

template <typename Function>
auto SharedStore::WithSlots(const Function& function) const {
  return width_ == 2 ? function(Slots<2>{pool_}) : function(Slots<4>{pool_});
}

SharedStore::SharedStore(int width, MemorySource* memory)
    : width_(width),
      matches_(width == 2 ? Dispatch<Slots<2>>() : Dispatch<Slots<4>>()),
      pool_(width * kChunkSlots, memory) {}

void SharedStore::Claim(Pocket& pocket, size_t first) {
  claimed_slots_ += kChunkSlots;
  if (first >= InlineSlots()) {
    Set(pocket.chunks[(first - InlineSlots()) / kChunkSlots], pool_.Take());
  }
}

void SharedStore::Insert(Pocket& pocket, uint64_t local) {
  if (NeedsSlots(pocket)) Claim(pocket, Size(pocket));
  WithSlots([&](auto slots) {
    size_t hole = Size(pocket);
    for (size_t run = kRuns - 1; run > RunOf(local); --run) {
      const size_t first = Get(pocket.ends[run - 1]);
      slots.SetValue(pocket, hole, slots.Value(pocket, first));
      Set(pocket.ends[run], static_cast<uint16_t>(hole + 1));
      hole = first;
    }
    slots.SetValue(pocket, hole, local << kRunBits);
    Set(pocket.ends[RunOf(local)], static_cast<uint16_t>(hole + 1));
  });
}

size_t SharedStore::Read(const Pocket& pocket, uint64_t* entries) const {
  return WithSlots([&](auto slots) {
    size_t slot = 0;
    for (uint64_t run = 0; run < kRuns; ++run) {
      for (const size_t end = Get(pocket.ends[run]); slot < end; ++slot) {
        entries[slot] =
            run << (64 - kRunBits) | slots.Value(pocket, slot) >> kRunBits;
      }
    }
    return slot;
  });
}

bool SharedStore::Reserve(const Contents& left, const Contents& right) {
  const auto chunks = [&](const Contents& contents) {
    return CeilDiv(contents.count - std::min(contents.count, InlineSlots()),
                   kChunkSlots);
  };
  return pool_.Reserve(chunks(left) + chunks(right));
}

void SharedStore::Write(Pocket& pocket, const Contents& contents) {
  for (size_t first = 0; first < Size(pocket); first += kChunkSlots) {
    claimed_slots_ -= kChunkSlots;
    if (first >= InlineSlots()) {
      pool_.Give(Get(pocket.chunks[(first - InlineSlots()) / kChunkSlots]));
    }
  }
  for (size_t first = 0; first < contents.count; first += kChunkSlots) {
    Claim(pocket, first);
  }

  // Sort the entries by slot run with a counting sort, into a local array that
  // is then stored a word at a time. next[run] starts at the run's first slot
  // and finishes one past its last.
  std::array<uint16_t, kRuns + 1> next{};
  for (size_t i = 0; i < contents.count; ++i) {
    ++next[RunOf(contents.entries[i]) + 1];
  }
  for (size_t run = 1; run < kRuns; ++run) next[run] += next[run - 1];
  WithSlots([&](auto slots) {
    using Sized = decltype(slots);
    std::array<uint64_t, kMaxEntries / Sized::kPerWord> words{};
    for (size_t i = 0; i < contents.count; ++i) {
      const uint64_t entry = contents.entries[i];
      PutSlot<Sized::kBytes>(reinterpret_cast<char*>(words.data()) +
                                 next[RunOf(entry)]++ * Sized::kBytes,
                             entry << kRunBits);
    }
    for (size_t i = 0; i * Sized::kPerWord < contents.count; ++i) {
      Set(slots.Word(pocket, i), words[i]);
    }
  });
  for (size_t run = 0; run < kRuns; ++run) Set(pocket.ends[run], next[run]);
  Set(pocket.state, (Get(pocket.state) & -kFirstOwnerBit) |
                        (contents.crowded ? kCrowded : 0) |
                        static_cast<uint32_t>(contents.depth));
}

}  // namespace aleph::internal

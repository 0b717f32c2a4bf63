#include "core/sealed/block_reader.h"

#include <algorithm>
#include <array>
#include <new>
#include <type_traits>

#include "core/hash.h"
#include "core/kernels/dispatch.h"
#include "core/sealed/layouts.h"
#include "core/sealed/wide_list.h"

namespace aleph::internal {

// The query routines (core/kernels/dispatch.h) for one layout.
template <typename View>
struct BlockReader::Queries {
  ALEPH_INLINE static const View& ViewOf(const BlockReader* reader) {
    return *std::launder(reinterpret_cast<const View*>(reader->view_.data()));
  }
  ALEPH_INLINE static Scaled CellOf(const BlockReader* reader, uint64_t hash) {
    return Scale(hash & reader->cell_mask_, reader->parts_);
  }
  ALEPH_INLINE static bool InWideList(const BlockReader* reader,
                                      uint64_t hash) {
    return reader->wide_count_ != 0 &&
           WideListMatches(reader->wide_, reader->wide_count_, hash);
  }

  // A separate routine, so that the fast path does not have to save the
  // registers that this one uses.
  struct SlowPath {
    template <typename Kernel>
    ALEPH_INLINE static bool Run(const BlockReader* reader, uint64_t hash) {
      return ViewOf(reader).template ContainsSlowPath<Kernel>(
          CellOf(reader, hash));
    }
  };

  template <typename Kernel>
  ALEPH_INLINE static bool InBody(const BlockReader* reader, uint64_t hash) {
    const View& view = ViewOf(reader);
    const Scaled cell = CellOf(reader, hash);
    view.PrefetchGuess(hash, cell);
    return view.template Contains<Kernel>(
        view.Locate(cell), [=] { return reader->slow_path_(reader, hash); });
  }

  struct ByHash {
    template <typename Kernel>
    ALEPH_INLINE static bool Run(const BlockReader* reader, uint64_t hash) {
      return InBody<Kernel>(reader, hash) || InWideList(reader, hash);
    }
  };

  // Hashes and queries one key. Only for a block with no wide list.
  struct ByKey {
    template <typename Kernel>
    ALEPH_INLINE static bool Run(const BlockReader* reader,
                                 std::string_view key) {
      // This is a tail call, so the path for short keys saves no registers.
      if (ALEPH_UNLIKELY(key.size() > kShortKeyBytes)) {
        return reader->MayContainAnyKey(key);
      }
      return InBody<Kernel>(reader, Hash(key));
    }
  };

  // Prefetches for every key before testing any, so that the cache misses
  // overlap.
  struct ByBatch {
    template <typename Kernel>
    ALEPH_INLINE static void Run(const BlockReader* reader,
                                 const uint64_t* hashes, size_t count,
                                 bool* results) {
      const View& view = ViewOf(reader);
      std::array<typename View::Probe, kBatch> probes;
      for (size_t i = 0; i < count; ++i) {
        probes[i] = view.Locate(CellOf(reader, hashes[i]));
        view.Prefetch(probes[i]);
      }
      for (size_t i = 0; i < count; ++i) {
        results[i] = view.template Contains<Kernel>(
            probes[i], [&] { return reader->slow_path_(reader, hashes[i]); });
      }
      for (size_t i = 0; reader->wide_count_ != 0 && i < count; ++i) {
        results[i] = results[i] || InWideList(reader, hashes[i]);
      }
    }
  };
};

template <typename View>
void BlockReader::Open(const Sections& sections) {
  static_assert(std::is_trivially_copyable_v<View> &&
                sizeof(View) <= sizeof view_ && alignof(View) <= 8);
  const Trailer& trailer = sections.trailer;
  auto* view = new (view_.data()) View;
  if (!view->Open(sections.body, trailer)) return;
  index_ = view->Index(trailer);
  kind_ = trailer.kind;
  cell_mask_ = HighBits(trailer.cell_bits);
  parts_ = trailer.parts;
  wide_ = sections.wide.data();
  wide_count_ = trailer.wide;
  if (wide_count_ == 0) by_key_ = Dispatch<typename Queries<View>::ByKey>();
  by_hash_ = Dispatch<typename Queries<View>::ByHash>();
  slow_path_ = Dispatch<typename Queries<View>::SlowPath>();
  by_batch_ = Dispatch<typename Queries<View>::ByBatch>();
}

BlockReader::BlockReader(std::string_view block)
    : by_key_([](const BlockReader* reader, std::string_view key) {
        return reader->MayContainAnyKey(key);
      }),
      view_(),
      by_hash_([](const BlockReader* reader, uint64_t /*hash*/) {
        return reader->kind_ != BlockKind::kEmpty;
      }),
      by_batch_([](const BlockReader* reader, const uint64_t* /*hashes*/,
                   size_t count, bool* results) {
        std::fill_n(results, count, reader->kind_ != BlockKind::kEmpty);
      }) {
  const Sections sections = SplitBlock(block);
  const BlockKind kind = sections.trailer.kind;
  if (const std::optional<Layout> layout = LayoutOf(kind)) {
    WithLayout(*layout, [&](auto description) {
      Open<typename decltype(description)::View>(sections);
    });
  } else if (kind == BlockKind::kEmpty || kind == BlockKind::kMatchAll) {
    kind_ = kind;
  }
}

[[gnu::noinline]] bool BlockReader::MayContainAnyKey(
    std::string_view key) const {
  return MayContainHash(Hash(key));
}

}  // namespace aleph::internal

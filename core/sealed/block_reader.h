// Queries a filter block of any layout in place.
//
// The constructor takes constant time and copies nothing; the bytes must
// outlive the reader and need no alignment. A block that is not recognised
// matches every key, and no block, however damaged, makes a query read outside
// it. Trivially copyable, and safe to use from several threads at once.

#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/hash.h"
#include "core/sealed/trailer.h"

namespace aleph::internal {

class BlockReader {
 public:
  explicit BlockReader(std::string_view block);

  BlockKind Kind() const { return kind_; }

  bool MayContain(std::string_view key) const { return by_key_(this, key); }
  // Queries `count` keys as a batch. `key_at(i)` returns key i as a
  // string_view.
  template <typename KeyAt>
  [[gnu::flatten]] void MayContainEach(const KeyAt& key_at, size_t count,
                                       bool* results) const {
    std::array<uint64_t, kBatch> hashes;
    for (size_t done = 0; done < count; done += kBatch) {
      const size_t size = std::min(count - done, kBatch);
      for (size_t i = 0; i < size; ++i) {
        const uint64_t hash = hashes[i] = Hash(key_at(done + i));
        __builtin_prefetch(index_.data() + Scale(hash, index_.size()).part);
      }
      by_batch_(this, hashes.data(), size, results + done);
    }
  }
  void MayContain(const std::string_view* keys, size_t count,
                  bool* results) const {
    MayContainEach([keys](size_t i) { return keys[i]; }, count, results);
  }
  bool MayContainHash(uint64_t hash) const { return by_hash_(this, hash); }

 private:
  static constexpr size_t kBatch = 32;

  template <typename View>
  struct Queries;

  template <typename View>
  void Open(const Sections& sections);

  // Handles what the ByKey routine does not: long keys, and blocks that have a
  // wide list or no layout.
  bool MayContainAnyKey(std::string_view key) const;

  bool (*by_key_)(const BlockReader*, std::string_view);

  uint64_t cell_mask_ = 0;
  uint64_t parts_ = 0;
  // Holds the View of the block's layout.
  alignas(8) std::array<char, 64> view_;
  bool (*slow_path_)(const BlockReader*, uint64_t) = nullptr;
  bool (*by_hash_)(const BlockReader*, uint64_t);
  void (*by_batch_)(const BlockReader*, const uint64_t*, size_t, bool*);
  // The layout's index. Its entries are spread evenly over the hashes, so a
  // batch can prefetch a key's entry without knowing the layout.
  std::string_view index_;
  const char* wide_ = nullptr;
  uint32_t wide_count_ = 0;
  BlockKind kind_ = BlockKind::kUnknown;
};

}  // namespace aleph::internal

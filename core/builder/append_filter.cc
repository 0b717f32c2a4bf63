#include "core/builder/append_filter.h"

#include <algorithm>
#include <array>

namespace aleph::internal {
namespace {

// The table expands when its pockets hold this many entries on average.
constexpr uint64_t kPocketLoad = 256;
// From this depth on, an insert prefetches its pocket's last chunk. In a
// smaller table, the last chunks of all pockets stay in the CPU core's private
// cache.
constexpr int kPrefetchLastChunkDepth = 10;
// From this depth on, a pass over the table prefetches whole pockets. Full
// chunks are not touched by inserts, so the stream of keys evicts them from the
// cache far sooner than it does the last chunks.
constexpr int kPrefetchPocketsDepth = 6;

// A checksum that does not depend on order, and can be updated by adding and
// subtracting.
uint64_t ChecksumOf(const uint64_t* prefixes, size_t count) {
  uint64_t sum = 0;
  for (size_t i = 0; i < count; ++i) {
    const Scaled mixed = Scale(prefixes[i], 0x9e3779b97f4a7c15);
    sum += mixed.part ^ mixed.fraction;
  }
  return sum;
}

}  // namespace

AppendFilter::AppendFilter(int width, bool checked, MemorySource* memory,
                           int min_length)
    : width_(width),
      first_narrow_depth_(std::clamp(min_length - (8 * width - 1), 9, 12)),
      checked_(checked),
      table_(WidthAt(0), memory) {}

bool AppendFilter::Insert(const uint64_t* hashes, size_t count) {
  if (count_ >= kPocketLoad << Depth() && !Expand()) return false;
  count_ += count;
  return WithWidth(WidthAt(Depth()),
                   [&](auto width) { return Append<width>(hashes, count); });
}

int AppendFilter::WidthAt(int depth) const {
  return depth < first_narrow_depth_ ? std::min(width_ + 1, LogStore::kMaxWidth)
                                     : width_;
}

int AppendFilter::LengthAt(int depth) const {
  return std::min(depth + 8 * WidthAt(depth) - 1, kMaxPrefixBits);
}

template <int kWidth>
bool AppendFilter::Append(const uint64_t* hashes, size_t count) {
  const int depth = Depth();
  const int length = LengthAt(depth);
  lengths_[length] += count;
  for (size_t i = 0; checked_ && i < count; ++i) {
    const uint64_t prefix = MakePrefix(hashes[i], length);
    checksum_ += ChecksumOf(&prefix, 1);
  }

  std::array<LogStore::Pocket*, kMaxBatch> pockets;
  for (size_t i = 0; i < count; ++i) {
    pockets[i] = table_.PocketOf(hashes[i], depth);
    __builtin_prefetch(pockets[i]);
  }
  for (size_t i = 0; depth >= kPrefetchLastChunkDepth && i < count; ++i) {
    table_.store().Prefetch(*pockets[i]);
  }
  for (size_t i = 0; i < count; ++i) {
    if (ALEPH_UNLIKELY(pockets[i]->room == 0) && !ExtendPocket(hashes[i])) {
      return false;
    }
    table_.store().Append<kWidth>(*pockets[i], MakePrefix(hashes[i], length)
                                                   << depth);
  }
  return true;
}

// Makes room for one more entry in the pocket of `hash`. A pocket reaches
// kMaxEntries only through repeated keys or keys chosen to collide. Repeats are
// dropped. If that frees less than an eighth of the pocket, it is marked
// crowded: it matches every hash, so its entries are discarded.
bool AppendFilter::ExtendPocket(uint64_t hash) {
  LogStore& store = table_.store();
  const auto [pocket, depth] = table_.Locate(hash);
  if (pocket->size == LogStore::kMaxEntries) {
    Table<LogStore>::Entries prefixes;
    const size_t count = table_.ReadPrefixes(hash, prefixes.data());
    checksum_ -= ChecksumOf(prefixes.data(), count);
    for (size_t i = 0; i < count; ++i) --lengths_[Length(prefixes[i])];

    size_t kept = DropRepeats(prefixes.data(), count);
    const bool crowded = pocket->crowded || kept > count * 7 / 8;
    if (crowded) kept = 0;
    checksum_ += ChecksumOf(prefixes.data(), kept);
    for (size_t i = 0; i < kept; ++i) {
      ++lengths_[Length(prefixes[i])];
      prefixes[i] <<= depth;
    }
    store.Write(*pocket,
                {prefixes.data(), kept, depth, pocket->width, crowded});
  }
  return pocket->room != 0 || store.Extend(*pocket);
}

// Splits every pocket at once. The pause is harmless, since nothing queries a
// table that is being built.
bool AppendFilter::Expand() {
  const int depth = Depth() + 1;
  const bool narrowing = WidthAt(depth) < WidthAt(depth - 1);
  // Narrower slots truncate the entries, which changes their checksum. Keep the
  // difference between the expected and the actual checksum, so that earlier
  // corruption is still detected.
  if (narrowing && checked_) checksum_ -= Checksum();
  do {
    PrefetchGroup(table_.NextToSplit());
    if (!table_.SplitNext(WidthAt(depth))) return false;
  } while (table_.Expanding());
  if (narrowing && checked_) checksum_ += Checksum();

  const int longest = LengthAt(depth);
  for (int length = longest + 1; length <= kMaxPrefixBits; ++length) {
    lengths_[longest] += lengths_[length];
    lengths_[length] = 0;
  }
  return true;
}

// If the pocket of `range` is the first of a group of
// LogStore::kPrefetchPockets, prefetches the whole group.
void AppendFilter::PrefetchGroup(uint64_t range) const {
  const int depth = Length(range);
  if (depth < kPrefetchPocketsDepth ||
      (range >> (64 - depth)) % LogStore::kPrefetchPockets != 0) {
    return;
  }
  std::array<const LogStore::Pocket*, LogStore::kPrefetchPockets> pockets;
  for (size_t i = 0; i < pockets.size(); ++i) {
    pockets[i] = table_.PocketOf(range + 2 * Marker(range) * i, depth);
  }
  table_.store().PrefetchChunks(pockets.data(), pockets.size());
}

uint64_t AppendFilter::Checksum() const {
  uint64_t sum = 0;
  ForEachPocket([&](uint64_t /*range*/, bool /*crowded*/,
                    const uint64_t* prefixes,
                    size_t count) { sum += ChecksumOf(prefixes, count); });
  return sum;
}

}  // namespace aleph::internal

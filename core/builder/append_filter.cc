#include "core/builder/append_filter.h"

#include <algorithm>
#include <array>

namespace aleph::internal {
namespace {

// The mean pocket size at which to expand.
constexpr uint64_t kPocketLoad = 256;
// In shallower tables, the last chunks of all pockets stay in the processor's
// own cache.
constexpr int kFirstColdDepth = 10;
// The other chunks are pushed out far sooner, by the keys that stream past.
constexpr int kFirstWarmedDepth = 6;

uint64_t Sum(const uint64_t* prefixes, size_t count) {
  uint64_t sum = 0;
  for (size_t i = 0; i < count; ++i) {
    const Scaled mixed = Scale(prefixes[i], 0x9e3779b97f4a7c15);
    sum += mixed.part ^ mixed.fraction;
  }
  return sum;
}

}  // namespace

AppendFilter::AppendFilter(int width, bool checked, MemorySource* memory,
                           int least_length)
    : width_(width),
      first_narrow_depth_(std::clamp(least_length - (8 * width - 1), 9, 12)),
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
    checksum_ += Sum(&prefix, 1);
  }

  std::array<LogStore::Pocket*, kMaxBatch> pockets;
  for (size_t i = 0; i < count; ++i) {
    pockets[i] = table_.PocketOf(hashes[i], depth);
    __builtin_prefetch(pockets[i]);
  }
  for (size_t i = 0; depth >= kFirstColdDepth && i < count; ++i) {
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

// A pocket at its cap holds repeated keys, which it can drop, or keys chosen
// to collide. Then it is crowded: it matches everything, and needs no entries.
bool AppendFilter::ExtendPocket(uint64_t hash) {
  LogStore& store = table_.store();
  const auto [pocket, depth] = table_.Locate(hash);
  if (pocket->size == LogStore::kMaxEntries) {
    Table<LogStore>::Entries prefixes;
    const size_t count = table_.ReadPrefixes(hash, prefixes.data());
    checksum_ -= Sum(prefixes.data(), count);
    for (size_t i = 0; i < count; ++i) --lengths_[Length(prefixes[i])];

    size_t kept = DropRepeats(prefixes.data(), count);
    const bool crowded = pocket->crowded || kept > count * 7 / 8;
    if (crowded) kept = 0;
    checksum_ += Sum(prefixes.data(), kept);
    for (size_t i = 0; i < kept; ++i) {
      ++lengths_[Length(prefixes[i])];
      prefixes[i] <<= depth;
    }
    store.Write(*pocket,
                {prefixes.data(), kept, depth, pocket->width, crowded});
  }
  return pocket->room != 0 || store.Extend(*pocket);
}

// No query waits for a builder, so it splits every pocket at once.
bool AppendFilter::Expand() {
  const int depth = Depth() + 1;
  const bool narrowing = WidthAt(depth) < WidthAt(depth - 1);
  // Narrowing cuts prefixes, so a new checksum must carry the old error over.
  if (narrowing && checked_) checksum_ -= Checksum();
  do {
    WarmFrom(table_.NextToSplit());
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

void AppendFilter::WarmFrom(uint64_t range) const {
  const int depth = Length(range);
  if (depth < kFirstWarmedDepth ||
      (range >> (64 - depth)) % LogStore::kWarmPockets != 0) {
    return;
  }
  std::array<const LogStore::Pocket*, LogStore::kWarmPockets> pockets;
  for (size_t i = 0; i < pockets.size(); ++i) {
    pockets[i] = table_.PocketOf(range + 2 * Marker(range) * i, depth);
  }
  table_.store().Warm(pockets.data(), pockets.size());
}

uint64_t AppendFilter::Checksum() const {
  uint64_t sum = 0;
  ForEachPocket([&](uint64_t /*range*/, bool /*crowded*/,
                    const uint64_t* prefixes,
                    size_t count) { sum += Sum(prefixes, count); });
  return sum;
}

}  // namespace aleph::internal

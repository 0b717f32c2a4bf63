// What the bytes of a block of RocksDB's own filters say of it.

#pragma once

#include <algorithm>
#include <bitset>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace aleph::internal {

enum class BuiltinKind {
  kEmpty,        // Built from no keys; matches nothing.
  kMatchAll,     // Filters nothing.
  kLegacyBloom,  // Written with a format_version under 5.
  kBloom,
  kRibbon,
  kUnknown,
};

struct BuiltinBlock {
  static constexpr size_t kMetadataBytes = 5;

  BuiltinKind kind = BuiltinKind::kUnknown;
  size_t probes = 0;       // Bloom: the bits that a key sets.
  size_t ribbon_rows = 0;  // Ribbon: a few more than its keys.
};

// Reads only the metadata, and does not check it against the block's size.
//
//   legacy Bloom  probes, 1 to 127   cache lines (4 bytes)
//   Bloom         0xff   0   probes (low 5 bits)   0   0
//   Ribbon        0xfe   seed   rows / 128 (3 bytes, the lowest first)
inline BuiltinBlock ParseBuiltinBlock(std::string_view block) {
  if (block.size() <= BuiltinBlock::kMetadataBytes) {
    return {BuiltinKind::kEmpty};
  }
  block.remove_prefix(block.size() - BuiltinBlock::kMetadataBytes);
  const auto byte = [block](size_t index) -> size_t {
    return static_cast<unsigned char>(block[index]);
  };
  const size_t marker = byte(0);
  if (marker == 0) return {BuiltinKind::kMatchAll};
  if (marker <= 0x7f) return {BuiltinKind::kLegacyBloom, marker};
  if (marker == 0xff) return {BuiltinKind::kBloom, byte(2) & 31};
  if (marker != 0xfe) return {};
  return {BuiltinKind::kRibbon, 0,
          128 * (byte(2) | byte(3) << 8 | byte(4) << 16)};
}

// The share of absent keys that the block is expected to match, with no need to
// know its keys. Reads at most 256 KiB of it. For legacy Bloom, whose probes
// are not independent, it is too low: by a fifth at 10 bits per key.
inline double BuiltinBlockRate(std::string_view block) {
  const BuiltinBlock parsed = ParseBuiltinBlock(block);
  if (parsed.kind == BuiltinKind::kEmpty) return 0;
  block.remove_suffix(BuiltinBlock::kMetadataBytes);
  if (parsed.ribbon_rows != 0) {
    // Each column halves the rate. At 6.25, a quarter of the rows have seven.
    const double columns = 8.0 * block.size() / parsed.ribbon_rows;
    const double whole = std::floor(columns);
    return std::exp2(-whole) * (1 - (columns - whole) / 2);
  }
  // A key matches if all its probes, which share a cache line, find a set bit.
  constexpr size_t kLineBytes = 64;
  const size_t lines = block.size() / kLineBytes;
  if (parsed.probes == 0 || lines == 0) return 1;
  const size_t samples = std::min<size_t>(lines, 4096);
  double sum = 0;
  for (size_t i = 0; i < samples; ++i) {
    const char* line = block.data() + i * lines / samples * kLineBytes;
    size_t set = 0;
    for (size_t at = 0; at < kLineBytes; at += sizeof(uint64_t)) {
      uint64_t word = 0;
      std::memcpy(&word, line + at, sizeof(word));
      set += std::bitset<64>(word).count();
    }
    sum += std::pow(set / (8.0 * kLineBytes), parsed.probes);
  }
  return sum / samples;
}

}  // namespace aleph::internal

// Parses the 5 bytes of metadata that end a block of RocksDB's own Bloom and
// Ribbon filters.

#pragma once

#include <cstddef>
#include <string_view>

namespace aleph::internal {

enum class BuiltinKind {
  kEmpty,        // Built from no keys, so it matches no key.
  kMatchAll,     // Matches every key.
  kLegacyBloom,  // Written with a format_version under 5.
  kBloom,
  kRibbon,
  kUnknown,
};

struct BuiltinBlock {
  static constexpr size_t kMetadataBytes = 5;

  BuiltinKind kind = BuiltinKind::kUnknown;
  size_t probes = 0;       // Bloom: the bits that a key sets.
  size_t ribbon_rows = 0;  // Ribbon: its rows, a few more than its keys.
};

// What RocksDB's own builders write for a filter that matches every key: zeroed
// metadata, after one byte so that the block is not taken for empty.
inline constexpr std::string_view kBuiltinMatchAll{
    "\0\0\0\0\0\0", 1 + BuiltinBlock::kMetadataBytes};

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

}  // namespace aleph::internal

// The last bytes of every sealed block. docs/formats.md gives both versions.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace aleph::internal {

// These values are stored.
enum class BlockKind : uint8_t {
  kUnknown = 0,  // Not ours, damaged or newer: matches everything.
  kEmpty = 1,
  kMatchAll = 2,
  kQuotient = 3,
  kCompact = 4,
};

struct Trailer {
  BlockKind kind = BlockKind::kUnknown;
  // Version 2 is shorter, and release 1.0 does not read it.
  uint8_t version = 1;
  // 1 if it holds a checksum of the whole block, which takes version 2.
  uint8_t has_checksum = 0;
  // A hash is cut to this many bits, its cell, before the layout sees it.
  uint8_t cell_bits = 0;
  // The wide prefixes at the start of the block.
  uint32_t wide = 0;
  // The parts divide the hash range evenly.
  uint32_t parts = 0;
  // Each layout gives these a meaning.
  uint32_t layout_word = 0;
  uint8_t layout_byte = 0;
};

// So this many bytes after any body are readable.
inline constexpr size_t kLeastTrailerBytes = 15;
size_t TrailerBytes(const Trailer& trailer);

// Fills the last TrailerBytes() of a block of `size` bytes, once the rest is
// final.
void WriteTrailer(const Trailer& trailer, char* block, size_t size);

// The kind is kUnknown unless the magic, the version and the trailer's own
// check hold.
Trailer ReadTrailer(std::string_view block);

// A block taken apart.
struct Sections {
  Trailer trailer;
  std::string_view wide;
  std::string_view body;
};
// The kind is also kUnknown if the fields that all layouts share are
// impossible.
Sections SplitBlock(std::string_view block);

// Reads the whole block. Requires that its trailer has a checksum.
bool ChecksumHolds(std::string_view block);

// Whether any release of aleph wrote this block, a later one included.
bool HasAlephMagic(std::string_view block);

// A block of kind kEmpty or kMatchAll, in static storage.
std::string_view TrivialBlock(BlockKind kind);

}  // namespace aleph::internal

// The trailer that ends every filter block. docs/formats.md specifies both of
// its versions.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace aleph::internal {

// These values are stored in blocks, and must not change.
enum class BlockKind : uint8_t {
  kUnknown = 0,  // Not aleph's, damaged, or newer. Matches every key.
  kEmpty = 1,
  kMatchAll = 2,
  kQuotient = 3,
  kCompact = 4,
};

struct Trailer {
  BlockKind kind = BlockKind::kUnknown;
  // Version 2 is shorter, and release 1.0 does not read it.
  uint8_t version = 1;
  // 1 if the trailer has a checksum of the rest of the block, which requires
  // version 2.
  uint8_t has_checksum = 0;
  // The length of a cell: a hash is truncated to this many bits before the
  // layout uses it.
  uint8_t cell_bits = 0;
  // The number of entries in the wide list, which starts the block.
  uint32_t wide = 0;
  // The number of equal parts that the range of hashes is divided into.
  uint32_t parts = 0;
  // The meaning of these two fields depends on the layout.
  uint32_t layout_word = 0;
  uint8_t layout_byte = 0;
};

// The size of the shortest trailer. Readers rely on this many bytes being
// readable after any body.
inline constexpr size_t kMinTrailerBytes = 15;
size_t TrailerBytes(const Trailer& trailer);

// Writes the last TrailerBytes() of a block of `size` bytes. The rest of the
// block must already be final.
void WriteTrailer(const Trailer& trailer, char* block, size_t size);

// The result's kind is kUnknown unless the magic string, the version and the
// trailer's own check value are all valid.
Trailer ReadTrailer(std::string_view block);

// The three sections of a block.
struct Sections {
  Trailer trailer;
  std::string_view wide;
  std::string_view body;
};
// As with ReadTrailer(), the kind is kUnknown for a bad trailer, and also if a
// field that all layouts use has an impossible value.
Sections SplitBlock(std::string_view block);

// Verifies the checksum of the whole block. Requires that the trailer has one.
bool ChecksumHolds(std::string_view block);

// Whether any release of aleph wrote this block, a later one included.
bool HasAlephMagic(std::string_view block);

// A block of kind kEmpty or kMatchAll, in static storage.
std::string_view TrivialBlock(BlockKind kind);

}  // namespace aleph::internal

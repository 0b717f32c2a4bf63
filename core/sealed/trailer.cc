#include "core/sealed/trailer.h"

#include <array>

#include "core/bits.h"
#include "core/hash.h"
#include "core/table/prefix.h"

namespace aleph::internal {
namespace {

// In both versions, a trailer is its fields followed by an ending with these
// offsets.
constexpr size_t kCheckAt = 0;
constexpr size_t kVersionAt = 4;
constexpr size_t kMagicAt = 5;
// A zero five bytes from the end makes RocksDB's own reader match everything.
constexpr std::string_view kMagic("\0alef", 5);
constexpr size_t kEndingBytes = kMagicAt + kMagic.size();

// The offsets of version 1's fields.
constexpr size_t kWideAt = 0;
constexpr size_t kPartsAt = 4;
constexpr size_t kLayoutWordAt = 8;
constexpr size_t kLayoutByteAt = 12;
constexpr size_t kCellBitsAt = 13;
constexpr size_t kKindAt = 14;
constexpr size_t kFieldBytes = 15;

// In version 2, these flags are in the same byte as the kind.
constexpr uint8_t kHasWide = 0x40;
constexpr uint8_t kHasChecksum = 0x80;

// The trailer's own check value. It is seeded with the block's size, so that it
// also detects a block that has lost bytes at the front.
uint32_t FieldsCheck(std::string_view fields, uint8_t version, size_t size) {
  return static_cast<uint32_t>(XXH3_64bits_withSeed(
      fields.data(), fields.size(), version == 1 ? size : ~size));
}

// Writes a varint, last byte first. Version 2's fields are read from the end,
// so a number's lowest 7 bits come last, and a byte's top bit says that another
// byte comes before it: 300, which is 2 * 128 + 44, is the bytes 2 and 128 +
// 44.
template <typename PutByte>
void PutNumber(uint32_t number, const PutByte& put) {
  for (; number > 0x7f; number >>= 7) put((number & 0x7f) | 0x80);
  put(number);
}

// Calls `put` with each byte of version 2's fields, last byte first. The
// checksum is left out.
template <typename PutByte>
void PutShortFields(const Trailer& trailer, const PutByte& put) {
  put(static_cast<uint8_t>(trailer.kind) | (trailer.wide != 0 ? kHasWide : 0) |
      (trailer.has_checksum != 0 ? kHasChecksum : 0));
  put(trailer.cell_bits);
  put(trailer.layout_byte);
  PutNumber(trailer.layout_word, put);
  PutNumber(trailer.parts, put);
  if (trailer.wide != 0) PutNumber(trailer.wide, put);
}

// Parses version 2's fields and removes them from the end of `rest`. The kind
// is kUnknown if they are truncated, or longer than PutShortFields() would make
// them.
Trailer TakeShortFields(std::string_view& rest) {
  const size_t before = rest.size();
  const auto byte = [&]() -> uint8_t {
    if (rest.empty()) return 0;
    const char last = rest.back();
    rest.remove_suffix(1);
    return static_cast<uint8_t>(last);
  };
  const auto number = [&] {
    uint32_t value = 0;
    for (int shift = 0; shift < 32; shift += 7) {
      const uint32_t next = byte();
      value |= (next & 0x7f) << shift;
      if (next <= 0x7f) break;
    }
    return value;
  };
  Trailer trailer;
  trailer.version = 2;
  const uint8_t tag = byte();
  trailer.kind = static_cast<BlockKind>(tag & ~(kHasWide | kHasChecksum));
  trailer.has_checksum = (tag & kHasChecksum) != 0 ? 1 : 0;
  trailer.cell_bits = byte();
  trailer.layout_byte = byte();
  trailer.layout_word = number();
  trailer.parts = number();
  if ((tag & kHasWide) != 0) trailer.wide = number();
  for (int i = 0; i < 8 * trailer.has_checksum; ++i) byte();
  const size_t taken = before - rest.size();
  return taken + kEndingBytes == TrailerBytes(trailer) ? trailer : Trailer{};
}

Trailer TakeFields(std::string_view& rest) {
  if (rest.size() < kFieldBytes) return {};
  rest.remove_suffix(kFieldBytes);
  const char* in = rest.data() + rest.size();
  Trailer trailer;
  trailer.wide = Load<uint32_t>(in + kWideAt);
  trailer.parts = Load<uint32_t>(in + kPartsAt);
  trailer.layout_word = Load<uint32_t>(in + kLayoutWordAt);
  trailer.layout_byte = Load<uint8_t>(in + kLayoutByteAt);
  trailer.cell_bits = Load<uint8_t>(in + kCellBitsAt);
  trailer.kind = Load<BlockKind>(in + kKindAt);
  return trailer;
}

auto TrailerOnly(BlockKind kind) {
  std::array<char, kFieldBytes + kEndingBytes> block{};
  Trailer trailer;
  trailer.kind = kind;
  WriteTrailer(trailer, block.data(), block.size());
  return block;
}

}  // namespace

size_t TrailerBytes(const Trailer& trailer) {
  if (trailer.version == 1) return kFieldBytes + kEndingBytes;
  size_t bytes = kEndingBytes + (trailer.has_checksum != 0 ? 8 : 0);
  PutShortFields(trailer, [&](uint32_t /*byte*/) { ++bytes; });
  return bytes;
}

void WriteTrailer(const Trailer& trailer, char* block, size_t size) {
  const size_t front = size - TrailerBytes(trailer);
  char* const fields = block + front;
  char* const ending = block + size - kEndingBytes;
  if (trailer.version == 1) {
    Put(fields + kWideAt, trailer.wide);
    Put(fields + kPartsAt, trailer.parts);
    Put(fields + kLayoutWordAt, trailer.layout_word);
    Put(fields + kLayoutByteAt, trailer.layout_byte);
    Put(fields + kCellBitsAt, trailer.cell_bits);
    Put(fields + kKindAt, trailer.kind);
  } else {
    char* out = ending;
    PutShortFields(trailer,
                   [&](uint32_t byte) { *--out = static_cast<char>(byte); });
    if (trailer.has_checksum != 0) Put(fields, Hash({block, front}));
  }
  Put(ending + kCheckAt, FieldsCheck({fields, size - front - kEndingBytes},
                                     trailer.version, size));
  Put(ending + kVersionAt, trailer.version);
  kMagic.copy(ending + kMagicAt, kMagic.size());
}

Trailer ReadTrailer(std::string_view block) {
  if (block.size() < kEndingBytes || !HasAlephMagic(block)) return {};
  const std::string_view front = block.substr(0, block.size() - kEndingBytes);
  const char* ending = front.data() + front.size();
  const auto version = Load<uint8_t>(ending + kVersionAt);
  if (version != 1 && version != 2) return {};
  std::string_view rest = front;
  const Trailer trailer =
      version == 1 ? TakeFields(rest) : TakeShortFields(rest);
  return Load<uint32_t>(ending + kCheckAt) ==
                 FieldsCheck(front.substr(rest.size()), version, block.size())
             ? trailer
             : Trailer{};
}

Sections SplitBlock(std::string_view block) {
  const Trailer trailer = ReadTrailer(block);
  if (trailer.kind == BlockKind::kUnknown) return {};
  if (trailer.kind == BlockKind::kEmpty ||
      trailer.kind == BlockKind::kMatchAll) {
    return block == TrivialBlock(trailer.kind) ? Sections{trailer, {}, {}}
                                               : Sections{};
  }
  const size_t wide_bytes = size_t{8} * trailer.wide;
  block.remove_suffix(TrailerBytes(trailer));
  if (trailer.parts == 0 || trailer.cell_bits == 0 ||
      trailer.cell_bits > kMaxPrefixBits || wide_bytes > block.size()) {
    return {};
  }
  return {trailer, block.substr(0, wide_bytes), block.substr(wide_bytes)};
}

bool ChecksumHolds(std::string_view block) {
  block.remove_suffix(TrailerBytes(ReadTrailer(block)));
  return Load<uint64_t>(block.data() + block.size()) == Hash(block);
}

bool HasAlephMagic(std::string_view block) {
  return block.size() >= kMagic.size() &&
         block.substr(block.size() - kMagic.size()) == kMagic;
}

std::string_view TrivialBlock(BlockKind kind) {
  static const auto kEmptyBlock = TrailerOnly(BlockKind::kEmpty);
  static const auto kMatchAllBlock = TrailerOnly(BlockKind::kMatchAll);
  const auto& block = kind == BlockKind::kEmpty ? kEmptyBlock : kMatchAllBlock;
  return {block.data(), block.size()};
}

}  // namespace aleph::internal

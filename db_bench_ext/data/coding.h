// Decodes the numbers, strings and checksums of RocksDB's MANIFEST and SST
// files.

#pragma once

#include <rocksdb/file_checksum.h>

#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace aleph::bench {

// Thrown for bytes that RocksDB would not have written.
struct Damaged : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Reads consecutive fields. Throws Damaged if one runs past the end.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : rest_(bytes) {}

  size_t Left() const { return rest_.size(); }

  std::string_view Bytes(uint64_t count) {
    if (count > rest_.size()) throw Damaged("a field is cut short");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  // A little-endian number.
  uint64_t Fixed(int bytes) {
    uint64_t value = 0;
    for (int i = 0; i < bytes; ++i) {
      value |= uint64_t{static_cast<uint8_t>(Bytes(1)[0])} << (8 * i);
    }
    return value;
  }

  // Seven bits a byte, the lowest first. The top bit says that more follow.
  uint64_t Varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint64_t byte = Fixed(1);
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    throw Damaged("a number is too long");
  }

  // A length, then that many bytes.
  std::string_view Text() { return Bytes(Varint()); }

 private:
  std::string_view rest_;
};

// CRC-32C as RocksDB stores it: rotated, plus a constant.
inline uint32_t StoredCrc(std::string_view bytes) {
  const auto generator =
      rocksdb::GetFileChecksumGenCrc32cFactory()->CreateFileChecksumGenerator(
          {});
  generator->Update(bytes.data(), bytes.size());
  generator->Finalize();
  const uint32_t crc =
      __builtin_bswap32(Cursor(generator->GetChecksum()).Fixed(4));
  return (crc >> 15 | crc << 17) + 0xa282ead8;
}

}  // namespace aleph::bench

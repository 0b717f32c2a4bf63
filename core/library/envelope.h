// What every version of the saved filter has around its body: a magic word, a
// version and a size before it, and a checksum after. Both classes stream.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/hash.h"

namespace aleph::internal {

// Takes the next bytes.
using ByteSink = std::function<void(std::string_view bytes)>;
// Reads `count` bytes, or fewer at the end, and returns how many.
using ByteSource = std::function<size_t(char* to, size_t count)>;

// Throws a FormatError that names `cause`.
[[noreturn]] void RefuseToLoad(const std::string& cause);

class EnvelopeWriter {
 public:
  static constexpr size_t kHeaderBytes = 20;
  static constexpr size_t kChecksumBytes = 8;

  EnvelopeWriter(uint32_t version, uint64_t body_bytes, ByteSink sink);

  void Write(std::string_view bytes);
  void Finish();

 private:
  XXH3_state_t checksum_;
  ByteSink sink_;
};

// Every method throws FormatError. It reads no byte past the checksum.
class EnvelopeReader {
 public:
  // Accepts versions 1 to `newest`. `available` is all that the source has.
  EnvelopeReader(uint32_t newest, std::optional<uint64_t> available,
                 ByteSource source);

  uint32_t version() const { return version_; }
  uint64_t size() const { return size_; }

  template <typename T>
  T Next() {
    if (buffer_.size() - next_ < sizeof(T)) ReadAhead(sizeof(T));
    next_ += sizeof(T);
    return Load<T>(&buffer_[next_ - sizeof(T)]);
  }
  // Unsigned LEB128 of up to 63 bits.
  uint64_t Varint();

  // The bytes of the body that Next() has yet to give.
  uint64_t Left() const { return unread_ + (buffer_.size() - next_); }
  // Fetches that many of them, which proves that the source has them.
  void ReadAhead(uint64_t count);
  // Skips them, and checks the checksum.
  void Finish();

 private:
  void Fetch(char* to, size_t count);

  XXH3_state_t checksum_;
  ByteSource source_;
  std::vector<char> buffer_;
  size_t next_ = 0;
  uint64_t fetched_ = 0;
  uint64_t unread_ = 0;  // Of the body, in the source.
  uint64_t size_ = 0;
  uint32_t version_ = 0;
};

}  // namespace aleph::internal

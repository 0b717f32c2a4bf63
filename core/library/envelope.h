// The framing that every version of the saved filter has: a magic string, a
// version and a size before the body, and a checksum after it. The writer and
// the reader both work on a stream, without holding the whole body.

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

// Receives the next bytes of the output.
using ByteSink = std::function<void(std::string_view bytes)>;
// Reads `count` bytes, or fewer if the input ends, and returns how many it
// read.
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

// Every method may throw FormatError. No byte past the checksum is read.
class EnvelopeReader {
 public:
  // Accepts versions 1 to `newest`. `available` is the size of the source, if
  // that is known.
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

  // The bytes of the body that Next() has not returned yet.
  uint64_t Left() const { return unread_ + (buffer_.size() - next_); }
  // Buffers the next `count` bytes of the body, which proves that the source
  // really has them.
  void ReadAhead(uint64_t count);
  // Skips the rest of the body, and verifies the checksum.
  void Finish();

 private:
  void Fetch(char* to, size_t count);

  XXH3_state_t checksum_;
  ByteSource source_;
  std::vector<char> buffer_;
  size_t next_ = 0;
  uint64_t fetched_ = 0;
  uint64_t unread_ = 0;  // Bytes of the body not yet fetched.
  uint64_t size_ = 0;
  uint32_t version_ = 0;
};

}  // namespace aleph::internal

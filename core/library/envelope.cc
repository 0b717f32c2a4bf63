#include "core/library/envelope.h"

#include <algorithm>
#include <array>
#include <utility>

#include "aleph/filter.h"

namespace aleph::internal {
namespace {

constexpr std::string_view kSavedMagic = "alephflt";
constexpr size_t kSavedVersionAt = 8;
constexpr size_t kSavedSizeAt = 12;
constexpr size_t kEnvelopeBytes =
    EnvelopeWriter::kHeaderBytes + EnvelopeWriter::kChecksumBytes;
constexpr uint64_t kBytesPerFetch = 16384;

[[noreturn]] void RefuseSize(uint64_t actual, uint64_t claimed) {
  RefuseToLoad(
      std::string(claimed > actual ? "it is truncated: " : "it is too long: ") +
      std::to_string(actual) + " bytes, where its header says " +
      std::to_string(claimed));
}

}  // namespace

void RefuseToLoad(const std::string& cause) {
  throw FormatError("aleph: cannot load the filter: " + cause);
}

EnvelopeWriter::EnvelopeWriter(uint32_t version, uint64_t body_bytes,
                               ByteSink sink)
    : checksum_(), sink_(std::move(sink)) {
  XXH3_64bits_reset(&checksum_);
  std::array<char, kHeaderBytes> header;
  kSavedMagic.copy(header.data(), kSavedMagic.size());
  Put(&header[kSavedVersionAt], version);
  Put<uint64_t>(&header[kSavedSizeAt], body_bytes + kEnvelopeBytes);
  Write({header.data(), header.size()});
}

void EnvelopeWriter::Write(std::string_view bytes) {
  XXH3_64bits_update(&checksum_, bytes.data(), bytes.size());
  sink_(bytes);
}

void EnvelopeWriter::Finish() {
  const uint64_t checksum = XXH3_64bits_digest(&checksum_);
  sink_({reinterpret_cast<const char*>(&checksum), sizeof checksum});
}

EnvelopeReader::EnvelopeReader(uint32_t newest,
                               std::optional<uint64_t> available,
                               ByteSource source)
    : checksum_(), source_(std::move(source)) {
  std::array<char, EnvelopeWriter::kHeaderBytes> header{};
  fetched_ = source_(header.data(), header.size());
  const std::string_view start(header.data(),
                               std::min<size_t>(fetched_, kSavedMagic.size()));
  if (start != kSavedMagic.substr(0, start.size())) {
    RefuseToLoad("these bytes are not a saved aleph filter");
  }
  if (fetched_ < header.size()) RefuseToLoad("it is truncated");
  version_ = Load<uint32_t>(&header[kSavedVersionAt]);
  if (version_ == 0 || version_ > newest) {
    RefuseToLoad("it has format version " + std::to_string(version_) +
                 ", and this release reads versions 1 to " +
                 std::to_string(newest));
  }
  size_ = Load<uint64_t>(&header[kSavedSizeAt]);
  if (available && *available != size_) RefuseSize(*available, size_);
  if (size_ < kEnvelopeBytes) RefuseToLoad("it is truncated");
  unread_ = size_ - kEnvelopeBytes;
  XXH3_64bits_reset(&checksum_);
  XXH3_64bits_update(&checksum_, header.data(), header.size());
}

uint64_t EnvelopeReader::Varint() {
  uint64_t value = 0;
  for (int shift = 0; shift < 63; shift += 7) {
    const uint64_t byte = Next<uint8_t>();
    value |= (byte & 127) << shift;
    if (byte < 128) return value;
  }
  RefuseToLoad("a number has more than 63 bits");
}

void EnvelopeReader::ReadAhead(uint64_t count) {
  if (count > Left()) RefuseToLoad("it is truncated");
  // Move the unread bytes to a new buffer, so that a large buffer from an
  // earlier call is freed.
  buffer_ = std::vector<char>(buffer_.data() + next_,
                              buffer_.data() + buffer_.size());
  next_ = 0;
  while (buffer_.size() < count) {
    const size_t more = std::min(unread_, kBytesPerFetch);
    buffer_.resize(buffer_.size() + more);
    char* added = &buffer_[buffer_.size() - more];
    Fetch(added, more);
    XXH3_64bits_update(&checksum_, added, more);
    unread_ -= more;
  }
}

void EnvelopeReader::Finish() {
  for (next_ = buffer_.size(); unread_ != 0; next_ = buffer_.size()) {
    ReadAhead(1);
  }
  std::array<char, EnvelopeWriter::kChecksumBytes> stored;
  Fetch(stored.data(), stored.size());
  if (Load<uint64_t>(stored.data()) != XXH3_64bits_digest(&checksum_)) {
    RefuseToLoad("it is damaged: the checksum does not match");
  }
}

void EnvelopeReader::Fetch(char* to, size_t count) {
  const size_t got = source_(to, count);
  fetched_ += got;
  if (got != count) RefuseSize(fetched_, size_);
}

}  // namespace aleph::internal

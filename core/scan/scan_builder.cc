#include "core/scan/scan_builder.h"

#include <algorithm>
#include <utility>

#include "core/scan/key_code.h"
#include "core/scan/trie.h"

namespace aleph::internal::scan {
namespace {

// A query reads a whole batch for its checksum, so a batch should be about this
// large. Its separator, key code and index entry then add 3 to 10%.
constexpr double kBatchBits = 8192;
// That is this many keys at 16 bits each, and at 2.
constexpr size_t kLeastBatchKeys = 512;
constexpr size_t kMostBatchKeys = 4096;

constexpr size_t kMostFilterBytes = size_t{1} << 30;

// The 4 bytes from `at` on as a number, with zeros past the key's end.
uint32_t NumberAt(std::string_view key, size_t at) {
  const uint64_t bytes = __builtin_bswap32(Load<uint32_t>(key.data() + at));
  const size_t missing = 4 - std::min<size_t>(key.size() - at, 4);
  return bytes >> 8 * missing << 8 * missing;
}

// The logarithm of the distance from `a` to `b`, in sixteenths of a bit and
// plus a constant. It has 16 bits.
uint32_t GapWidth(std::string_view a, std::string_view b) {
  const size_t common = CommonBytes(a, b);
  const auto distance =
      static_cast<float>(NumberAt(b, common) - NumberAt(a, common));
  // These bits of a float are its exponent, and the first 4 of its fraction.
  const auto exponent =
      Load<uint32_t>(reinterpret_cast<const char*>(&distance));
  return (exponent >> 19) + 8 * 16 * (kMostKeyBytes - common);
}

void AppendField(size_t value, std::string& out) {
  out.resize(out.size() + sizeof(Field));
  Put(&out[out.size() - sizeof(Field)], static_cast<Field>(value));
}

}  // namespace

ScanBuilder::ScanBuilder(Cap cap) : cap_(std::move(cap)) {}

void ScanBuilder::Add(std::string_view key) {
  key = key.substr(0, kMostKeyBytes);
  // Held keys are written only when another comes, so one is always held.
  const int order = Held() == 0 ? 1 : Compare(key, Key(Held() - 1));
  failed_ = failed_ || order < 0;
  if (failed_ || order == 0) return;
  if (Held() == kMostBatchKeys) WriteHeldKeys();
  const size_t start = key_starts_.back();
  const size_t room = start + key.size() + kKeyOverread;
  if (room > key_bytes_.size()) key_bytes_.resize(room + room / 2);
  std::copy(key.begin(), key.end(), key_bytes_.begin() + start);
  key_starts_.push_back(start + key.size());
}

void ScanBuilder::WriteHeldKeys() {
  const double cap = cap_(Key(0), Key(Held() - 1));
  const auto most_keys = static_cast<size_t>(std::clamp<double>(
      kBatchBits / std::max(cap, 1.0), kLeastBatchKeys, kMostBatchKeys));
  const size_t batches = CeilDiv(Held(), most_keys);
  // The first keys pay for the header and the end. The last key is not known
  // yet, and so gets twice the length of one of these.
  if (offsets_.empty()) {
    spare_bytes_ -= static_cast<double>(kHeader.size() + 2 * Key(0).size() + 1 +
                                        2 * sizeof(Field));
  }
  for (size_t batch = 0; batch < batches; ++batch) {
    const size_t begin = batch * Held() / batches;
    const size_t end = (batch + 1) * Held() / batches;
    offsets_.push_back(filter_.size());
    if (cap < kNoCap) {
      WriteCapped(begin, end, cap);
    } else {
      keys_.clear();
      filled_.clear();
      for (size_t i = begin; i < end; ++i) keys_.push_back(Key(i));
      WriteBatch(begin);
    }
    last_written_ = Key(end - 1);
  }
  key_starts_.resize(1);
  failed_ = filter_.size() > kMostFilterBytes;
}

// Keeps the first and last keys, and the two keys around each of the widest
// gaps. Their cost is known only once they are written, so it may try again.
void ScanBuilder::WriteCapped(size_t begin, size_t end, double bits_per_key) {
  const size_t count = end - begin;
  // Each gap's width, and below that the index of the key after it.
  std::vector<uint32_t> gaps(count - 1);
  for (size_t i = 1; i < count; ++i) {
    gaps[i - 1] =
        GapWidth(Key(begin + i - 1), Key(begin + i)) * kMostBatchKeys + i;
  }
  // A debt is paid back, but savings are not kept, so that batches stay small.
  const double room =
      std::min(spare_bytes_, 0.0) + bits_per_key * count / 8 - kIndexEntryBytes;
  // Aim a little low, so that a second try is rare.
  const auto gaps_that_fit = [&] {
    return static_cast<size_t>(
        std::clamp<double>(0.9 * room / bytes_per_gap_, 0, count - 1));
  };
  std::vector<uint8_t> kept;
  size_t wanted = gaps_that_fit();
  for (bool first_try = true;; first_try = false) {
    std::nth_element(gaps.begin(), gaps.end() - wanted, gaps.end());
    kept.assign(count, 0);
    kept.front() = kept.back() = 1;
    std::for_each(gaps.end() - wanted, gaps.end(), [&](uint32_t gap) {
      kept[gap % kMostBatchKeys - 1] = kept[gap % kMostBatchKeys] = 1;
    });
    keys_.clear();
    filled_.clear();
    for (size_t i = 0; i < count; ++i) {
      if (kept[i] == 0) continue;
      keys_.push_back(Key(begin + i));
      filled_.push_back(i != 0 && kept[i - 1] == 0 ? 1 : 0);
    }
    if (keys_.size() == count) filled_.clear();
    filter_.resize(offsets_.back());
    WriteBatch(begin);

    const auto bytes = static_cast<double>(filter_.size() - offsets_.back());
    spare_bytes_ = room - bytes;
    if (wanted == 0) return;
    bytes_per_gap_ = bytes / wanted;
    const size_t tried = std::exchange(wanted, gaps_that_fit());
    const bool much_too_few = first_try && wanted > tried + tried / 4;
    if (bytes <= room && !much_too_few) return;
  }
}

// Writes `keys_`, the first of which is the held key `begin`.
void ScanBuilder::WriteBatch(size_t begin) {
  const std::string_view first = Key(begin);
  std::string description;
  const CodedKeys coded = ChooseKeyCode(keys_, kLeafBits, description, codes_);
  // The first batch's separator is the filter's exact lower end.
  size_t separator = first.size();
  if (offsets_.size() > 1) separator = CommonBytes(first, last_written_) + 1;
  AppendKey(first.substr(0, std::max(separator, coded.prefix_bytes)));
  filter_ += description;
  WriteTrie(codes_, coded.bits, filled_, filter_);
}

void ScanBuilder::AppendKey(std::string_view key) {
  filter_ += static_cast<char>(key.size());
  filter_ += key;
}

std::string ScanBuilder::Finish() {
  if (failed_ || Held() == 0) return "";
  WriteHeldKeys();
  const size_t batches = offsets_.size();
  offsets_.push_back(filter_.size());
  AppendKey(last_written_);
  for (size_t i = 0; i < batches; ++i) {
    const size_t next = offsets_[i + 1];
    const size_t end = next + 1 + static_cast<uint8_t>(filter_[next]);
    const Field checksum = Checksum(
        std::string_view(filter_).substr(offsets_[i], end - offsets_[i]),
        end - next - 1, i, batches);
    AppendField(offsets_[i], filter_);
    AppendField(checksum, filter_);
  }
  AppendField(offsets_.back(), filter_);
  AppendField(batches, filter_);
  return failed_ ? "" : std::move(filter_);
}

}  // namespace aleph::internal::scan

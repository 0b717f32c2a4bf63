#include "core/scan/scan_reader.h"

#include <algorithm>
#include <optional>

#include "core/scan/format.h"
#include "core/scan/key_code.h"
#include "core/scan/trie.h"

namespace aleph::internal::scan {
namespace {

// A batch whose checksum is right.
struct Batch {
  bool MayMatch(std::string_view begin, std::string_view end) const {
    std::string_view trie = body;
    const std::optional<KeyCode> code = KeyCode::Parse(separator, trie);
    CodeRange range;
    return !code || (code->Map(begin, end, range) && TrieMayMatch(trie, range));
  }

  std::string_view separator;
  std::string_view body;
  std::string_view next;  // The next separator, or the filter's last key.
};

class FilterView {
 public:
  explicit FilterView(std::string_view filter) {
    constexpr size_t kTailBytes = 2 * sizeof(Field);
    if (filter.size() < kHeader.size() + kTailBytes ||
        filter.substr(0, kHeader.size()) != kHeader) {
      return;
    }
    const size_t count = Load<Field>(&filter[filter.size() - sizeof(Field)]);
    const size_t index_bytes = count * kIndexEntryBytes + kTailBytes;
    if (index_bytes >= filter.size() - kHeader.size()) return;
    batches_ = count;
    records_ = filter.substr(0, filter.size() - index_bytes);
  }

  // 0 if the filter is invalid.
  size_t Batches() const { return batches_; }

  // Not yet checked, but safe to read.
  std::string_view Separator(size_t batch) const {
    const size_t offset = Offset(batch);
    return records_.substr(offset + 1, static_cast<uint8_t>(records_[offset]));
  }

  // The last batch whose separator is not after `key`, or else the first.
  size_t Find(std::string_view key) const {
    // Most steps need only the first 8 bytes, and then have no branch to guess.
    // The index follows the separators, so 8 bytes can be read at each.
    const auto head = [](const char* bytes, size_t size) {
      const uint64_t mask = size < 8 ? HighBits(8 * size) : kAllBits;
      return __builtin_bswap64(Load<uint64_t>(bytes)) & mask;
    };
    char padded[8] = {};
    const char* start = key.size() < 8 ? padded : key.data();
    if (key.size() < 8) key.copy(padded, 8);
    const uint64_t own = head(start, 8);
    size_t at = 0;
    for (size_t left = batches_; left > 1; left -= left / 2) {
      const std::string_view separator = Separator(at + left / 2);
      const uint64_t other = head(separator.data(), separator.size());
      bool later = other < own;
      if (ALEPH_UNLIKELY(other == own)) later = Compare(separator, key) <= 0;
      at += left / 2 & -static_cast<size_t>(later);
    }
    return at;
  }

  std::optional<Batch> Read(size_t batch) const {
    const std::string_view separator = Separator(batch);
    const std::string_view next = Separator(batch + 1);
    const char* begin = separator.data() - 1;
    const char* body = separator.data() + separator.size();
    if (body >= next.data()) return std::nullopt;
    const std::string_view summed(begin, next.data() + next.size() - begin);
    if (Checksum(summed, next.size(), batch, batches_) !=
        Load<Field>(Entry(batch) + sizeof(Field))) {
      return std::nullopt;
    }
    return Batch{separator, std::string_view(body, next.data() - 1 - body),
                 next};
  }

 private:
  const char* Entry(size_t batch) const {
    return records_.data() + records_.size() + batch * kIndexEntryBytes;
  }
  size_t Offset(size_t batch) const {
    return std::clamp<size_t>(Load<Field>(Entry(batch)), kHeader.size(),
                              records_.size() - 1);
  }

  std::string_view records_;  // All that comes before the index.
  size_t batches_ = 0;
};

}  // namespace

Answer Query(std::string_view filter, std::string_view begin,
             std::string_view end) {
  const FilterView view(filter);
  if (view.Batches() == 0) return Answer::kMayMatch;
  // A key that was cut is no greater for it, so `end` can stay whole.
  begin = begin.substr(0, kMostKeyBytes);

  size_t at = view.Find(begin);
  // The range can begin after one batch's keys, and end before the next one's.
  // If it reaches a third, it holds all the keys of the second.
  std::string_view covered = begin;
  for (const size_t third = at + 2; at < third; ++at) {
    const std::optional<Batch> batch = view.Read(at);
    if (!batch || (at != 0 && Compare(batch->separator, covered) > 0)) break;
    const bool last = at + 1 == view.Batches();
    if (last && Compare(batch->next, begin) < 0) return Answer::kAllKeysBefore;
    if (Compare(batch->separator, end) < 0 && batch->MayMatch(begin, end)) {
      break;
    }
    if (last || Compare(end, batch->next) <= 0) return Answer::kNoKey;
    covered = batch->next;
  }
  return Answer::kMayMatch;
}

bool IsIntact(std::string_view filter) {
  const FilterView view(filter);
  for (size_t i = 0; i < view.Batches(); ++i) {
    if (!view.Read(i)) return false;
  }
  return view.Batches() != 0;
}

}  // namespace aleph::internal::scan

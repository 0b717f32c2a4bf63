#include "core/levels/key_sample.h"

#include <new>
#include <utility>

namespace aleph::internal {

void KeySample::KeepLast() noexcept {
  if (kept_.size() == kMaxKeys) {
    for (size_t i = 1; i < kMaxKeys / 2; ++i) {
      kept_[i] = std::move(kept_[2 * i]);
    }
    kept_.resize(kMaxKeys / 2);
    stride_ *= 2;
  }
  next_ += stride_;
  try {
    kept_.push_back({std::string(Last()), last_hash_});
  } catch (const std::bad_alloc&) {
    out_of_memory_ = true;
  }
}

std::vector<SampledKey> KeySample::Sorted() const {
  if (out_of_memory_) throw std::bad_alloc();
  std::vector<SampledKey> keys = kept_;
  if (keys.back().hash != last_hash_) {
    keys.push_back({std::string(Last()), last_hash_});
  }

  // A key's prefix may follow the key, so such a pair says nothing of order.
  bool rises = false;
  bool falls = false;
  for (size_t i = 1; i < keys.size(); ++i) {
    const std::string& before = keys[i - 1].key;
    const std::string& after = keys[i].key;
    const size_t shared = std::min(before.size(), after.size());
    const int order = before.compare(0, shared, after, 0, shared);
    rises = rises || order < 0;
    falls = falls || order > 0;
  }
  std::sort(keys.begin(), keys.end(),
            [](const auto& a, const auto& b) { return a.key < b.key; });
  const bool cut_alike = keys.size() > 1 && keys[0].key == keys.back().key &&
                         keys[0].key.size() == kMaxKeyBytes;
  if ((rises && falls) || cut_alike) keys.clear();
  return keys;
}

KeyRange KeySample::TakeRange() {
  if (out_of_memory_) throw std::bad_alloc();
  KeyRange range{has_taken_ ? taken_ : kept_.front().key, std::string(Last())};
  taken_ = range.last;
  has_taken_ = true;
  if (range.last < range.first) std::swap(range.first, range.last);
  return range;
}

}  // namespace aleph::internal

#include "core/levels/key_sample.h"

#include <algorithm>
#include <new>
#include <utility>

namespace aleph::internal {

void KeySample::KeepLast() {
  const size_t index = hashes_.size();
  hashes_.push_back(last_.hash);
  hashes_sorted_ = false;
  if (index % stride_ != 0) return;
  if (kept_.size() == kMaxKeys) {
    for (size_t i = 1; i < kMaxKeys / 2; ++i) {
      kept_[i] = std::move(kept_[2 * i]);
    }
    kept_.resize(kMaxKeys / 2);
    stride_ *= 2;
  }
  kept_.push_back(last_);
}

std::vector<SampledKey> KeySample::Sorted() const {
  if (out_of_memory_) throw std::bad_alloc();
  std::vector<SampledKey> keys = kept_;
  if (keys.size() == 1 || keys.back().position != last_.position) {
    keys.push_back(last_);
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
  if (rises && falls) return {};
  std::sort(keys.begin(), keys.end(),
            [](const auto& a, const auto& b) { return a.key < b.key; });
  return keys;
}

bool KeySample::Has(uint64_t hash) {
  if (!std::exchange(hashes_sorted_, true)) {
    std::sort(hashes_.begin(), hashes_.end());
  }
  return std::binary_search(hashes_.begin(), hashes_.end(), hash);
}

}  // namespace aleph::internal

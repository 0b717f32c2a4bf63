// Builds a scan filter in one pass over ascending keys.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/scan/code.h"
#include "core/scan/format.h"

namespace aleph::internal::scan {

// From this many bits per key on, a cap is no limit.
inline constexpr double kNoCap = 32;

// Besides the filter so far, it holds at most 4,096 keys of 255 bytes. Methods
// throw std::bad_alloc, after which the builder must not be used.
class ScanBuilder {
 public:
  // Gives the most bits per key for the keys from `first` to `last`, which are
  // the next few thousand. To keep to it, the filter keeps only the widest gaps
  // between keys.
  using Cap =
      std::function<double(std::string_view first, std::string_view last)>;

  explicit ScanBuilder(Cap cap);

  // A key may be repeated.
  void Add(std::string_view key);

  // Empty if there is no key, if the keys did not ascend byte by byte, or if
  // the filter would pass 1 GiB.
  std::string Finish();

 private:
  std::string_view Key(size_t i) const {
    return {key_bytes_.data() + key_starts_[i],
            key_starts_[i + 1] - key_starts_[i]};
  }
  size_t Held() const { return key_starts_.size() - 1; }

  void WriteHeldKeys();
  void WriteCapped(size_t begin, size_t end, double bits_per_key);
  void WriteBatch(size_t begin);
  void AppendKey(std::string_view key);

  const Cap cap_;
  bool failed_ = false;

  // The keys that are not written yet, and the last one that is.
  std::vector<char> key_bytes_;
  std::vector<uint32_t> key_starts_ = {0};
  std::string last_written_;

  std::string filter_{kHeader};
  std::vector<Field> offsets_;  // Of each batch.
  // What the caps so far allow, less what their batches have taken.
  double spare_bytes_ = 0;
  // From the latest capped batch. At first, the cost of two leaves.
  double bytes_per_gap_ = 3;

  // The batch that is being written: its keys, and whether others have been
  // left out before each. They are members so that their memory is reused.
  std::vector<std::string_view> keys_;
  std::vector<uint8_t> filled_;
  std::vector<Code> codes_;
};

}  // namespace aleph::internal::scan

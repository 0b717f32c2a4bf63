// Answers RocksDB's queries from one filter block.

#pragma once

#include <cstddef>
#include <string_view>

#include "core/sealed/block_reader.h"
#include "plugin/compat/filter_bits.h"

namespace aleph::internal {

// Reads `block` in place, so it must outlive the reader. A block that is not
// understood matches every key. Thread-safe.
class BitsReader final : public rocks::FilterBitsReader {
 public:
  explicit BitsReader(std::string_view block) : reader_(block) {}

  bool MayMatch(const rocks::Slice& key) override {
    return reader_.MayContain(key.ToStringView());
  }

  void MayMatch(int count, rocks::Slice** keys, bool* results) override {
    reader_.MayContainEach([keys](size_t i) { return keys[i]->ToStringView(); },
                           static_cast<size_t>(count), results);
  }

 private:
  const BlockReader reader_;
};

}  // namespace aleph::internal

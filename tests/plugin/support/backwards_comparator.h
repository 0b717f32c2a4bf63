// A comparator that compares keys from their last byte to their first, so that
// its order is unrelated to bytewise order.

#pragma once

#include <rocksdb/comparator.h>
#include <rocksdb/slice.h>

#include <algorithm>
#include <string>

namespace aleph::test {

struct BackwardsComparator : rocksdb::Comparator {
  const char* Name() const override { return "app.Backwards"; }
  int Compare(const rocksdb::Slice& a, const rocksdb::Slice& b) const override {
    const char* in_a = a.data() + a.size();
    const char* in_b = b.data() + b.size();
    for (size_t left = std::min(a.size(), b.size()); left > 0; --left) {
      const int difference = static_cast<unsigned char>(*--in_a) -
                             static_cast<unsigned char>(*--in_b);
      if (difference != 0) return difference;
    }
    return (a.size() > b.size()) - (a.size() < b.size());
  }
  void FindShortestSeparator(std::string*,
                             const rocksdb::Slice&) const override {}
  void FindShortSuccessor(std::string*) const override {}
};

}  // namespace aleph::test

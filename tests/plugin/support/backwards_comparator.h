// A comparator that compares keys from their last byte to their first, so that
// its order is unrelated to bytewise order.

#pragma once

#include <rocksdb/comparator.h>
#include <rocksdb/slice.h>

#include <string>
#include <string_view>

namespace aleph::test {

struct BackwardsComparator : rocksdb::Comparator {
  const char* Name() const override { return "app.Backwards"; }
  int Compare(const rocksdb::Slice& a, const rocksdb::Slice& b) const override {
    const auto reversed = [](const rocksdb::Slice& key) {
      const std::string_view view = key.ToStringView();
      return std::string(view.rbegin(), view.rend());
    };
    return reversed(a).compare(reversed(b));
  }
  void FindShortestSeparator(std::string*,
                             const rocksdb::Slice&) const override {}
  void FindShortSuccessor(std::string*) const override {}
};

}  // namespace aleph::test

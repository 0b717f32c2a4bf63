// The iterator for seeks by prefix. Like RocksDB's memtable Bloom filter, it
// finds nothing for a prefix that is ruled out. RocksDB asks for this iterator
// exactly where it would use that filter, and then defines results only within
// the target's prefix.
//
// A rep's Seek() is called for more than the user's Seek(), though, and two
// kinds of call must be left to search:
//
//  - RocksDB makes SeekForPrev() out of it. If nothing is found, it goes to the
//    last entry and steps back until it passes the target. Filtering would give
//    the right answer, after a walk through the whole memtable.
//  - RocksDB seeks keys of its own choice when an iterator turns round, skips
//    many versions of a key, or passes a range deletion. Filtering those could
//    hide keys from a scan that the user began without a prefix. So an iterator
//    that has done anything but seek a prefix and go forward filters no more.

#pragma once

#include <string_view>

#include "plugin/compat/memtable_iterator.h"
#include "plugin/compat/seek_target.h"
#include "plugin/memtable/key_filter.h"

namespace aleph::internal {

class FilteredIterator final : public ForwardingIterator<FilteredIterator> {
 public:
  FilteredIterator(Iterator* wrapped, KeyFilter* filter)
      : ForwardingIterator(wrapped), filter_(filter) {}

 private:
  friend class ForwardingIterator<FilteredIterator>;

  bool MayFind(std::string_view target) {
    if (filter_ == nullptr) return true;
    const SeekOrigin origin = origins_.Of(target);
    const KeyFilter::Query query = filter_->SeekQuery(target);
    if (query.filter == nullptr || origin == SeekOrigin::kWithoutSnapshot) {
      filter_ = nullptr;
      return true;
    }
    return origin != SeekOrigin::kUser ||
           filter_->MayContain(Counters::kSeek, query);
  }

  void BeforeOtherMove() { filter_ = nullptr; }

  KeyFilter* filter_;  // Null once it filters no more.
  SeekOrigins origins_;
};

}  // namespace aleph::internal

// The memtable iterator for prefix seeks. If the filter rules out the target's
// key prefix, Seek() skips the search and leaves the iterator invalid, as it
// does with RocksDB's memtable Bloom filter. RocksDB asks for this iterator in
// exactly the cases where it would use that Bloom filter, and in those cases
// defines results only within the target's key prefix.
//
// RocksDB also calls MemTableRep::Iterator::Seek() for its own purposes, and
// two kinds of call must not be filtered:
//
//  - RocksDB implements SeekForPrev() with Seek(). If Seek() finds nothing,
//    RocksDB goes to the last entry and steps back until it passes the target.
//    A filtered Seek() would give the right answer, but only after a walk
//    through the whole memtable.
//  - RocksDB seeks keys of its own choice when an iterator changes direction,
//    skips many versions of a key, or passes a range deletion. Filtering those
//    seeks could hide keys from a scan that the user began without a key
//    prefix. So an iterator stops filtering permanently once it does anything
//    other than a prefix seek or Next().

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

  KeyFilter* filter_;  // Null once this iterator has stopped filtering.
  SeekOrigins origins_;
};

}  // namespace aleph::internal

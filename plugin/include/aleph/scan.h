// Range scans that skip the SST files with no key in the range.
//
//   options.table_properties_collector_factories.push_back(
//       aleph::NewScanFilterFactory());
//   ...
//   std::unique_ptr<rocksdb::Iterator> scan =
//       aleph::NewScan(*db, read_options, family, begin, end);
//   for (scan->SeekToFirst(); scan->Valid(); scan->Next()) ...
//
// This needs neither aleph's filter policy nor its memtable. The functions are
// thread-safe. They are inline so that they still work, unfiltered, if aleph
// declines to run (see RegisterPlugin() in <aleph/rocksdb.h>).

#pragma once

#include <rocksdb/comparator.h>
#include <rocksdb/db.h>
#include <rocksdb/iterator.h>
#include <rocksdb/table_properties.h>
#include <rocksdb/utilities/table_properties_collectors.h>
#include <rocksdb/utilities/transaction.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "aleph/c.h"
#include "aleph/scan_internal.h"

namespace aleph {

// Counts the files that scans came to, and how many of them they skipped.
using ScanStats = aleph_scan_stats_t;

namespace internal {

namespace rocks = ROCKSDB_NAMESPACE;

inline constexpr std::string_view kBytewiseName = "leveldb.BytewiseComparator";

// What the ReadOptions of one scan point to.
class ScanState {
 public:
  // Gives `options` bounds that this object owns.
  ScanState(rocks::ReadOptions& options, const rocks::Comparator& order,
            rocks::Slice begin, rocks::Slice end) {
    const auto before = [&](const rocks::Slice& a, const rocks::Slice& b) {
      return order.CompareWithoutTimestamp(a, false, b, false) < 0;
    };
    const rocks::Slice* lower = options.iterate_lower_bound;
    const rocks::Slice* upper = options.iterate_upper_bound;
    if (lower != nullptr && before(begin, *lower)) begin = *lower;
    if (upper != nullptr && before(*upper, end)) end = *upper;
    bytes_.reserve(begin.size() + end.size());
    bytes_.append(begin.data(), begin.size()).append(end.data(), end.size());
    begin_ = {bytes_.data(), begin.size()};
    end_ = {bytes_.data() + begin.size(), end.size()};
    options.iterate_lower_bound = &begin_;
    options.iterate_upper_bound = &end_;
    // With the last three, a skipped file could change the result: a tailing
    // iterator is rebuilt by other rules, and the two limits make a scan fail
    // according to what it has read.
    can_filter_ = order.Name() == kBytewiseName && begin.compare(end) < 0 &&
                  !options.tailing &&
                  options.max_skippable_internal_keys == 0 &&
                  options.read_tier != rocks::kBlockCacheTier;
  }
  ScanState(const ScanState&) = delete;
  ScanState& operator=(const ScanState&) = delete;

  // Gives `options` the table_filter, or returns false if it cannot be used.
  bool AddFilter(rocks::ReadOptions& options, ScanStats* stats) {
    static const MaySkipFunction kMaySkip = TryGetMaySkip();
    if (kMaySkip == nullptr || !can_filter_) return false;
    callers_filter_ = ValueOf(options.table_filter);
    filter_ = [this, stats](const rocks::TableProperties& file) {
      if (callers_filter_ && !callers_filter_(file)) return false;
      const bool skip =
          kMaySkip(file, begin_.ToStringView(), end_.ToStringView());
      if (stats != nullptr) {
        stats->files_checked += 1;
        stats->files_skipped += skip ? 1 : 0;
      }
      return !skip;
    };
    Set(options.table_filter, filter_);
    return true;
  }

  void RemoveFilter(rocks::ReadOptions& options) const {
    options.table_filter = nullptr;
    if (callers_filter_) Set(options.table_filter, callers_filter_);
  }

 private:
  using Filter = std::function<bool(const rocks::TableProperties&)>;

  // After RocksDB 11.8, ReadOptions::table_filter is a pointer.
  static Filter ValueOf(const Filter& field) { return field; }
  static Filter ValueOf(const Filter* field) {
    return field != nullptr ? *field : nullptr;
  }
  static void Set(Filter& field, const Filter& value) { field = value; }
  static void Set(const Filter*& field, const Filter& value) { field = &value; }

  std::string bytes_;
  rocks::Slice begin_;
  rocks::Slice end_;
  bool can_filter_;
  Filter callers_filter_;
  Filter filter_;
};

// `open` makes an iterator from ReadOptions.
template <typename Open>
std::unique_ptr<rocks::Iterator> OpenScan(
    const Open& open, rocks::ReadOptions options,
    const rocks::ColumnFamilyHandle* family, const rocks::Slice& begin,
    const rocks::Slice& end, ScanStats* stats) {
  if (family == nullptr) {
    return std::unique_ptr<rocks::Iterator>(rocks::NewErrorIterator(
        rocks::Status::InvalidArgument("the scan's column family is null")));
  }
  auto state = std::make_unique<ScanState>(options, *family->GetComparator(),
                                           begin, end);
  const bool filtered = state->AddFilter(options, stats);
  std::unique_ptr<rocks::Iterator> scan(open(options));
  // RocksDB refuses a table_filter together with some of its options.
  if (filtered && (scan == nullptr || !scan->status().ok())) {
    state->RemoveFilter(options);
    scan.reset(open(options));
  }
  if (scan != nullptr) {
    scan->RegisterCleanup(
        [](void* own, void*) { delete static_cast<ScanState*>(own); },
        state.release(), nullptr);
  }
  return scan;
}

}  // namespace internal

// Returns a factory to add to table_properties_collector_factories. It stores a
// scan filter in the properties of each new SST file. The last level's filters
// take at most `last_level_bits_per_key`, where 32 or more means no limit, and
// the others 11 to 21. Give the database NewListener() too, so that a file
// with nothing beneath it counts as being in the last level. A negative limit,
// or NaN, fails the open where RocksDB checks its OPTIONS file. Elsewhere it
// acts as 2, and each file's line in the LOG has the error.
//
// The result is never null. If aleph declines to run, it is a collector of
// RocksDB's that is turned off.
inline std::shared_ptr<ROCKSDB_NAMESPACE::TablePropertiesCollectorFactory>
NewScanFilterFactory(double last_level_bits_per_key = 2) {
  if (auto own = internal::TryNewScanFilterFactory(last_level_bits_per_key)) {
    return own;
  }
  return ROCKSDB_NAMESPACE::NewCompactOnDeletionCollectorFactory(0, 0);
}

// Returns an iterator over the keys from `begin` up to but not including `end`.
// Its results are always those of db.NewIterator() with these bounds. Bounds
// and a table_filter in `options` apply as well. All bounds are copied, so
// changing them later has no effect on the iterator.
//
// If `stats` is not null, the iterator adds to it, without a lock. It must
// outlive the iterator.
inline std::unique_ptr<ROCKSDB_NAMESPACE::Iterator> NewScan(
    ROCKSDB_NAMESPACE::DB& db, const ROCKSDB_NAMESPACE::ReadOptions& options,
    ROCKSDB_NAMESPACE::ColumnFamilyHandle* family,
    const ROCKSDB_NAMESPACE::Slice& begin, const ROCKSDB_NAMESPACE::Slice& end,
    ScanStats* stats = nullptr) {
  return internal::OpenScan(
      [&](const auto& own) { return db.NewIterator(own, family); }, options,
      family, begin, end, stats);
}

// The same for transaction.GetIterator(), which also shows the transaction's
// own writes. Before RocksDB 8.8, that iterator ignores its bounds for those
// writes, and so does this one.
inline std::unique_ptr<ROCKSDB_NAMESPACE::Iterator> NewScan(
    ROCKSDB_NAMESPACE::Transaction& transaction,
    const ROCKSDB_NAMESPACE::ReadOptions& options,
    ROCKSDB_NAMESPACE::ColumnFamilyHandle* family,
    const ROCKSDB_NAMESPACE::Slice& begin, const ROCKSDB_NAMESPACE::Slice& end,
    ScanStats* stats = nullptr) {
  return internal::OpenScan(
      [&](const auto& own) { return transaction.GetIterator(own, family); },
      options, family, begin, end, stats);
}

}  // namespace aleph

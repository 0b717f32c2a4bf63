// Declares FilterBitsBuilder and FilterBitsReader, whose header RocksDB does
// not install.
//
// The virtual functions must be in the same order as in RocksDB, so that the
// vtables match. RocksDB exports the default implementations as weak symbols,
// so the linker may choose either copy, and those here must behave like
// RocksDB's.

#pragma once

#include <rocksdb/filter_policy.h>
#include <rocksdb/slice.h>
#include <rocksdb/status.h>

#include <cstddef>
#include <memory>

#include "plugin/compat/version.h"

#define ALEPH_HAS_ADD_KEY_AND_ALT ALEPH_ROCKSDB_AT_LEAST(9, 6)
#define ALEPH_HAS_CALCULATE_SPACE ALEPH_ROCKSDB_AT_LEAST(10, 9)

#ifdef ALEPH_IN_TREE
#include "table/block_based/filter_policy_internal.h"
#else

namespace ROCKSDB_NAMESPACE {

class FilterBitsBuilder {
 public:
  virtual ~FilterBitsBuilder() = default;

  virtual void AddKey(const Slice& key) = 0;
#if ALEPH_HAS_ADD_KEY_AND_ALT
  virtual void AddKeyAndAlt(const Slice& key, const Slice& alt) = 0;
#endif
  virtual size_t EstimateEntriesAdded() = 0;
  virtual Slice Finish(std::unique_ptr<const char[]>* buffer) = 0;
  virtual Slice Finish(std::unique_ptr<const char[]>* buffer,
                       Status* /*status*/) {
    return Finish(buffer);
  }
  virtual Status MaybePostVerify(const Slice& /*block*/) {
    return Status::OK();
  }
  virtual size_t ApproximateNumEntries(size_t bytes) = 0;
#if ALEPH_HAS_CALCULATE_SPACE
  virtual size_t CalculateSpace(size_t entries) = 0;
  virtual double EstimatedFpRate(size_t entries, size_t bytes) = 0;
#endif
};

class FilterBitsReader {
 public:
  virtual ~FilterBitsReader() = default;

  virtual bool MayMatch(const Slice& key) = 0;
  virtual void MayMatch(int count, Slice** keys, bool* results) {
    while (count-- > 0) *results++ = MayMatch(**keys++);
  }
};

}  // namespace ROCKSDB_NAMESPACE

#endif  // ALEPH_IN_TREE

namespace aleph::internal {

// Adds the virtual functions that this RocksDB release lacks, so that a
// subclass can override the same set under every supported release.
class AnyReleaseBuilder : public rocks::FilterBitsBuilder {
 public:
#if !ALEPH_HAS_ADD_KEY_AND_ALT
  virtual void AddKeyAndAlt(const rocks::Slice& key,
                            const rocks::Slice& alt) = 0;
#endif
#if !ALEPH_HAS_CALCULATE_SPACE
  virtual size_t CalculateSpace(size_t entries) = 0;
  virtual double EstimatedFpRate(size_t entries, size_t bytes) = 0;
#endif
};

}  // namespace aleph::internal

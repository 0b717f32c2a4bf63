// Tells the keys that a Get asks a filter for from the prefixes that a Seek
// asks for. RocksDB passes both to the same function of the reader.

#pragma once

#include <rocksdb/slice_transform.h>

#include <atomic>
#include <memory>
#include <mutex>

#include "plugin/compat/version.h"

namespace aleph::internal {

// Goes by every prefix extractor that the families of one policy have had.
// Thread-safe, and the two tests take no lock.
class KnownExtractors {
 public:
  // A family has `extractor`, which may be null. Throws std::bad_alloc.
  void Add(const std::shared_ptr<const rocks::SliceTransform>& extractor);

  // False only if each extractor cuts `probe` to something shorter, which it
  // then leaves as it is. Always true until the first Add().
  bool CouldBePrefix(const rocks::Slice& probe) const;

  // Whether `key` has a prefix for which CouldBePrefix() is false. That takes
  // an extractor which cuts its own results further, as RocksDB allows.
  bool MistakesPrefixOf(const rocks::Slice& key) const;

 private:
  struct Node {
    std::shared_ptr<const rocks::SliceTransform> extractor;
    std::unique_ptr<const Node> next;
  };

  std::mutex mutex_;
  std::unique_ptr<const Node> list_;
  // list_, for readers. A node never changes once it is here.
  std::atomic<const Node*> first_{nullptr};
};

}  // namespace aleph::internal

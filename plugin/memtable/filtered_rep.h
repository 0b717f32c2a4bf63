// A MemTableRep that wraps another, and queries a filter before passing on a
// point lookup or a prefix seek.

#pragma once

#include <rocksdb/env.h>
#include <rocksdb/memtablerep.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "plugin/compat/memtable_rep.h"
#include "plugin/memtable/key_filter.h"
#include "plugin/memtable/memtable_tracker.h"

namespace aleph::internal {

// As thread-safe as the rep that it wraps.
class FilteredRep final : public ForwardingRep<FilteredRep> {
 public:
  // Takes ownership of `wrapped`. May throw std::bad_alloc, in which case the
  // caller still owns it. `logger` may be null, and must outlive the rep.
  FilteredRep(std::unique_ptr<rocks::MemTableRep>& wrapped,
              const KeyFilter::Setup& setup, rocks::Logger* logger,
              std::shared_ptr<MemTableTracker> tracker);
  // Writes the filter's statistics to the LOG.
  ~FilteredRep() override;

  Handle Allocate(size_t bytes, char** entry) override;
  Iterator* GetDynamicPrefixIterator(rocks::Arena* arena) override;

 private:
  friend class ForwardingRep<FilteredRep>;
  class Insertion;

  // Special values of entry_offset_, too large to be real offsets.
  static constexpr uintptr_t kOffsetUnknown = UINTPTR_MAX / 2;
  static constexpr uintptr_t kOffsetVaries = kOffsetUnknown + 1;

  void LearnEntryOffset(uintptr_t offset);
  bool Bypassed() const {
    return entry_offset_.load(std::memory_order_relaxed) == kOffsetVaries;
  }
  bool MayContain(std::string_view internal_key);
  void MayContain(size_t count, const char* const* entries, bool* results);

  // The distance in bytes from a KeyHandle to its entry, which an insert needs
  // in order to find the key. It is 0 for the skip list, and the size of a
  // node's header for the hash-linked list. If the distance varies between
  // entries, the filter is bypassed.
  std::atomic<uintptr_t> entry_offset_{kOffsetUnknown};
  rocks::Logger* const logger_;
  const FamilyId family_;
  const std::shared_ptr<MemTableTracker> tracker_;
  KeyFilter filter_;
};

// Compiled in filtered_rep.cc, where the functions that it calls are.
extern template class ForwardingRep<FilteredRep>;

}  // namespace aleph::internal

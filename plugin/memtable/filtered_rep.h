// A MemTableRep that puts a filter in front of another's point lookups and
// prefix seeks.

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
#include "plugin/memtable/ledger.h"

namespace aleph::internal {

// As thread-safe as the rep that it wraps.
class FilteredRep final : public ForwardingRep<FilteredRep> {
 public:
  // Takes `wrapped`, unless it throws std::bad_alloc. The logger may be null,
  // and must outlive the rep.
  FilteredRep(std::unique_ptr<rocks::MemTableRep>& wrapped,
              const KeyFilter::Setup& setup, rocks::Logger* logger,
              std::shared_ptr<Ledger> ledger);
  // Sums up the filter's work in the LOG.
  ~FilteredRep() override;

  Handle Allocate(size_t bytes, char** entry) override;
  Iterator* GetDynamicPrefixIterator(rocks::Arena* arena) override;

 private:
  friend class ForwardingRep<FilteredRep>;
  class Insertion;

  // Values of entry_offset_ that no rep has.
  static constexpr uintptr_t kOffsetUnknown = UINTPTR_MAX / 2;
  static constexpr uintptr_t kOffsetVaries = kOffsetUnknown + 1;

  void LearnEntryOffset(uintptr_t offset);
  bool Bypassed() const {
    return entry_offset_.load(std::memory_order_relaxed) == kOffsetVaries;
  }
  bool MayContain(std::string_view internal_key);
  void MayContain(size_t count, const char* const* entries, bool* results);

  // From a handle to its entry: zero for the skip list, a node's header for the
  // hash-linked list. A rep that has no one offset cannot be filtered.
  std::atomic<uintptr_t> entry_offset_{kOffsetUnknown};
  rocks::Logger* const logger_;
  const FamilyId family_;
  const std::shared_ptr<Ledger> ledger_;
  KeyFilter filter_;
};

// Compiled in filtered_rep.cc, where the functions that it calls are.
extern template class ForwardingRep<FilteredRep>;

}  // namespace aleph::internal

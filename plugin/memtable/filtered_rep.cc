#include "plugin/memtable/filtered_rep.h"

#include <array>
#include <cinttypes>
#include <new>
#include <utility>

#include "plugin/log.h"
#include "plugin/memtable/filtered_iterator.h"

namespace aleph::internal {

// Spans one insert into the wrapped rep, whose search hides the wait for the
// filter's memory: prefetches at the start, adds the key at the end.
class FilteredRep::Insertion {
 public:
  Insertion(FilteredRep* rep, Handle handle) {
    const uintptr_t offset = rep->entry_offset_.load(std::memory_order_relaxed);
    if (offset == kOffsetVaries) return;
    filter_ = &rep->filter_;
    pending_ = filter_->Prepare(InternalKeyOf(reinterpret_cast<const char*>(
        reinterpret_cast<uintptr_t>(handle) + offset)));
  }
  Insertion(const Insertion&) = delete;
  Insertion& operator=(const Insertion&) = delete;

  ~Insertion() {
    if (filter_ != nullptr) filter_->Insert(pending_);
  }

 private:
  KeyFilter* filter_ = nullptr;
  KeyFilter::Pending pending_{};
};

FilteredRep::FilteredRep(std::unique_ptr<rocks::MemTableRep>& wrapped,
                         const KeyFilter::Setup& setup, rocks::Logger* logger,
                         std::shared_ptr<Ledger> ledger)
    : ForwardingRep(setup.arena),
      logger_(logger),
      family_(setup.family),
      ledger_(std::move(ledger)),
      filter_(setup) {
  ledger_->Open(family_, filter_);
  Wrap(std::move(wrapped));
}

FilteredRep::~FilteredRep() {
  ledger_->Close(family_, filter_);
  if (filter_.Failed()) {
    WriteLog(logger_, rocks::WARN_LEVEL,
             "[alephmemtable] column_family_id=%" PRIu32
             " filter matched every key: out of memory",
             family_.second);
  }
  const MemTableStats stats = filter_.Stats();
  if (stats.entries == 0) return;
  WriteLog(logger_, rocks::INFO_LEVEL,
           "[alephmemtable] column_family_id=%" PRIu32 " lookups=%" PRIu64
           " skipped=%" PRIu64 " entries=%" PRIu64 " expansions=%" PRIu64
           " bytes=%" PRIu64 " seeks=%" PRIu64 " seeks_skipped=%" PRIu64,
           family_.second, stats.lookups, stats.lookups_skipped, stats.entries,
           stats.expansions, stats.bytes, stats.seeks, stats.seeks_skipped);
}

FilteredRep::Handle FilteredRep::Allocate(size_t bytes, char** entry) {
  Handle handle = ForwardingRep::Allocate(bytes, entry);
  const uintptr_t offset =
      reinterpret_cast<uintptr_t>(*entry) - reinterpret_cast<uintptr_t>(handle);
  if (offset != entry_offset_.load(std::memory_order_relaxed)) {
    LearnEntryOffset(offset);
  }
  return handle;
}

// The offset goes from unknown to one value to kOffsetVaries, and never back.
// The thread that inserts an entry has allocated it, so it sees either that
// entry's offset or kOffsetVaries, and so does any reader of its write.
void FilteredRep::LearnEntryOffset(uintptr_t offset) {
  uintptr_t known = kOffsetUnknown;
  if (entry_offset_.compare_exchange_strong(known, offset)) return;
  if (known == offset || known == kOffsetVaries) return;
  filter_.StopFilteringSeeks();
  entry_offset_.store(kOffsetVaries);
  WriteLog(logger_, rocks::WARN_LEVEL,
           "[alephmemtable] column_family_id=%" PRIu32
           " filter bypassed: the wrapped memtable's handles do not lead to "
           "its entries",
           family_.second);
}

bool FilteredRep::MayContain(std::string_view internal_key) {
  return Bypassed() || filter_.MayContain(Counters::kLookup,
                                          filter_.LookupQuery(internal_key));
}

void FilteredRep::MayContain(size_t count, const char* const* entries,
                             bool* results) {
  std::array<KeyFilter::Query, kLookupBatch> queries;
  for (size_t i = 0; i < count; ++i) {
    queries[i] = filter_.LookupQuery(InternalKeyOf(entries[i]));
    const auto [filter, hash] = queries[i];
    if (filter != nullptr) filter->Prefetch(hash);
  }
  for (size_t i = 0; i < count; ++i) {
    results[i] =
        Bypassed() || filter_.MayContain(Counters::kLookup, queries[i]);
  }
}

// RocksDB passes no arena when a write looks for its own key, which is no seek
// by prefix.
FilteredRep::Iterator* FilteredRep::GetDynamicPrefixIterator(
    rocks::Arena* arena) {
  Iterator* wrapped = ForwardingRep::GetDynamicPrefixIterator(arena);
  if (arena == nullptr || !filter_.FiltersSeeks()) return wrapped;
  void* memory =
      ArenaSource(AllocatorOf(arena)).Allocate(sizeof(FilteredIterator));
  if (memory == nullptr) return wrapped;
  return new (memory) FilteredIterator(wrapped, &filter_);
}

template class ForwardingRep<FilteredRep>;

}  // namespace aleph::internal

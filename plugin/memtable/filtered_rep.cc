#include "plugin/memtable/filtered_rep.h"

#include <array>
#include <cinttypes>
#include <new>
#include <utility>

#include "plugin/log.h"
#include "plugin/memtable/filtered_iterator.h"

namespace aleph::internal {

// Lives for the duration of one insert into the wrapped rep. The constructor
// prefetches the filter's memory and the destructor adds the key, so the cache
// miss overlaps with the wrapped rep's search.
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
                         std::shared_ptr<MemTableTracker> tracker)
    : ForwardingRep(setup.arena),
      logger_(logger),
      family_(setup.family),
      tracker_(std::move(tracker)),
      filter_(setup) {
  tracker_->Add(family_, filter_);
  Wrap(std::move(wrapped));
}

FilteredRep::~FilteredRep() {
  tracker_->Remove(family_, filter_);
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

// entry_offset_ only moves forward: from kOffsetUnknown to one real offset to
// kOffsetVaries. The thread that inserts an entry is the one that allocated it,
// so it sees either that entry's offset or kOffsetVaries. So does any reader
// that sees the write.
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

// `arena` is null when a write looks up its own key. That is not a prefix seek,
// so it is not filtered.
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

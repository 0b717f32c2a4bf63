// A MemTableRep that forwards every virtual function of this RocksDB release to
// another rep. A function that is omitted here keeps RocksDB's default
// implementation, which does not call the wrapped rep.
// tests/plugin/memtable/forwarding_test.cc fails if one is omitted.

#pragma once

#include <rocksdb/memtablerep.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <unordered_set>

#include "plugin/compat/memtable_internals.h"
#include "plugin/compat/version.h"

namespace aleph::internal {

// The largest batch of keys that RocksDB's MultiGet() looks up at once.
inline constexpr size_t kLookupBatch = 32;

// `Filtered` derives from this class, and provides:
//
//   // A nested class. One is constructed before each insert into the wrapped
//   // rep, and destroyed after it.
//   Insertion(Filtered*, handle);
//   // If this returns false, the wrapped rep is not searched.
//   bool MayContain(internal_key);
//   // The same for up to kLookupBatch keys at once.
//   void MayContain(count, entries, results);
template <typename Filtered>
class ForwardingRep : public rocks::MemTableRep {
 public:
  using Handle = rocks::KeyHandle;
  using Visitor = bool (*)(void* argument, const char* entry);
  using Validator = std::function<rocks::Status(const char*, bool)>;

  explicit ForwardingRep(rocks::Allocator* arena) : MemTableRep(arena) {}

  Handle Allocate(size_t bytes, char** entry) override {
    return wrapped_->Allocate(bytes, entry);
  }
  void Insert(Handle handle) override { Add(&MemTableRep::Insert, handle); }
  bool InsertKey(Handle handle) override {
    return Add(&MemTableRep::InsertKey, handle);
  }
  void InsertWithHint(Handle handle, void** hint) override {
    Add(&MemTableRep::InsertWithHint, handle, hint);
  }
  bool InsertKeyWithHint(Handle handle, void** hint) override {
    return Add(&MemTableRep::InsertKeyWithHint, handle, hint);
  }
  void InsertConcurrently(Handle handle) override {
    Add(&MemTableRep::InsertConcurrently, handle);
  }
  bool InsertKeyConcurrently(Handle handle) override {
    return Add(&MemTableRep::InsertKeyConcurrently, handle);
  }
  void InsertWithHintConcurrently(Handle handle, void** hint) override {
    Add(&MemTableRep::InsertWithHintConcurrently, handle, hint);
  }
  bool InsertKeyWithHintConcurrently(Handle handle, void** hint) override {
    return Add(&MemTableRep::InsertKeyWithHintConcurrently, handle, hint);
  }
#if ALEPH_ROCKSDB_AT_LEAST(10, 4)
  void BatchPostProcess() override { wrapped_->BatchPostProcess(); }
#endif

  // Without `flatten`, the compiler does not inline the hash function and the
  // filter query.
  [[gnu::flatten]] void Get(const rocks::LookupKey& key, void* argument,
                            Visitor visit) override {
    if (filtered().MayContain(InternalKeyOf(key))) {
      wrapped_->Get(key, argument, visit);
    }
  }
#if ALEPH_ROCKSDB_AT_LEAST(10, 7)
  rocks::Status GetAndValidate(const rocks::LookupKey& key, void* argument,
                               Visitor visit, bool data_in_errors,
                               bool check_order,
                               const Validator& validate) override {
    if (!filtered().MayContain(InternalKeyOf(key))) return rocks::Status::OK();
    return wrapped_->GetAndValidate(key, argument, visit, data_in_errors,
                                    check_order, validate);
  }
#elif ALEPH_ROCKSDB_AT_LEAST(9, 6)
  rocks::Status GetAndValidate(const rocks::LookupKey& key, void* argument,
                               Visitor visit, bool data_in_errors) override {
    if (!filtered().MayContain(InternalKeyOf(key))) return rocks::Status::OK();
    return wrapped_->GetAndValidate(key, argument, visit, data_in_errors);
  }
#endif
#if ALEPH_ROCKSDB_AT_LEAST(11, 1)
  rocks::Status MultiGet(size_t count, const char* const* keys,
                         void** arguments, Visitor visit, bool data_in_errors,
                         bool check_order, const Validator& validate) override {
    std::array<bool, kLookupBatch> found{};
    std::array<const char*, kLookupBatch> kept_keys;
    std::array<void*, kLookupBatch> kept_arguments;
    for (size_t done = 0; done < count; done += kLookupBatch) {
      const size_t size = std::min(count - done, kLookupBatch);
      filtered().MayContain(size, keys + done, found.data());
      // Drop the keys that the filter ruled out. The wrapped rep needs the rest
      // to stay in sorted order.
      size_t kept = 0;
      for (size_t i = 0; i < size; ++i) {
        if (!found[i]) continue;
        kept_keys[kept] = keys[done + i];
        kept_arguments[kept++] = arguments[done + i];
      }
      if (kept == 0) continue;
      rocks::Status status =
          wrapped_->MultiGet(kept, kept_keys.data(), kept_arguments.data(),
                             visit, data_in_errors, check_order, validate);
      if (!status.ok()) return status;
    }
    return rocks::Status::OK();
  }
#endif

  bool Contains(const char* key) const override {
    return wrapped_->Contains(key);
  }
  void MarkReadOnly() override { wrapped_->MarkReadOnly(); }
  void MarkFlushed() override { wrapped_->MarkFlushed(); }
  uint64_t ApproximateNumEntries(const rocks::Slice& begin,
                                 const rocks::Slice& end) override {
    return wrapped_->ApproximateNumEntries(begin, end);
  }
  void UniqueRandomSample(uint64_t entries, uint64_t wanted,
                          std::unordered_set<const char*>* sample) override {
    wrapped_->UniqueRandomSample(entries, wanted, sample);
  }
  // Counts only memory outside the arena. RocksDB adds the arena's itself.
  size_t ApproximateMemoryUsage() override {
    return sizeof(Filtered) + wrapped_->ApproximateMemoryUsage();
  }
  Iterator* GetIterator(rocks::Arena* arena) override {
    return wrapped_->GetIterator(arena);
  }
  Iterator* GetDynamicPrefixIterator(rocks::Arena* arena) override {
    return wrapped_->GetDynamicPrefixIterator(arena);
  }
  bool IsMergeOperatorSupported() const override {
    return wrapped_->IsMergeOperatorSupported();
  }
  bool IsSnapshotSupported() const override {
    return wrapped_->IsSnapshotSupported();
  }

 protected:
  // Must be called before any other method.
  void Wrap(std::unique_ptr<MemTableRep> wrapped) {
    wrapped_ = std::move(wrapped);
  }

 private:
  Filtered& filtered() { return static_cast<Filtered&>(*this); }

  template <typename Function, typename... Hint>
  auto Add(Function insert, Handle handle, Hint... hint) {
    const typename Filtered::Insertion insertion(&filtered(), handle);
    return (*wrapped_.*insert)(handle, hint...);
  }

  std::unique_ptr<MemTableRep> wrapped_;
};

}  // namespace aleph::internal

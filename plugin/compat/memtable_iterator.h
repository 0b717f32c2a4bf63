// A MemTableRep::Iterator that forwards every virtual function of this RocksDB
// release to another iterator. memtable_rep.h explains why none may be omitted.

#pragma once

#include <rocksdb/memtablerep.h>

#include <functional>

#include "plugin/compat/version.h"

namespace aleph::internal {

// `Filtered` derives from this class, and provides:
//
//   // Called before a Seek(). If it returns false, the search is skipped and
//   // the iterator becomes invalid.
//   bool MayFind(internal_key);
//   // Called before every move other than Seek() and Next().
//   void BeforeOtherMove();
template <typename Filtered>
class ForwardingIterator : public rocks::MemTableRep::Iterator {
 public:
  // `wrapped` must be allocated in an arena. This object calls its destructor,
  // but does not free its memory.
  explicit ForwardingIterator(Iterator* wrapped) : wrapped_(wrapped) {}
  ForwardingIterator(const ForwardingIterator&) = delete;
  ForwardingIterator& operator=(const ForwardingIterator&) = delete;
  ~ForwardingIterator() override { wrapped_->~Iterator(); }

  bool Valid() const override { return entry_ != nullptr; }
  const char* key() const override { return entry_; }

  [[gnu::flatten]] void Seek(const rocks::Slice& target,
                             const char* encoded) override {
    if (MustSeek(target, encoded)) Move(&Iterator::Seek, target, encoded);
  }
  void Next() override { Move(&Iterator::Next); }
  void Prev() override { OtherMove(&Iterator::Prev); }
  void SeekForPrev(const rocks::Slice& target, const char* encoded) override {
    OtherMove(&Iterator::SeekForPrev, target, encoded);
  }
  void SeekToFirst() override { OtherMove(&Iterator::SeekToFirst); }
  void SeekToLast() override { OtherMove(&Iterator::SeekToLast); }
  void RandomSeek() override { OtherMove(&Iterator::RandomSeek); }

#if ALEPH_ROCKSDB_AT_LEAST(10, 7)
  rocks::Status SeekAndValidate(
      const rocks::Slice& target, const char* encoded, bool data_in_errors,
      bool check_order,
      const std::function<rocks::Status(const char*, bool)>& validate)
      override {
    if (!MustSeek(target, encoded)) return rocks::Status::OK();
    return Move(&Iterator::SeekAndValidate, target, encoded, data_in_errors,
                check_order, validate);
  }
#elif ALEPH_ROCKSDB_AT_LEAST(9, 6)
  rocks::Status SeekAndValidate(const rocks::Slice& target, const char* encoded,
                                bool data_in_errors) override {
    if (!MustSeek(target, encoded)) return rocks::Status::OK();
    return Move(&Iterator::SeekAndValidate, target, encoded, data_in_errors);
  }
#endif
#if ALEPH_ROCKSDB_AT_LEAST(9, 6)
  rocks::Status NextAndValidate(bool data_in_errors) override {
    return Move(&Iterator::NextAndValidate, data_in_errors);
  }
  rocks::Status PrevAndValidate(bool data_in_errors) override {
    return OtherMove(&Iterator::PrevAndValidate, data_in_errors);
  }
#endif

 private:
  // On destruction, copies the wrapped iterator's position to entry_.
  struct PositionUpdater {
    ~PositionUpdater() {
      const Iterator& wrapped = *self->wrapped_;
      self->entry_ = wrapped.Valid() ? wrapped.key() : nullptr;
    }
    ForwardingIterator* self;
  };

  Filtered& filtered() { return static_cast<Filtered&>(*this); }

  // Makes the iterator invalid, and returns whether the wrapped iterator must
  // search. A seek with an `encoded` key is never filtered: its `target` may be
  // a dummy, and the user's seeks never have one.
  bool MustSeek(const rocks::Slice& target, const char* encoded) {
    entry_ = nullptr;
    return encoded != nullptr || filtered().MayFind(target.ToStringView());
  }

  template <typename Function, typename... Arguments>
  auto Move(Function function, const Arguments&... arguments) {
    const PositionUpdater updater{this};
    return (wrapped_->*function)(arguments...);
  }

  template <typename Function, typename... Arguments>
  auto OtherMove(Function function, const Arguments&... arguments) {
    filtered().BeforeOtherMove();
    return Move(function, arguments...);
  }

  Iterator* const wrapped_;
  const char* entry_ = nullptr;
};

}  // namespace aleph::internal

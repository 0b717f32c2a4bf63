// Every virtual function of this release's MemTableRep::Iterator, forwarded to
// another iterator. See memtable_rep.h.

#pragma once

#include <rocksdb/memtablerep.h>

#include <functional>

#include "plugin/compat/version.h"

namespace aleph::internal {

// `Filtered` derives from this class, and sees moves through:
//
//   bool MayFind(internal_key);   false ends a Seek() nowhere, with no search
//   void BeforeOtherMove();       any but Seek() and Next()
template <typename Filtered>
class ForwardingIterator : public rocks::MemTableRep::Iterator {
 public:
  // `wrapped` is in an arena. This object destroys it.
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
  // Copies the wrapped iterator's position at the end of a move.
  struct Follow {
    ~Follow() {
      const Iterator& wrapped = *self->wrapped_;
      self->entry_ = wrapped.Valid() ? wrapped.key() : nullptr;
    }
    ForwardingIterator* self;
  };

  Filtered& filtered() { return static_cast<Filtered&>(*this); }

  // `target` may be a dummy when there is an `encoded` one. No seek of a user's
  // comes that way.
  bool MustSeek(const rocks::Slice& target, const char* encoded) {
    entry_ = nullptr;
    return encoded != nullptr || filtered().MayFind(target.ToStringView());
  }

  template <typename Function, typename... Arguments>
  auto Move(Function function, const Arguments&... arguments) {
    const Follow follow{this};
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

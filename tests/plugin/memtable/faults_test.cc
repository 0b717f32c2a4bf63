// A memtable still finds every key when its filter fails to allocate memory.

#include <new>
#include <optional>

#include "plugin/compat/memtable_internals.h"
#include "tests/plugin/support/database.h"
#include "tests/plugin/support/observers.h"

namespace aleph::test {
namespace {

// Makes one allocation of aleph's memtable fail: from the heap if `on_heap`,
// and otherwise from the arena. The wrapped skip list's allocations never fail.
class FailingMemTables : public rocks::SkipListFactory,
                         private rocks::Allocator {
 public:
  FailingMemTables(bool on_heap, int failing_call)
      : on_heap_(on_heap),
        failing_call_(failing_call),
        aleph_(NewMemTableFactory({0.01, std::make_shared<Inner>(this)})) {}

  using SkipListFactory::CreateMemTableRep;
  rocks::MemTableRep* CreateMemTableRep(
      const rocks::MemTableRep::KeyComparator& comparator,
      rocks::Allocator* arena, const rocks::SliceTransform* prefixes,
      rocks::Logger* logger) override {
    arena_ = arena;
    calls_ = 0;
    auto* rep = aleph_->CreateMemTableRep(comparator, this, prefixes, logger);
    if (watch_) failed_ |= watch_->Failed();
    watch_.reset();
    return rep;
  }

  bool failed() const { return failed_; }

 private:
  struct Inner : rocks::SkipListFactory {
    explicit Inner(FailingMemTables* owner) : outer(owner) {}
    using SkipListFactory::CreateMemTableRep;
    rocks::MemTableRep* CreateMemTableRep(
        const rocks::MemTableRep::KeyComparator& comparator, rocks::Allocator*,
        const rocks::SliceTransform* prefixes, rocks::Logger* logger) override {
      auto* rep = SkipListFactory::CreateMemTableRep(comparator, outer->arena_,
                                                     prefixes, logger);
      if (outer->on_heap_) outer->watch_.emplace(outer->failing_call_);
      return rep;
    }
    FailingMemTables* outer;
  };

  char* Allocate(size_t bytes) override {
    if (!on_heap_ && calls_++ == failing_call_) {
      failed_ = true;
      throw std::bad_alloc();
    }
    return arena_->AllocateAligned(bytes);
  }
  char* AllocateAligned(size_t bytes, size_t, rocks::Logger*) override {
    return Allocate(bytes);
  }
  size_t BlockSize() const override { return arena_->BlockSize(); }

  const bool on_heap_;
  const int failing_call_;
  const std::shared_ptr<rocks::MemTableRepFactory> aleph_;
  rocks::Allocator* arena_ = nullptr;
  std::optional<HeapWatch> watch_;
  int calls_ = 0;
  bool failed_ = false;
};

TEST(MemTableFaults, SurvivesTheFailureOfEachAllocation) {
  for (const bool on_heap : {false, true}) {
    int call = 0;
    for (;; ++call) {
      const auto factory = std::make_shared<FailingMemTables>(on_heap, call);
      rocks::Options options = OptionsFrom();
      options.memtable_factory = factory;
      Database db(options);
      db.Fill(0, 6000);
      ExpectFilled(*db, 0, 6000);
      db.Close();
      ASSERT_EQ(!!Contains(db.Log(), "out of memory"), factory->failed());
      if (!factory->failed()) break;
    }
    EXPECT_GT(call, 1);
  }
}

}  // namespace
}  // namespace aleph::test

// The wrappers forward every virtual function of the RocksDB that they are
// built against. If a release added one with a default body, the wrappers would
// still compile, and calls to it would never reach the wrapped memtable.

#include <algorithm>
#include <cstring>
#include <new>
#include <vector>

#include "plugin/compat/memtable_iterator.h"
#include "plugin/compat/memtable_rep.h"
#include "tests/plugin/support/database.h"

namespace aleph::test {
namespace {

// In the Itanium ABI, a pointer to a virtual function holds its offset in the
// vtable, plus one on some processors.
template <typename Function>
size_t VtableIndex(Function function) {
  uintptr_t offset = 0;
  std::memcpy(&offset, &function, sizeof offset);
  return offset / sizeof(void*);
}

// The vtable indexes of Base's functions that the two objects have in common.
template <typename Base>
std::vector<size_t> SharedFunctions(const Base& a, const Base& b) {
  struct Extended : Base {
    virtual void AfterAllOthers() = 0;
  };
  const auto* a_table = internal::PointerField<const void*>(&a, 0);
  const auto* b_table = internal::PointerField<const void*>(&b, 0);
  std::vector<size_t> shared;
  for (size_t i = 0; i < VtableIndex(&Extended::AfterAllOthers); ++i) {
    if (a_table[i] == b_table[i]) shared.push_back(i);
  }
  return shared;
}

// Overrides only the pure virtual functions, and so keeps every default body.
struct BareRep : rocks::MemTableRep {
  BareRep() : MemTableRep(nullptr) {}
  void Insert(rocks::KeyHandle) override {}
  bool Contains(const char*) const override { return false; }
  size_t ApproximateMemoryUsage() override { return 0; }
  Iterator* GetIterator(rocks::Arena*) override { return nullptr; }

  // UserKey() is protected, so only a rep itself calls it. It is not forwarded.
  static size_t UserKeyIndex() { return VtableIndex(&BareRep::UserKey); }
};

struct UnfilteredRep : internal::ForwardingRep<UnfilteredRep> {
  UnfilteredRep() : ForwardingRep(nullptr) {}
  struct Insertion {
    Insertion(UnfilteredRep*, rocks::KeyHandle) {}
  };
  static bool MayContain(std::string_view) { return true; }
  static void MayContain(size_t, const char* const*, bool*) {}
};

TEST(MemTableForwarding, CoversEveryFunctionOfTheRep) {
  EXPECT_EQ(SharedFunctions<rocks::MemTableRep>(UnfilteredRep(), BareRep()),
            std::vector<size_t>{BareRep::UserKeyIndex()})
      << "forward the others in plugin/compat/memtable_rep.h";
}

struct BareIterator : rocks::MemTableRep::Iterator {
  bool Valid() const override { return false; }
  const char* key() const override { return nullptr; }
  void Next() override {}
  void Prev() override {}
  void Seek(const rocks::Slice&, const char*) override {}
  void SeekForPrev(const rocks::Slice&, const char*) override {}
  void SeekToFirst() override {}
  void SeekToLast() override {}
};

struct UnfilteredIterator : internal::ForwardingIterator<UnfilteredIterator> {
  using ForwardingIterator::ForwardingIterator;
  static bool MayFind(std::string_view) { return true; }
  static void BeforeOtherMove() {}
};

TEST(MemTableForwarding, CoversEveryFunctionOfTheIterator) {
  using Iterator = rocks::MemTableRep::Iterator;
  alignas(BareIterator) char arena[sizeof(BareIterator)];
  const UnfilteredIterator wrapper(new (arena) BareIterator);
  EXPECT_EQ(SharedFunctions<Iterator>(wrapper, BareIterator()),
            std::vector<size_t>())
      << "forward these in plugin/compat/memtable_iterator.h";

  // Shows that the comparison notices a function that is not overridden.
  struct NotOverriding : BareIterator {};
  const auto shared =
      SharedFunctions<Iterator>(NotOverriding(), BareIterator());
  EXPECT_EQ(std::count(shared.begin(), shared.end(),
                       VtableIndex(&Iterator::RandomSeek)),
            1);
}

}  // namespace
}  // namespace aleph::test

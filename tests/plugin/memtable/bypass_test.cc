// Where the memtable's filter could give a false negative, alephmemtable does
// not use it, and says why in the LOG.

#include <algorithm>
#include <list>

#include "tests/plugin/support/database.h"
#include "tests/plugin/support/observers.h"

namespace aleph::test {
namespace {

class IgnoreLastByte : public rocks::Comparator {
 public:
  const char* Name() const override { return "IgnoreLastByte"; }
  int Compare(const rocks::Slice& a, const rocks::Slice& b) const override {
    return Stem(a).compare(Stem(b));
  }
  void FindShortestSeparator(std::string*, const rocks::Slice&) const override {
  }
  void FindShortSuccessor(std::string*) const override {}
  // The root comparator is bytewise, but aleph must not conclude from it that
  // equal keys have equal bytes.
  const Comparator* GetRootComparator() const override {
    return rocks::BytewiseComparator();
  }

 private:
  static rocks::Slice Stem(const rocks::Slice& key) {
    return {key.data(), std::max<size_t>(key.size(), 1) - 1};
  }
};

constexpr char kBypassed[] =
    "filter bypassed: keys with different bytes may be equal under "
    "IgnoreLastByte";

TEST(MemTableBypass, EqualKeysMayDifferHoweverTheDatabaseIsOpened) {
  const IgnoreLastByte comparator;
  rocks::Options options = OptionsFrom("", "", "nullptr");
  options.comparator = &comparator;
  Database db(options);
  Require(db->Put({}, "user1a", "v"));
  EXPECT_EQ(Get(*db, "user1b"), "v");
  EXPECT_TRUE(Contains(db.Log(), kBypassed));

  std::unique_ptr<rocks::DB> other;
  Require(rocks::DB::OpenForReadOnly(options, db.path(), Opened(other).out()));
  EXPECT_EQ(Get(*other, "user1c"), "v");
  Require(rocks::DB::OpenAsSecondary(options, db.path(), db.path() + "-second",
                                     Opened(other).out()));
  EXPECT_EQ(Get(*other, "user1d"), "v");
  EXPECT_EQ(db.Stats().lookups, 0U);
}

TEST(MemTableBypass, OneFactoryServesFamiliesWithDifferentComparators) {
  const IgnoreLastByte comparator;
  Database db(OptionsFrom("comparator=rocksdb.ReverseBytewiseComparator"));
  rocks::ColumnFamilyOptions options(db.options());
  options.comparator = &comparator;
  rocks::ColumnFamilyHandle* created = nullptr;
  Require(db->CreateColumnFamily(options, "loose", &created));
  const std::unique_ptr<rocks::ColumnFamilyHandle> family(created);

  Require(db->Put({}, created, "user1a", "v"));
  Require(db->Put({}, "user1a", "v"));
  EXPECT_EQ(Get(*db, "user1b", {}, created), "v");
  EXPECT_EQ(Get(*db, "user1b"), std::nullopt);
  EXPECT_EQ(db.Stats().lookups_skipped, 1U);
  EXPECT_TRUE(
      Contains(db.Log(), std::string("column_family_id=1 ") + kBypassed));
}

// A skip list whose KeyHandles are not the addresses of its entries.
class OpaqueHandles : public rocks::MemTableRep {
 public:
  explicit OpaqueHandles(rocks::MemTableRep* list)
      : MemTableRep(nullptr), list_(list) {}

  rocks::KeyHandle Allocate(size_t bytes, char** entry) override {
    return &handles_.emplace_back(list_->Allocate(bytes, entry));
  }
  void Insert(rocks::KeyHandle handle) override {
    list_->Insert(*static_cast<rocks::KeyHandle*>(handle));
  }
  bool Contains(const char* key) const override { return list_->Contains(key); }
  size_t ApproximateMemoryUsage() override { return 0; }
  Iterator* GetIterator(rocks::Arena* arena) override {
    return list_->GetIterator(arena);
  }
  void Get(const rocks::LookupKey& key, void* argument,
           bool (*visit)(void*, const char*)) override {
    list_->Get(key, argument, visit);
  }

 private:
  std::unique_ptr<rocks::MemTableRep> list_;
  std::list<rocks::KeyHandle> handles_;
};

// This factory is not registered with RocksDB, so the OPTIONS file will name a
// factory that cannot be loaded.
struct OpaqueHandlesFactory : rocks::MemTableRepFactory {
  const char* Name() const override { return "OpaqueHandles"; }
  using MemTableRepFactory::CreateMemTableRep;
  rocks::MemTableRep* CreateMemTableRep(
      const rocks::MemTableRep::KeyComparator& comparator,
      rocks::Allocator* arena, const rocks::SliceTransform* prefixes,
      rocks::Logger* logger) override {
    return new OpaqueHandles(rocks::SkipListFactory().CreateMemTableRep(
        comparator, arena, prefixes, logger));
  }
};

TEST(MemTableBypass, TheWrappedMemTableHasOpaqueHandles) {
  rocks::Options options = OptionsFrom(
      "allow_concurrent_memtable_write=false;fail_if_options_file_error=true");
  options.memtable_factory =
      NewMemTableFactory({0.01, std::make_shared<OpaqueHandlesFactory>()});
  Database db(options);
  db.Fill(0, 1000);
  ExpectFilled(*db, 0, 1000);
  EXPECT_TRUE(Contains(db.Log(), "filter bypassed: the wrapped memtable's"));
}

}  // namespace
}  // namespace aleph::test

// Several threads use aleph's memtable wrapper at once, for ThreadSanitizer.
// That tool cannot see the synchronisation inside an installed RocksDB, so
// there is no database here. The test makes the calls that RocksDB would, and
// the wrapped MemTableRep only records that it was searched.

#include <gtest/gtest.h>
#include <rocksdb/convenience.h>
#include <rocksdb/slice_transform.h>

#include <array>
#include <atomic>
#include <list>
#include <mutex>
#include <new>
#include <thread>
#include <vector>

#include "aleph/memtable.h"
#include "plugin/compat/memtable_internals.h"
#include "tests/plugin/support/open.h"

namespace aleph::test {
namespace {

thread_local bool searched = false;

// Its allocations are aligned, and are freed only with the arena.
class TestArena : public rocks::Allocator {
 public:
  char* Allocate(size_t bytes) override {
    const std::lock_guard lock(mutex_);
    return reinterpret_cast<char*>(pieces_.emplace_back(bytes / 8 + 1).data());
  }
  char* AllocateAligned(size_t bytes, size_t, rocks::Logger*) override {
    return Allocate(bytes);
  }
  size_t BlockSize() const override { return 0; }

 private:
  std::mutex mutex_;
  std::list<std::vector<uint64_t>> pieces_;
};

// Each thread has its own arena, since a shared one's lock would synchronise
// the threads and hide races.
thread_local TestArena* own_arena = nullptr;

struct NotingRep : rocks::MemTableRep {
  struct NotingIterator : Iterator {
    bool Valid() const override { return false; }
    const char* key() const override { return nullptr; }
    void Next() override {}
    void Prev() override {}
    void Seek(const rocks::Slice&, const char*) override { searched = true; }
    void SeekForPrev(const rocks::Slice&, const char*) override {}
    void SeekToFirst() override {}
    void SeekToLast() override {}
  };

  NotingRep() : MemTableRep(nullptr) {}
  rocks::KeyHandle Allocate(size_t bytes, char** entry) override {
    return *entry = own_arena->Allocate(bytes);
  }
  void Insert(rocks::KeyHandle) override {}
  void InsertConcurrently(rocks::KeyHandle) override {}
  bool Contains(const char*) const override { return false; }
  size_t ApproximateMemoryUsage() override { return 0; }
  void Get(const rocks::LookupKey&, void*,
           bool (*)(void*, const char*)) override {
    searched = true;
  }
  Iterator* GetIterator(rocks::Arena*) override {
    return new (own_arena->Allocate(sizeof(NotingIterator))) NotingIterator;
  }
};

struct NotingFactory : rocks::MemTableRepFactory {
  const char* Name() const override { return "Noting"; }
  using MemTableRepFactory::CreateMemTableRep;
  rocks::MemTableRep* CreateMemTableRep(
      const rocks::MemTableRep::KeyComparator&, rocks::Allocator*,
      const rocks::SliceTransform*, rocks::Logger*) override {
    return new NotingRep;
  }
};

class WrapperRace : public testing::TestWithParam<bool> {
 protected:
  static constexpr int kWriters = 3;
  static constexpr int kKeysEach = 6000;
  static constexpr size_t kPrefixBytes = 7;

  // Five keys of one writer share a key prefix. There is no writer number
  // kWriters, so its keys are absent.
  static std::string InternalKey(int writer, int i) {
    return Key(10 * (i / 5 * (kWriters + 1) + writer) + i % 5) + "sequence";
  }

  void Write(int writer) {
    for (int i = 0; i < kKeysEach; ++i) {
      const std::string key = InternalKey(writer, i);
      char* entry = nullptr;
      rocks::KeyHandle handle = rep_->Allocate(1 + key.size(), &entry);
      *entry = static_cast<char>(key.copy(entry + 1, key.size()));
      rep_->InsertKeyConcurrently(handle);
      written_[writer].store(i + 1, std::memory_order_release);
      // Stays at most 64 keys ahead of its reader. The load is relaxed, so that
      // it does not synchronise the two.
      while (read_[writer].load(std::memory_order_relaxed) < i - 64) {
        std::this_thread::yield();
      }
    }
  }

  // Reads the newest key of one writer, and seeks a key prefix that is absent.
  void Read(int writer) {
    rocks::MemTableRep::Iterator* it = rep_->GetDynamicPrefixIterator(
        reinterpret_cast<rocks::Arena*>(own_arena));
    std::string target;
    for (int count = 0; count < kKeysEach;) {
      count = written_[writer].load(std::memory_order_acquire);
      std::this_thread::yield();
      if (count == 0) continue;
      const std::string key = InternalKey(writer, count - 1);
      const std::array<const char*, 3> lookup = {nullptr, key.data(),
                                                 key.data() + key.size()};
      searched = false;
      rep_->Get(*reinterpret_cast<const rocks::LookupKey*>(lookup.data()),
                nullptr, nullptr);
      EXPECT_TRUE(std::exchange(searched, false));
      // The target is always in the same buffer, as it is for a user's seeks.
      it->Seek(target.assign(key), nullptr);
      EXPECT_TRUE(searched);
      const std::string absent = InternalKey(kWriters, count);
      it->Seek(target.assign(absent), nullptr);
      read_[writer].store(count, std::memory_order_relaxed);
    }
    it->~Iterator();
  }

  std::unique_ptr<rocks::MemTableRep> rep_;
  std::array<std::atomic<int>, kWriters> written_{};
  std::array<std::atomic<int>, kWriters> read_{};
};

INSTANTIATE_TEST_SUITE_P(, WrapperRace, testing::Bool(), [](const auto& keys) {
  return keys.param ? "WholeKeys" : "PrefixesOnly";
});

TEST_P(WrapperRace, NoKeyOrPrefixIsMissed) {
  const auto factory = NewMemTableFactory(
      {0.01, std::make_shared<NotingFactory>(), GetParam(), true});
  // As DB::Open() does.
  ASSERT_TRUE(factory->ValidateOptions({}, {}).ok());
  const std::unique_ptr<const rocks::SliceTransform> extractor(
      rocks::NewFixedPrefixTransform(kPrefixBytes));
  // Stands in for a KeyComparator, of which UserComparatorOf() reads one word.
  const std::array<const void*, 3> words = {nullptr, nullptr,
                                            rocks::BytewiseComparator()};
  const auto& order =
      *reinterpret_cast<const rocks::MemTableRep::KeyComparator*>(words.data());
  std::array<TestArena, 2 * kWriters + 1> arenas;
  rep_.reset(factory->CreateMemTableRep(order, &arenas.back(), extractor.get(),
                                        nullptr));
  std::vector<std::thread> threads;
  threads.reserve(arenas.size());
  for (int i = 0; i < 2 * kWriters; ++i) {
    threads.emplace_back([&, i] {
      own_arena = &arenas[i];
      i < kWriters ? Read(i) : Write(i - kWriters);
    });
  }

  // Meanwhile this thread reads the statistics, and towards the end makes the
  // call that SetOptions() makes.
  uint64_t entries = 0;
  while (written_[0].load(std::memory_order_relaxed) < kKeysEach * 3 / 4) {
    const uint64_t now = GetMemTableStats(*factory)->entries;
    EXPECT_GE(now, std::exchange(entries, now));
    std::this_thread::yield();
  }
  rocks::ConfigOptions config;
  config.mutable_options_only = true;
  EXPECT_TRUE(factory->PrepareOptions(config).ok());
  for (std::thread& thread : threads) thread.join();

  EXPECT_GE(GetMemTableStats(*factory)->expansions, 4U);
  EXPECT_GT(GetMemTableStats(*factory)->seeks_skipped, 100U);
  rep_.reset();
}

}  // namespace
}  // namespace aleph::test

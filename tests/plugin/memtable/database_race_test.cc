// Writers, readers, flushes and option changes racing in a real database. It is
// a program of its own so that it is cheap to build under AddressSanitizer.

#include <array>
#include <atomic>
#include <random>
#include <thread>
#include <vector>

#include "tests/plugin/support/database.h"

namespace aleph::test {
namespace {

constexpr int kWriters = 4;
constexpr int kReaders = 2;
constexpr int kBatchKeys = 8;

// A writer's keys are even, and interleave with the others'.
std::string WrittenKey(int writer, int index) {
  return Key(2 * (index * kWriters + writer));
}

class Race {
 public:
  explicit Race(Database& db) : db_(db) {}

  // Calls `meanwhile` over and over until the writers have finished.
  void Run(int keys_per_writer, const std::function<void()>& meanwhile) {
    std::vector<std::thread> threads;
    threads.reserve(kWriters + kReaders);
    for (int i = 0; i < kWriters; ++i) {
      threads.emplace_back(&Race::Write, this, i, keys_per_writer);
    }
    for (int i = 0; i < kReaders; ++i) {
      threads.emplace_back(&Race::Read, this, i);
    }
    while (writing_ > 0) {
      meanwhile();
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    for (std::thread& thread : threads) thread.join();
    EXPECT_EQ(missed_, 0);
    ExpectFilled(*db_, 0, 2 * kWriters * keys_per_writer);
  }

 private:
  void Write(int writer, int keys) {
    rocks::WriteOptions options;
    options.disableWAL = true;
    options.memtable_insert_hint_per_batch = writer % 2 == 0;
    for (int first = 0; first < keys; first += kBatchKeys) {
      rocks::WriteBatch batch;
      for (int i = first; i < first + kBatchKeys; ++i) {
        Require(batch.Put(WrittenKey(writer, i), WrittenKey(writer, i)));
      }
      Require(db_->Write(options, &batch));
      written_[writer].store(first + kBatchKeys, std::memory_order_release);
    }
    --writing_;
  }

  // Looks up only keys whose write has returned: a writer's newest, and a
  // random one.
  void Read(int seed) {
    std::mt19937 random(seed);
    while (writing_ > 0) {
      const auto writer = static_cast<int>(random() % kWriters);
      const int written = written_[writer].load(std::memory_order_acquire);
      if (written == 0) continue;
      for (const int index :
           {written - 1, static_cast<int>(random() % written)}) {
        if (!Get(*db_, WrittenKey(writer, index))) ++missed_;
      }
    }
  }

  Database& db_;
  std::array<std::atomic<int>, kWriters> written_{};
  std::atomic<int> writing_{kWriters};
  std::atomic<int> missed_{0};
};

// With unordered writes no writer waits for another, so inserts overlap most.
TEST(DatabaseRace, NoKeyIsMissedWhileOneMemTableGrows) {
  for (const char* options : {"", "unordered_write=true"}) {
    Database db(OptionsFrom(options));
    uint64_t entries = 0;
    Race(db).Run(12'000, [&] {
      const uint64_t now = db.Stats().entries;
      EXPECT_GE(now, entries);
      entries = now;
    });
    EXPECT_GE(db.Stats().expansions, 5U);
    EXPECT_GT(db.Stats().lookups_skipped, 45'000U);
  }
}

TEST(DatabaseRace, NoKeyIsMissedWhileMemTablesAndOptionsChange) {
  Database db(
      OptionsFrom("write_buffer_size=131072;disable_auto_compactions=false"));
  int round = 0;
  Race(db).Run(8000, [&] {
    // Earlier releases race inside SetOptions(), with any policy.
    if (!ALEPH_ROCKSDB_AT_LEAST(9, 8)) return;
    const bool odd = ++round % 2 != 0;
    const std::pair<std::string, std::string> changes[] = {
        {"block_based_table_factory",
         odd ? "{block_size=1024;filter_policy={id=alephfilter;layout=compact}}"
             : "{block_size=4096;filter_policy=alephfilter:12}"},
        {"table_factory.filter_policy.rate", odd ? "0.02" : "0.001"}};
    for (const auto& change : changes) {
      EXPECT_EQ(db->SetOptions({change}).ToString(), "OK");
    }
  });
  EXPECT_GT(db.Stats().expansions, 10U);
  EXPECT_EQ(db.PolicyNames(), std::set<std::string>{"alephfilter"});
}

}  // namespace
}  // namespace aleph::test

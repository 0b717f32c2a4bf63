// Tests the memtable's filter on one thread, and with readers and writers
// racing while it expands. CI also runs the race tests under ThreadSanitizer.

#include "core/concurrent/concurrent_filter.h"

#include <array>
#include <atomic>
#include <thread>

#include "tests/core/test_util.h"

namespace aleph::internal {
namespace {

auto MatcherOf(const ConcurrentFilter& filter) {
  return [&filter](uint64_t hash) { return filter.MayContain(hash); };
}

TEST(ConcurrentFilterTest, HoldsItsRateAndMemoryAtEverySize) {
  TestMemory memory;
  ConcurrentFilter filter(0.01, &memory);
  EXPECT_FALSE(filter.MayContain(1));
  EXPECT_EQ(memory.live(), 0U);
  const auto hashes = Hashes(700'000);
  for (size_t count = 1, check = 1000; count <= hashes.size(); ++count) {
    filter.Prefetch(hashes[count - 1]);
    filter.Insert(hashes[count - 1]);
    ASSERT_TRUE(count < 100'000 || 2 * memory.peak() <= 7 * count) << count;
    if (count < check) continue;
    check *= 5;
    EXPECT_LE(MeasuredRate(50'000, MatcherOf(filter)), 0.01) << count;
  }
  EXPECT_EQ(Misses(hashes, MatcherOf(filter)), 0U);
  EXPECT_EQ(filter.MemoryUsage(), memory.live());
  EXPECT_EQ(filter.Expansions(), 13);
}

// A memtable has one filter for whole keys, and may have a second for key
// prefixes.
TEST(ConcurrentFilterTest, APairTakesThreeAndAHalfBytesEachForAnyKeySet) {
  for (uint64_t seed = 0; seed < Seeds(24); ++seed) {
    const uint64_t keys_per_prefix = uint64_t{1} << seed % 12;
    ConcurrentFilter keys(0.01, &Heap());
    ConcurrentFilter prefixes(0.01, &Heap());
    double worst = 0;
    for (uint64_t i = 0; i < 230'000; ++i) {
      keys.Insert(NthHash(i, 2 * seed));
      prefixes.Insert(NthHash(i / keys_per_prefix, 2 * seed + 1));
      const uint64_t distinct = i + i / keys_per_prefix + 2;
      if (distinct < 100'000) continue;
      const size_t bytes = keys.MemoryUsage() + prefixes.MemoryUsage();
      worst = std::max(
          worst, static_cast<double>(bytes) / static_cast<double>(distinct));
    }
    EXPECT_LE(worst, 3.5) << seed;
  }
}

TEST(ConcurrentFilterTest, HoldsOtherRates) {
  const auto hashes = Hashes(100'000);
  for (const double rate : {0.5, 0.003, 0.002, 1e-6}) {
    ConcurrentFilter filter(rate, &Heap());
    for (const uint64_t hash : hashes) filter.Insert(hash);
    EXPECT_EQ(Misses(hashes, MatcherOf(filter)), 0U);
    EXPECT_LE(MeasuredRate(200'000, MatcherOf(filter)), rate);
  }
}

TEST(ConcurrentFilterTest, RepeatsDoNotGrowIt) {
  ConcurrentFilter filter(0.01, &Heap());
  const auto hashes = Hashes(20'000);
  for (const uint64_t hash : hashes) filter.Insert(hash);
  const size_t bytes = filter.MemoryUsage();
  for (const uint64_t hash : hashes) ASSERT_FALSE(filter.Insert(hash));
  EXPECT_EQ(filter.MemoryUsage(), bytes);
}

TEST(ConcurrentFilterTest, CollidingHashesAreAllFound) {
  ConcurrentFilter filter(0.01, &Heap());
  std::vector<uint64_t> hashes = Hashes(50'000);
  for (const uint64_t hash : CollidingHashes(50'000, 10)) {
    hashes.push_back(hash);
  }
  for (const uint64_t hash : Hashes(50'000, 1)) hashes.push_back(hash);
  for (const uint64_t hash : hashes) filter.Insert(hash);
  EXPECT_EQ(Misses(hashes, MatcherOf(filter)), 0U);
  EXPECT_LE(MeasuredRate(50'000, MatcherOf(filter)), 0.01);
  EXPECT_LE(filter.MemoryUsage(), 4 * hashes.size());
}

TEST(ConcurrentFilterTest, AnyFailedAllocationLosesNoKey) {
  const auto hashes = Hashes(10'000);
  for (int fail_at = 0;; ++fail_at) {
    TestMemory memory(fail_at);
    ConcurrentFilter filter(0.01, &memory);
    for (const uint64_t hash : hashes) filter.Insert(hash);
    ASSERT_EQ(Misses(hashes, MatcherOf(filter)), 0U);
    ASSERT_EQ(filter.Failed(), memory.Refused());
    if (!memory.Refused()) {
      EXPECT_GT(fail_at, 10);
      return;
    }
  }
}

// Yields the CPU in the middle of every 16th read, so that writes overlap reads
// even on one core.
struct YieldingLock : PocketLock {
  static uint32_t BeginRead(const Pocket& pocket) {
    thread_local unsigned reads = 0;
    const uint32_t state = PocketLock::BeginRead(pocket);
    if (++reads % 16 == 0) std::this_thread::yield();
    return state;
  }
};

// A deliberately broken lock: readers never check whether a write overlapped.
template <typename Lock>
struct Unvalidated : Lock {
  static bool ReadWasClean(const PocketLock::Pocket& /*pocket*/,
                           uint32_t /*state*/) {
    return true;
  }
};

// Returns how often a reader missed a key whose insert had returned.
template <typename Lock>
uint64_t Race(double rate, uint64_t keys_per_writer, uint64_t seed) {
  constexpr uint64_t kWriters = 3;
  BasicConcurrentFilter<Lock> filter(rate, &Heap());
  std::array<std::atomic<uint64_t>, kWriters> written{};
  std::atomic<uint64_t> writing{kWriters};
  std::atomic<uint64_t> misses{0};
  // Different writers insert some of the same keys.
  const auto hash_of = [&](uint64_t writer, uint64_t i) {
    return NthHash(i, seed * kWriters + (writer + i % 2) / 2);
  };

  std::vector<std::thread> threads;
  for (uint64_t writer = 0; writer < kWriters; ++writer) {
    threads.emplace_back([&, writer] {
      for (uint64_t i = 0; i < keys_per_writer; ++i) {
        filter.Prefetch(hash_of(writer, i));
        filter.Insert(hash_of(writer, i));
        written[writer].store(i + 1, std::memory_order_release);
        if (i % 1024 == 0) std::this_thread::yield();
      }
      --writing;
    });
    threads.emplace_back([&, writer] {
      for (uint64_t turn = 0; writing > 0; ++turn) {
        const uint64_t count = written[writer].load(std::memory_order_acquire);
        if (count == 0) continue;
        const uint64_t i = turn % 4 == 0 ? count - 1 : NthHash(turn) % count;
        if (!filter.MayContain(hash_of(writer, i))) ++misses;
      }
    });
  }
  for (std::thread& thread : threads) thread.join();

  EXPECT_GE(filter.Expansions(), 5);
  for (uint64_t i = 0; i < kWriters * keys_per_writer; ++i) {
    if (!filter.MayContain(hash_of(i % kWriters, i / kWriters))) ++misses;
  }
  return misses;
}

TEST(ConcurrentFilterRaceTest, NoKeyIsMissed) {
  EXPECT_EQ(Race<PocketLock>(0.01, 100'000, 0), 0U);
  EXPECT_EQ(Race<PocketLock>(1e-4, 100'000, 0), 0U);
  for (uint64_t seed = 0; seed < 30; ++seed) {
    ASSERT_EQ(Race<YieldingLock>(0.01, 4000, seed), 0U);
  }
}

TEST(ConcurrentFilterRaceTest, NoticesBrokenSynchronisation) {
  uint64_t misses = 0;
  for (uint64_t seed = 0; seed < 1000 && misses == 0; ++seed) {
    misses = Race<Unvalidated<YieldingLock>>(0.01, 4000, seed);
  }
  EXPECT_GT(misses, 0U);
}

}  // namespace
}  // namespace aleph::internal

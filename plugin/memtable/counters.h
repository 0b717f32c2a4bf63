// Counts what one memtable's filter does, without slowing its threads down.

#pragma once

#include <rocksdb/perf_context.h>
#include <rocksdb/perf_level.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "aleph/memtable.h"
#include "plugin/compat/version.h"

namespace aleph::internal {

// Each thread writes its own cache line, with a plain load and store. Threads
// that come to share a line can lose counts to each other.
class Counters {
 public:
  enum Read { kLookup, kSeek, kKindsOfRead };

  void AddEntry() { Bump(stripes_[ThisThread().stripe].entries); }

  // Also counts it where RocksDB counts the answers of its own Bloom filter.
  void AddAnswer(Read read, bool found) {
    const Thread& thread = ThisThread();
    Stripe& stripe = stripes_[thread.stripe];
    Bump(found ? stripe.searched[read] : stripe.skipped[read]);
    if (rocks::GetPerfLevel() >= rocks::PerfLevel::kEnableCount) {
      ++(found ? thread.perf->bloom_memtable_hit_count
               : thread.perf->bloom_memtable_miss_count);
    }
  }

  // All but `expansions` and `bytes`.
  MemTableStats Sum() const {
    MemTableStats sum;
    for (const Stripe& stripe : stripes_) {
      sum.lookups += stripe.searched[kLookup];
      sum.lookups_skipped += stripe.skipped[kLookup];
      sum.seeks += stripe.searched[kSeek];
      sum.seeks_skipped += stripe.skipped[kSeek];
      sum.entries += stripe.entries;
    }
    sum.lookups += sum.lookups_skipped;
    sum.seeks += sum.seeks_skipped;
    return sum;
  }

 private:
  static constexpr unsigned kStripes = 32;

  using Count = std::atomic<uint64_t>;
  struct alignas(64) Stripe {
    std::array<Count, kKindsOfRead> searched{};
    std::array<Count, kKindsOfRead> skipped{};
    Count entries{0};
  };

  struct Thread {
    rocks::PerfContext* perf;
    unsigned stripe;
  };

  static const Thread& ThisThread() {
    static std::atomic<unsigned> threads{0};
    // A constant initialiser spares every access a guard.
    thread_local Thread thread{nullptr, 0};
    if (thread.perf == nullptr) {
      thread = {rocks::get_perf_context(),
                threads.fetch_add(1, std::memory_order_relaxed) % kStripes};
    }
    return thread;
  }

  static void Bump(Count& count) {
    count.store(count.load(std::memory_order_relaxed) + 1,
                std::memory_order_relaxed);
  }

  std::array<Stripe, kStripes> stripes_;
};

}  // namespace aleph::internal

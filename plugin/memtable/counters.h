// The statistics of one memtable's filter, counted in a way that does not make
// concurrent readers and writers contend.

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

// Each thread is assigned one of 32 stripes (a cache line of counters), and
// updates it with a plain load and store. Two threads with the same stripe can
// overwrite each other's increments, so the totals may be slightly low.
class Counters {
 public:
  enum Read { kLookup, kSeek, kKindsOfRead };

  void AddEntry() { Increment(stripes_[ThisThread().stripe].entries); }

  // Counts one answer of the filter, both here and in the PerfContext fields
  // that RocksDB uses for its own memtable Bloom filter.
  void AddAnswer(Read read, bool found) {
    const Thread& thread = ThisThread();
    Stripe& stripe = stripes_[thread.stripe];
    Increment(found ? stripe.searched[read] : stripe.skipped[read]);
    if (rocks::GetPerfLevel() >= rocks::PerfLevel::kEnableCount) {
      ++(found ? thread.perf->bloom_memtable_hit_count
               : thread.perf->bloom_memtable_miss_count);
    }
  }

  // The totals over all threads. Leaves `expansions` and `bytes` at 0.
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
    // With a constant initializer, the compiler need not check on every access
    // whether the variable has been initialized.
    thread_local Thread thread{nullptr, 0};
    if (thread.perf == nullptr) {
      thread = {rocks::get_perf_context(),
                threads.fetch_add(1, std::memory_order_relaxed) % kStripes};
    }
    return thread;
  }

  static void Increment(Count& count) {
    count.store(count.load(std::memory_order_relaxed) + 1,
                std::memory_order_relaxed);
  }

  std::array<Stripe, kStripes> stripes_;
};

}  // namespace aleph::internal

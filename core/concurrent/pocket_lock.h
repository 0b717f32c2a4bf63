// A sequence lock (seqlock) in the spare bits of a pocket's state word.

#pragma once

#include <cstdint>
#include <thread>

#include "core/concurrent/shared_store.h"

namespace aleph::internal {

struct PocketLock {
  using Pocket = SharedStore::Pocket;

  // The bits above kLocked count writes. A wrapped count cannot mislead a
  // reader: a pocket takes at most kMaxEntries + 1 writes at one depth, and the
  // depth is in the same word.
  static constexpr uint32_t kLocked = SharedStore::kFirstOwnerBit;

  // Spins until it has the lock. Returns the state word from before locking.
  static uint32_t Lock(Pocket& pocket) {
    for (int spins = 0;; ++spins) {
      uint32_t state = __atomic_load_n(&pocket.state, __ATOMIC_RELAXED);
      if ((state & kLocked) == 0 &&
          __atomic_compare_exchange_n(&pocket.state, &state, state | kLocked,
                                      false, __ATOMIC_ACQUIRE,
                                      __ATOMIC_RELAXED)) {
        return state;
      }
      if (spins > 1000) std::this_thread::yield();
    }
  }

  static void Unlock(Pocket& pocket, bool wrote) {
    const uint32_t state = __atomic_load_n(&pocket.state, __ATOMIC_RELAXED);
    __atomic_store_n(&pocket.state, wrote ? state + kLocked : state - kLocked,
                     __ATOMIC_RELEASE);
  }

  static uint32_t BeginRead(const Pocket& pocket) {
    return __atomic_load_n(&pocket.state, __ATOMIC_ACQUIRE);
  }

  // Whether no write overlapped the reads since BeginRead() gave `state`.
  static bool ReadWasClean(const Pocket& pocket, uint32_t state) {
    return (state & kLocked) == 0 &&
           __atomic_load_n(&pocket.state, __ATOMIC_ACQUIRE) == state;
  }
};

}  // namespace aleph::internal

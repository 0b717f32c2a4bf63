// Tests aleph::Filter when allocations fail, and measures its peak heap use.
// This file replaces operator new for the whole test program.

#include <malloc.h>

#include <cstdlib>
#include <new>
#include <sstream>

#include "core/library/counting_filter.h"
#include "tests/core/library/filter_util.h"

namespace {

// Counts down to the allocation that will fail. If it is zero, none fails.
uint64_t allocations_until_failure = 0;
size_t live_bytes = 0;
size_t peak_bytes = 0;

// The heap memory that an allocation takes under glibc, which adds an 8-byte
// header and rounds up to 16 bytes. malloc_usable_size() includes the rounding
// under glibc and not under AddressSanitizer; this is the same under both.
size_t HeapBytesOf(void* memory) {
  return memory == nullptr ? 0
                           : (malloc_usable_size(memory) + 8 + 15) / 16 * 16;
}

void* TryAllocate(size_t bytes) noexcept {
  if (allocations_until_failure != 0 && --allocations_until_failure == 0) {
    return nullptr;
  }
  void* memory = std::malloc(bytes == 0 ? 1 : bytes);
  live_bytes += HeapBytesOf(memory);
  peak_bytes = std::max(peak_bytes, live_bytes);
  return memory;
}

void Release(void* memory) noexcept {
  live_bytes -= HeapBytesOf(memory);
  std::free(memory);
}

}  // namespace

[[gnu::noinline]] void* operator new(size_t bytes) {
  if (void* memory = TryAllocate(bytes)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void* operator new(size_t bytes,
                                     const std::nothrow_t& /*tag*/) noexcept {
  return TryAllocate(bytes);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept {
  Release(memory);
}
[[gnu::noinline]] void operator delete(void* memory,
                                       size_t /*bytes*/) noexcept {
  Release(memory);
}

// The standard library's array forms call the ones above, but
// AddressSanitizer's do not.
[[gnu::noinline]] void* operator new[](size_t bytes) {
  return operator new(bytes);
}
[[gnu::noinline]] void* operator new[](size_t bytes,
                                       const std::nothrow_t& tag) noexcept {
  return operator new(bytes, tag);
}
[[gnu::noinline]] void operator delete[](void* memory) noexcept {
  Release(memory);
}
[[gnu::noinline]] void operator delete[](void* memory,
                                         size_t /*bytes*/) noexcept {
  Release(memory);
}

namespace aleph::internal {
namespace {

TEST(FilterAllocationTest, NoFailedAllocationLosesAKey) {
  const RegimeOptions options = Options(Regime::kFixedWidth, 2, 8);
  CountingFilter filter(options);
  CountingFilter other(options);
  for (const uint64_t hash : Hashes(20, 1)) other.Insert(hash);

  std::vector<uint64_t> live;
  live.reserve(30'000);
  int failures = 0;
  for (uint64_t step = 0; step < 30'000; ++step) {
    const uint64_t roll = NthHash(step, 2);
    allocations_until_failure = roll % 4;
    try {
      if (step % 1000 == 999) {
        allocations_until_failure = roll % 40;
        step % 2000 == 999 ? filter.Shrink() : (void)filter.Merge(other);
      } else if (step % 8 == 6) {
        filter.Rejuvenate(live[roll % live.size()]);
      } else if (step % 8 == 7) {
        std::swap(live[roll % live.size()], live.back());
        filter.Remove(live.back());
        live.pop_back();
      } else {
        filter.Insert(NthHash(step));
        live.push_back(NthHash(step));
      }
    } catch (const std::bad_alloc&) {
      ++failures;
    }
    allocations_until_failure = 0;
    if (step % 100 == 99) {
      ASSERT_EQ(Misses(live, [&](uint64_t h) { return filter.MayContain(h); }),
                0U)
          << step;
    }
  }
  EXPECT_GT(failures, 50);
}

// A call that throws must have taken effect either fully or not at all. The
// keys cause expansions, counters, crowded pockets and halvings.
TEST(FilterAllocationTest, CountStaysExact) {
  CountingFilter filter(0.01);
  std::vector<uint64_t> live;
  live.reserve(20'000);
  for (uint64_t turn = 0; turn < 20'000 || !live.empty(); ++turn) {
    allocations_until_failure = NthHash(turn, 2) % 5;
    try {
      if (turn < 20'000) {
        const uint64_t hash = NthHash(turn % 15'000) >> (turn % 4 == 0 ? 8 : 0);
        filter.Insert(hash);
        live.push_back(hash);
      } else if (filter.Remove(live.back())) {
        live.pop_back();
      } else {
        break;
      }
    } catch (const std::bad_alloc&) {
      // The counts are compared below.
    }
    allocations_until_failure = 0;
    ASSERT_EQ(filter.Count(), live.size());
  }
  allocations_until_failure = 0;
  EXPECT_TRUE(live.empty());
  EXPECT_EQ(filter.ExpectedRate(), 0);
}

// The most heap memory that `body` has allocated at any one time.
template <typename Body>
size_t PeakOf(const Body& body) {
  const size_t before = peak_bytes = live_bytes;
  body();
  return peak_bytes - before;
}

TEST(FilterAllocationTest, StreamsTakeLittleMoreThanTheFilter) {
  constexpr size_t kLittle = 65'536;
  Filter filter(0.01);
  const size_t grown = PeakOf([&] { InsertRange(filter, 0, 1'000'000); });
  EXPECT_NEAR(grown, filter.MemoryUsage(), 0.02 * grown);

  std::stringstream stream(std::string(4'000'000, '\0'));
  EXPECT_LE(PeakOf([&] { filter.SaveTo(stream); }), kLittle);
  EXPECT_LE(PeakOf([&] { filter.Save(); }),
            stream.tellp() + std::streamoff{kLittle});
  EXPECT_LE(PeakOf([&] { Filter::LoadFrom(stream); }), grown + kLittle);
}

}  // namespace
}  // namespace aleph::internal

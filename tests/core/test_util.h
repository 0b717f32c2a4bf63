// Helpers for the tests of core: reproducible keys and hashes, a loop over the
// CPU kernels, and an allocator that can be made to fail.

#pragma once

#include <gtest/gtest.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "core/builder/block_builder.h"
#include "core/hash.h"
#include "core/kernels/dispatch.h"
#include "core/memory_source.h"
#include "core/sealed/plan.h"
#include "core/sealed/sealer.h"

namespace aleph::internal {

// The rate of RocksDB's Bloom filter at 10 bits per key.
inline constexpr double kBloom10Rate = 0.009535;

// How many of a statistical sweep's `seeds` to run: all of them, or a quarter
// under a sanitizer. The sanitized build looks for memory errors and undefined
// behaviour, and the ordinary build checks the statistics in full.
constexpr uint64_t Seeds(uint64_t seeds) {
#ifdef ALEPH_SANITIZED
  return CeilDiv(seeds, 4);
#else
  return seeds;
#endif
}

// "key0", "key1" and so on. Tests make tens of millions, so this avoids the
// temporary string of a concatenation.
inline std::string Key(uint64_t i) {
  std::array<char, 24> key = {'k', 'e', 'y'};
  return {key.data(), std::to_chars(&key[3], &key.back(), i).ptr};
}

// The i-th hash of a pseudo-random sequence. For i < 2^40, no two pairs of
// arguments give the same hash.
[[gnu::flatten]] inline uint64_t NthHash(uint64_t i, uint64_t seed = 0) {
  const uint64_t input = i + (seed << 40);
  return Hash({reinterpret_cast<const char*>(&input), sizeof input});
}

inline std::vector<uint64_t> Hashes(uint64_t count, uint64_t seed = 0) {
  std::vector<uint64_t> hashes(count);
  for (uint64_t i = 0; i < count; ++i) hashes[i] = NthHash(i, seed);
  return hashes;
}

// Hashes that all begin with the same `bits` bits.
inline std::vector<uint64_t> CollidingHashes(uint64_t count, int bits) {
  std::vector<uint64_t> hashes = Hashes(count, 77);
  for (uint64_t& hash : hashes) {
    hash = (0x5a5a5a5a5a5a5a5a & HighBits(bits)) | hash >> bits;
  }
  return hashes;
}

// The number of `hashes` for which matches(hash) is false: the false negatives.
template <typename Matcher>
uint64_t Misses(const std::vector<uint64_t>& hashes, const Matcher& matches) {
  uint64_t misses = 0;
  for (const uint64_t hash : hashes) misses += matches(hash) ? 0 : 1;
  return misses;
}

// The false-positive rate, measured on `probes` hashes that no test inserts.
template <typename Matcher>
double MeasuredRate(uint64_t probes, const Matcher& matches) {
  uint64_t hits = 0;
  for (uint64_t i = 0; i < probes; ++i) {
    hits += matches(NthHash(i, 9999)) ? 1 : 0;
  }
  return static_cast<double>(hits) / static_cast<double>(probes);
}

// The highest rate that a filter of `rate` should measure with this many
// probes: four standard deviations above `rate`.
inline double RateCeiling(double rate, uint64_t probes) {
  return rate + 4 * std::sqrt(rate / static_cast<double>(probes));
}

inline std::string BuildBlock(const std::vector<uint64_t>& hashes, double rate,
                              Layout layout) {
  BlockBuilder builder({rate, layout});
  for (const uint64_t hash : hashes) builder.Add(hash);
  return std::string(builder.Finish().bytes);
}

// Builds a block directly from hash prefixes of any lengths, without a table.
inline std::string SealPrefixes(const std::vector<uint64_t>& prefixes,
                                double rate, Layout layout,
                                PlanOptions options = {}) {
  LengthCounts lengths{};
  for (const uint64_t prefix : prefixes) ++lengths[Length(prefix)];
  const BlockPlan plan = PlanBlock(lengths, 1, rate, layout, options);
  std::string block(plan.Bytes(), '\0');
  BlockOutput output(block.data(), plan.FrontBytes());
  Sealer sealer(plan, 0, output, &Heap());
  sealer.AddPocket(MakePrefix(0, 0), false, prefixes.data(), prefixes.size());
  block.resize(sealer.Finish());
  return block;
}

// Calls `body` once with each kernel that this CPU runs.
template <typename Body>
void ForEachKernel(const Body& body) {
  const KernelId before = ActiveKernel();
  for (const KernelInfo& info : AllKernels::kInfo) {
    if (const auto kernel = KernelNamed(info.name, DetectCpu())) {
      ForceKernel(*kernel);
      SCOPED_TRACE(info.name);
      body();
    }
  }
  ForceKernel(before);
}

// A fixture that runs its tests over both sealed layouts.
using LayoutTest = testing::TestWithParam<Layout>;
#define ALEPH_FOR_BOTH_LAYOUTS(suite)                                     \
  INSTANTIATE_TEST_SUITE_P(                                               \
      , suite, testing::Values(Layout::kQuotient, Layout::kCompact),      \
      [](const testing::TestParamInfo<Layout>& layout) {                  \
        return layout.param == Layout::kCompact ? "Compact" : "Quotient"; \
      })

// A MemorySource that counts the bytes allocated, and fails allocation number
// `fail_at`, counting from 0.
class TestMemory : public MemorySource {
 public:
  explicit TestMemory(int fail_at = -1) : fail_at_(fail_at) {}
  ~TestMemory() override { EXPECT_EQ(live_, 0U) << "leaked"; }

  void* Allocate(size_t bytes) noexcept override {
    if (calls_++ == fail_at_) return nullptr;
    live_ += bytes;
    peak_ = std::max(peak_, live_);
    given_.emplace_back(static_cast<char*>(Heap().Allocate(bytes)), bytes);
    return given_.back().first;
  }
  void Free(void* memory, size_t bytes) noexcept override {
    live_ -= bytes;
    freed_.push_back(memory);
    Heap().Free(memory, bytes);
  }

  bool Refused() const { return fail_at_ >= 0 && calls_ > fail_at_; }
  size_t live() const { return live_; }
  size_t peak() const { return peak_; }
  // Every allocation so far, freed or not.
  const std::vector<std::pair<char*, size_t>>& given() const { return given_; }
  // Every address passed to Free(), in order.
  const std::vector<void*>& freed() const { return freed_; }

 private:
  int fail_at_;
  int calls_ = 0;
  size_t live_ = 0;
  size_t peak_ = 0;
  std::vector<std::pair<char*, size_t>> given_;
  std::vector<void*> freed_;
};

}  // namespace aleph::internal

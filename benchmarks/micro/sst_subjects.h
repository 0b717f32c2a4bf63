// The SST filters and files that the cases compare.

#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "benchmarks/micro/cases.h"
#include "benchmarks/support/heap_meter.h"
#include "benchmarks/support/measure.h"
#include "benchmarks/support/policy.h"

namespace aleph::micro {

// An SST filter. Its option string has the bits per key between two fixed
// parts.
struct Subject {
  const char* name;
  const char* before_bits;
  const char* after_bits;

  measure::Policy MakePolicy(int bits_per_key = 10) const {
    return measure::Policy(before_bits + std::to_string(bits_per_key) +
                           after_bits);
  }
};

inline constexpr Subject kBloom = {"bloom", "bloomfilter:", ""};
inline constexpr Subject kRibbon = {"ribbon", "ribbonfilter:", ":-1"};
inline constexpr Subject kAleph = {"aleph", "alephfilter:", ""};
inline constexpr Subject kCompact = {
    "compact", "{id=alephfilter;layout=compact;bits_per_key=", "}"};
inline constexpr std::array kSubjects = {kBloom, kRibbon, kAleph, kCompact};
// This one writes Ribbon's blocks, so only its times are of interest.
inline constexpr Subject kAsRibbon = {
    "as-ribbon", "{id=alephfilter;layout=ribbon;bits_per_key=", "}"};
inline constexpr std::array kTimedSubjects = {kBloom, kRibbon, kAleph, kCompact,
                                              kAsRibbon};

// The most heap that a builder holds for a full filter of `count` keys,
// including the finished filter.
inline size_t BuilderPeakBytes(const measure::Policy& policy, size_t count) {
  const measure::KeyList& keys = PresentKeys(count);
  const measure::HeapMeter meter;
  measure::BuildFile(policy, keys, count);
  return meter.PeakBytes();
}

// The filter of one SST file.
struct File {
  const char* name;
  size_t keys;
  size_t partition_bytes = 0;
};

inline constexpr std::array kFiles = {
    File{"4KiB", 1'000'000, 4096}, File{"100K", 100'000}, File{"1M", 1'000'000},
    File{"20M", 20'000'000}};

// Copies of one block, with a reader each. Each copy has its own allocation, as
// in the block cache.
struct OpenBlocks {
  void Fill(const measure::Policy& policy, rocksdb::Slice block,
            size_t copies) {
    blocks.assign(copies, block.ToString());
    for (const std::string& bytes : blocks) {
      readers.push_back(policy.NewReader(bytes));
    }
  }

  std::vector<std::string> blocks;
  std::vector<std::unique_ptr<rocksdb::FilterBitsReader>> readers;
};

}  // namespace aleph::micro

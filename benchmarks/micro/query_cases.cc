// Time to query an SST filter, and to open its reader.

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "benchmarks/micro/cases.h"
#include "benchmarks/micro/sst_subjects.h"
#include "benchmarks/support/heap_meter.h"

namespace aleph::micro {
namespace {

// The number of keys to query: too many for a branch predictor to learn, but
// few enough to leave the CPU cache to the filter.
constexpr size_t kProbes = size_t{1} << 16;
constexpr size_t kMultiGetBatch = 32;

// The filters that a row queries: `copies` blocks of `keys` keys each. Their
// total size decides whether they fit in the CPU cache.
struct FilterSet {
  const char* name;
  size_t keys;
  size_t copies;
};

// Bloom's "far" filters take 320 MB.
constexpr std::array kFilterSets = {FilterSet{"100K", 100'000, 1},
                                    FilterSet{"1M", 1'000'000, 1},
                                    FilterSet{"far", 1'000'000, 256}};

const OpenBlocks& BlocksAt(const Subject& subject, const FilterSet& filters) {
  static std::map<std::pair<std::string, std::string>, OpenBlocks> built;
  OpenBlocks& open = built[{subject.name, filters.name}];
  if (open.blocks.empty()) {
    const measure::Policy policy = subject.MakePolicy();
    const measure::Block block = policy.Build(
        *policy.NewBuilder(), PresentKeys(filters.keys), 0, filters.keys);
    open.Fill(policy, block.bytes, filters.copies);
  }
  return open;
}

// Picks a reader at random for each item, so that a query does not find an
// earlier one's cache lines. This class fits in registers, to add few
// instructions: the fewer a query takes, the more queries the CPU overlaps, and
// Bloom gains the most from that.
class ReaderPicker {
 public:
  explicit ReaderPicker(const OpenBlocks& open)
      : readers_(open.readers.data()), count_(open.readers.size()) {}

  rocksdb::FilterBitsReader& For(uint64_t item) const {
    item *= 0x9e37'79b9'7f4a'7c15;
    const uint64_t mixed = (item ^ (item >> 32)) * 0xd6e8'feb8'6659'fd93;
    return *readers_[((mixed >> 32) * count_) >> 32];
  }

 private:
  const std::unique_ptr<rocksdb::FilterBitsReader>* readers_;
  uint64_t count_;
};

// Each returns how many keys of the items [begin, end) it did not match.
using Asker = size_t (*)(ReaderPicker picker, rocksdb::Slice** probes,
                         size_t begin, size_t end);

template <bool kFenced>
size_t AskSingly(ReaderPicker picker, rocksdb::Slice** probes, size_t begin,
                 size_t end) {
  size_t missed = 0;
  for (size_t i = begin; i < end; ++i) {
    missed += picker.For(i).MayMatch(*probes[i % kProbes]) ? 0 : 1;
    if (kFenced) measure::Fence();
  }
  return missed;
}

size_t AskInBatches(ReaderPicker picker, rocksdb::Slice** probes, size_t begin,
                    size_t end) {
  std::array<bool, kMultiGetBatch> results{};
  size_t missed = 0;
  for (size_t i = begin; i < end; ++i) {
    picker.For(i).MayMatch(
        kMultiGetBatch, &probes[i * kMultiGetBatch % kProbes], results.data());
    missed += std::count(results.begin(), results.end(), false);
  }
  return missed;
}

struct QueryMode {
  const char* name;
  Asker ask;
  size_t keys_per_item;
};

constexpr std::array kQueryModes = {
    QueryMode{"fenced-", AskSingly<true>, 1},
    QueryMode{"", AskSingly<false>, 1},
    QueryMode{"batch-", AskInBatches, kMultiGetBatch}};

// Each subject has its own copy of the keys. With one copy, the first turn of a
// round would load the keys into the CPU cache for the others.
struct Probes {
  explicit Probes(uint64_t stream) : slices(kProbes) {
    keys.GenerateUpTo(stream, kProbes);
    for (size_t i = 0; i < kProbes; ++i) {
      slices[i] = keys[i];
      pointers.push_back(&slices[i]);
    }
  }

  measure::KeyList keys;
  std::vector<rocksdb::Slice> slices;
  std::vector<rocksdb::Slice*> pointers;
};

Work QueryBlocks(const Subject& subject, const FilterSet& filters, Asker ask,
                 bool present) {
  const auto probes =
      std::make_shared<Probes>(present ? measure::kPresent : measure::kAbsent);
  const ReaderPicker picker(BlocksAt(subject, filters));
  // Each repetition picks a different sequence of readers.
  const size_t skip = Repetition() << 40;
  return [=](size_t begin, size_t end) {
    const size_t missed =
        ask(picker, probes->pointers.data(), skip + begin, skip + end);
    if (present) RequireNoneLost(missed, subject.name);
  };
}

// If time and heap are the same for every size of block, opening copies
// nothing.
Work OpenReaders(const Subject& subject, const FilterSet& filters) {
  const rocksdb::Slice bytes = BlocksAt(subject, filters).blocks.front();
  return [bytes, policy = subject.MakePolicy()](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) policy.NewReader(bytes);
  };
}

Counters ReaderHeap(const Subject& subject, const FilterSet& filters) {
  const Work open = OpenReaders(subject, filters);
  const measure::HeapMeter meter;
  open(0, 1);
  const size_t bytes = meter.PeakBytes();
  return {{"bytes", bytes}};
}

const Registration kQueryCases([] {
  for (const Subject& subject : kTimedSubjects) {
    for (const FilterSet& filters : kFilterSets) {
      for (const QueryMode& mode : kQueryModes) {
        for (const bool present : {false, true}) {
          AddSteadyCase(
              std::string("query/") + filters.name + "/" + mode.name +
                  (present ? "present" : "absent"),
              subject.name,
              [=] { return QueryBlocks(subject, filters, mode.ask, present); },
              mode.keys_per_item);
        }
      }
    }
    for (const FilterSet& filters :
         {FilterSet{"1K", 1000, 1}, kFilterSets[1]}) {
      const std::string row = std::string("open/") + filters.name;
      AddSteadyCase(row, subject.name,
                    [=] { return OpenReaders(subject, filters); });
      AddExactCase(row + "/heap", subject.name,
                   [=] { return ReaderHeap(subject, filters); });
    }
  }
});

}  // namespace
}  // namespace aleph::micro

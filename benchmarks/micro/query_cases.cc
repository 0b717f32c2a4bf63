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

// Too many for a branch predictor to learn, too few to crowd the cache.
constexpr size_t kProbes = size_t{1} << 16;
constexpr size_t kMultiGetBatch = 32;

// Where the filter lies: `copies` blocks of `keys` keys each.
struct Place {
  const char* name;
  size_t keys;
  size_t copies;
};

// Bloom's "far" filters take 320 MB.
constexpr std::array kPlaces = {Place{"100K", 100'000, 1},
                                Place{"1M", 1'000'000, 1},
                                Place{"far", 1'000'000, 256}};

const OpenBlocks& BlocksAt(const Subject& subject, const Place& place) {
  static std::map<std::pair<std::string, std::string>, OpenBlocks> built;
  OpenBlocks& open = built[{subject.name, place.name}];
  if (open.blocks.empty()) {
    const measure::Policy policy = subject.MakePolicy();
    const measure::Block block = policy.Build(
        *policy.NewBuilder(), PresentKeys(place.keys), 0, place.keys);
    open.Fill(policy, block.bytes, place.copies);
  }
  return open;
}

// Picks a reader at random for each item, so that no query finds the lines of
// an earlier one in the cache. It fits in registers: the fewer instructions a
// query takes, the more of them overlap, and Bloom's gain most from that.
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

struct Manner {
  const char* name;
  Asker ask;
  size_t keys_per_item;
};

constexpr std::array kManners = {
    Manner{"fenced-", AskSingly<true>, 1}, Manner{"", AskSingly<false>, 1},
    Manner{"batch-", AskInBatches, kMultiGetBatch}};

// Each subject has its own copy of the keys, or else a turn would find them in
// the cache only if it was not the round's first.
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

Work QueryBlocks(const Subject& subject, const Place& place, Asker ask,
                 bool present) {
  const auto probes =
      std::make_shared<Probes>(present ? measure::kPresent : measure::kAbsent);
  const ReaderPicker picker(BlocksAt(subject, place));
  const size_t skip = Repetition() << 40;  // To other readers than last time.
  return [=](size_t begin, size_t end) {
    const size_t missed =
        ask(picker, probes->pointers.data(), skip + begin, skip + end);
    if (present) RequireNoneLost(missed, subject.name);
  };
}

// The same time and bytes at every size show that opening copies nothing.
Work OpenReaders(const Subject& subject, const Place& place) {
  const rocksdb::Slice bytes = BlocksAt(subject, place).blocks.front();
  return [bytes, policy = subject.MakePolicy()](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) policy.NewReader(bytes);
  };
}

Counters ReaderHeap(const Subject& subject, const Place& place) {
  const Work open = OpenReaders(subject, place);
  const measure::HeapMeter meter;
  open(0, 1);
  const size_t bytes = meter.PeakBytes();
  return {{"bytes", bytes}};
}

const Registration kQueryCases([] {
  for (const Subject& subject : kSubjects) {
    for (const Place& place : kPlaces) {
      for (const Manner& manner : kManners) {
        for (const bool present : {false, true}) {
          AddSteadyCase(
              std::string("query/") + place.name + "/" + manner.name +
                  (present ? "present" : "absent"),
              subject.name,
              [=] { return QueryBlocks(subject, place, manner.ask, present); },
              manner.keys_per_item);
        }
      }
    }
    for (const Place& place : {Place{"1K", 1000, 1}, kPlaces[1]}) {
      const std::string row = std::string("open/") + place.name;
      AddSteadyCase(row, subject.name,
                    [=] { return OpenReaders(subject, place); });
      AddExactCase(row + "/heap", subject.name,
                   [=] { return ReaderHeap(subject, place); });
    }
  }
});

}  // namespace
}  // namespace aleph::micro

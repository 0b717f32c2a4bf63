// Time to query the filter of one huge file, compared with the same number of
// keys split into filters of 1M each. The 500M rows take about 4 GB.

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "benchmarks/micro/cases.h"
#include "benchmarks/micro/sst_subjects.h"
#include "benchmarks/support/measure.h"

namespace aleph::micro {
namespace {

constexpr size_t kMillionKeys = 1'000'000;
constexpr size_t kHugeBatch = 32;

// `copies` copies of one block of `keys` keys. The keys are generated one by
// one, since a list of them would not fit in memory.
const OpenBlocks& FiltersOf(const Subject& subject, size_t keys,
                            size_t copies) {
  static std::map<std::tuple<std::string, size_t, size_t>, OpenBlocks> built;
  OpenBlocks& filters = built[{subject.name, keys, copies}];
  if (!filters.blocks.empty()) return filters;

  const measure::Policy policy = subject.MakePolicy();
  const auto builder = policy.NewBuilder();
  for (size_t i = 0; i < keys; ++i) {
    builder->AddKey(measure::Key(measure::kPresent, i).View());
  }
  std::unique_ptr<const char[]> buffer;
  filters.Fill(policy, builder->Finish(&buffer), copies);
  // Check the first million keys, whose stored hash prefixes are the shortest,
  // and every 97th of the rest.
  size_t lost = 0;
  for (size_t i = 0; i < keys; i += i < kMillionKeys ? 1 : 97) {
    lost +=
        filters.readers[0]->MayMatch(measure::Key(measure::kPresent, i).View())
            ? 0
            : 1;
  }
  RequireNoneLost(lost, subject.name);
  return filters;
}

// No key is queried twice, since its part of the filter would then be in the
// CPU cache.
Work AskAbsentKeys(const OpenBlocks& filters, bool batched) {
  return
      [&filters, batched, skip = Repetition() << 40](size_t begin, size_t end) {
        std::vector<measure::Key> keys(kHugeBatch, {0, 0});
        std::array<rocksdb::Slice, kHugeBatch> slices;
        std::array<rocksdb::Slice*, kHugeBatch> pointers{};
        std::array<bool, kHugeBatch> results{};
        const auto reader = [&](uint64_t item) -> rocksdb::FilterBitsReader& {
          return *filters.readers[(item * 0x9e37'79b9'7f4a'7c15 >> 32) *
                                      filters.readers.size() >>
                                  32];
        };
        for (size_t item = skip + begin; item < skip + end; ++item) {
          for (size_t i = 0; i < kHugeBatch; ++i) {
            keys[i] = {measure::kAbsent, item * kHugeBatch + i};
            slices[i] = keys[i].View();
            pointers[i] = &slices[i];
          }
          if (batched) {
            reader(item).MayMatch(kHugeBatch, pointers.data(), results.data());
            continue;
          }
          for (size_t i = 0; i < kHugeBatch; ++i) {
            results[i] = reader(item * kHugeBatch + i).MayMatch(slices[i]);
            measure::Fence();
          }
        }
      };
}

Counters HugeSpace(const OpenBlocks& filters, size_t keys) {
  constexpr size_t kQueries = 2'000'000;
  const size_t matched =
      measure::CountFalsePositives(*filters.readers[0], 0, kQueries);
  return {{"bits/key", 8 * Ratio(filters.blocks[0].size(), keys)},
          {"rate %", 100 * Ratio(matched, kQueries)}};
}

const Registration kHugeCases([] {
  for (const Subject& subject : {kBloom, kAleph, kCompact}) {
    const std::string split = std::string(subject.name) + "-split";
    for (const size_t millions : {100, 500}) {
      const size_t keys = millions * kMillionKeys;
      const std::string row = "huge/" + std::to_string(millions) + "M/";
      for (const bool batched : {false, true}) {
        const std::string name = row + (batched ? "batch" : "fenced");
        AddSteadyCase(
            name, subject.name,
            [=] { return AskAbsentKeys(FiltersOf(subject, keys, 1), batched); },
            kHugeBatch);
        AddSteadyCase(
            name, split,
            [=] {
              return AskAbsentKeys(FiltersOf(subject, kMillionKeys, millions),
                                   batched);
            },
            kHugeBatch);
      }
      AddExactCase(row + "space", subject.name, [=] {
        return HugeSpace(FiltersOf(subject, keys, 1), keys);
      });
    }
    AddRatio(subject.name, split);
  }
});

}  // namespace
}  // namespace aleph::micro

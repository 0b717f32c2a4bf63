// Compares aleph::Filter with a scalable Bloom filter, both growing from empty.

#include <algorithm>
#include <array>
#include <memory>
#include <string_view>

#include "aleph/filter.h"
#include "benchmarks/micro/growing_cases.h"
#include "benchmarks/study/baselines/bloom.h"

namespace aleph::micro {
namespace {

constexpr size_t kLibraryBatch = 256;

struct LibrarySubject : Filter {
  static constexpr const char* kName = "filter";
  LibrarySubject() : Filter(kTargetRate) {}
};

struct ScalableSubject : study::ScalableBloom {
  static constexpr const char* kName = "scalable";
  ScalableSubject() : ScalableBloom(/*first_capacity=*/2000, kTargetRate) {}
};

using Batch = std::array<std::string_view, kLibraryBatch>;

Batch BatchFrom(const measure::KeyList& keys, size_t first) {
  Batch batch;
  for (size_t i = 0; i < batch.size(); ++i) batch[i] = keys[first + i];
  return batch;
}

Work InsertInBatches() {
  return [filter = std::make_shared<LibrarySubject>(),
          &keys = PresentKeys(kGrownKeys)](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      filter->Insert(BatchFrom(keys, i * kLibraryBatch).data(), kLibraryBatch);
    }
  };
}

Work QueryInBatches(bool present) {
  return [present, &filter = Grown<LibrarySubject>(),
          &keys = GrownProbes(present)](size_t begin, size_t end) {
    std::array<bool, kLibraryBatch> results{};
    size_t missed = 0;
    for (size_t i = begin; i < end; ++i) {
      const Batch batch = BatchFrom(keys, i * kLibraryBatch % kGrownProbes);
      filter.MayContain(batch.data(), batch.size(), results.data());
      missed += std::count(results.begin(), results.end(), false);
    }
    if (present) RequireNoneLost(missed, LibrarySubject::kName);
  };
}

const Registration kLibraryCases([] {
  AddGrowingCases<ScalableSubject>("library");
  AddGrowingCases<LibrarySubject>("library");
  const char* name = LibrarySubject::kName;
  AddRatio(name, ScalableSubject::kName);
  AddExactCase("library/space/100M", name,
               [] { return GrowthSpace<LibrarySubject>(100'000'000); });
  AddRepeatedCase("library/longest", name, LongestInsert<LibrarySubject>);
  AddJobCase("library/batch-insert", name, kGrownKeys / kLibraryBatch,
             InsertInBatches, kLibraryBatch);
  AddSteadyCase(
      "library/batch-absent", name, [] { return QueryInBatches(false); },
      kLibraryBatch);
  AddSteadyCase(
      "library/batch-present", name, [] { return QueryInBatches(true); },
      kLibraryBatch);
});

}  // namespace
}  // namespace aleph::micro

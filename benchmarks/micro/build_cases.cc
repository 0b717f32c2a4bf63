// Time per key to build an SST filter. Each file gets a new builder, which
// therefore has no estimate of the key count.

#include <algorithm>
#include <memory>
#include <vector>

#include "benchmarks/micro/cases.h"
#include "benchmarks/micro/sst_subjects.h"
#include "benchmarks/support/measure.h"

namespace aleph::micro {
namespace {

// Ribbon has to retry with a new seed for about one set of keys in twenty,
// which doubles its time. With a single set, that could decide the figure, so
// every file of every repetition gets new keys. The subjects of one repetition
// use the same lists, which are freed when the last has finished.
std::shared_ptr<const std::vector<measure::KeyList>> FreshKeys(size_t files,
                                                               size_t count) {
  static std::weak_ptr<std::vector<measure::KeyList>> in_use;
  auto lists = in_use.lock();
  if (lists == nullptr) {
    in_use = lists = std::make_shared<std::vector<measure::KeyList>>(files);
    for (size_t i = 0; i < files; ++i) {
      (*lists)[i].GenerateUpTo(Repetition() * files + i, count);
    }
  }
  return lists;
}

// Finish() cannot be cut into turns, so a turn is at least one whole file.
Work BuildFiles(const Subject& subject, const File& file, size_t files) {
  return [file, policy = subject.MakePolicy(),
          keys = FreshKeys(files, file.keys)](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      measure::BuildFile(policy, (*keys)[i], file.keys);
    }
  };
}

// An item is a key, and a partition is built in the turn that reaches its last
// key. As in RocksDB, one builder makes all the partitions, and all are kept.
Work BuildPartitions(const Subject& subject, const File& file) {
  const measure::Policy policy = subject.MakePolicy();
  const std::shared_ptr<rocksdb::FilterBitsBuilder> builder =
      policy.NewBuilder();
  const size_t each = builder->ApproximateNumEntries(file.partition_bytes);
  return [=, keys = FreshKeys(1, file.keys), built = size_t{0},
          blocks = std::make_shared<std::vector<measure::Block>>()](
             size_t /*begin*/, size_t end) mutable {
    while (built < end && (built + each <= end || end == file.keys)) {
      blocks->push_back(policy.Build(*builder, keys->front(), built,
                                     std::min(built + each, end)));
      built += each;
    }
  };
}

const Registration kBuildCases([] {
  for (const File& file : kFiles) {
    const size_t files = std::max<size_t>(1, 1'000'000 / file.keys);
    for (const Subject& subject : kTimedSubjects) {
      const std::string row = std::string("build/") + file.name;
      if (file.partition_bytes == 0) {
        AddJobCase(
            row, subject.name, files,
            [=] { return BuildFiles(subject, file, files); }, file.keys);
      } else {
        AddJobCase(row, subject.name, file.keys,
                   [=] { return BuildPartitions(subject, file); });
      }
    }
  }
  AddRatio(kAleph.name, kBloom.name);
  AddRatio(kAleph.name, kRibbon.name);
  AddRatio(kCompact.name, kBloom.name);
  AddRatio(kCompact.name, kRibbon.name);
  AddRatio(kAsRibbon.name, kCompact.name);
});

}  // namespace
}  // namespace aleph::micro

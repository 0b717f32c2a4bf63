// A Tracker that is told what RocksDB does with the column family's files.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "core/levels/tracker.h"

namespace aleph::internal {

// Thread-safe. Methods throw std::bad_alloc.
class KnownTree final : public Tracker {
 public:
  // The level of each file, by the file's number.
  using Levels = std::map<uint64_t, int>;

  enum class Cause {
    kAutomatic,
    // A step of CompactRange() that merges one level into the next.
    kManualMerge,
    // A step that rewrites a level in place.
    kManualRewrite,
  };

  // Empty unless the file has been built with this tracker, or described.
  std::optional<bool> HasFilter(uint64_t file);
  // `spans` is empty if the file has no filter.
  void Describe(uint64_t file, std::vector<Span> spans);
  // The tree now has exactly these files. Snapshots are incomplete if any of
  // them is unknown.
  void SetFiles(const Levels& files);
  void Delete(uint64_t file);

  // A job is a flush, which has no inputs, or a compaction. A job that has
  // failed has no value for `outputs`.
  void BeginJob(int job, std::vector<uint64_t> inputs = {},
                Cause cause = Cause::kAutomatic);
  bool IsRunning(int job);
  void EndJob(int job, const std::optional<Levels>& outputs);

 private:
  // Of a file whose job has not ended.
  static constexpr int kNoLevel = -1;

  struct File {
    std::vector<Span> spans;
    int level = kNoLevel;
  };
  struct Job {
    std::vector<uint64_t> inputs;
    Cause cause;
    // Worked out for the first output.
    std::optional<Compaction> compaction = std::nullopt;
    std::optional<NewFile> all_outputs = std::nullopt;
  };

  std::vector<Span> Spans() const override;
  int Level0Files() const override { return level0_files_; }
  Compaction CompactionOf(Output& file, const KeyRange& range) override;
  std::optional<NewFile> AllOutputs(Output& file) override;
  void Store(Output& file, const KeyRange& range,
             const std::vector<SampledSpan>& spans) override;
  template <typename Visit>
  void ForEachInputSpan(const Job& job, const Visit& visit) const;
  void Move(File& file, int level);
  void Erase(uint64_t file);

  std::map<uint64_t, File> files_;
  std::map<int, Job> jobs_;
  int level0_files_ = 0;
};

}  // namespace aleph::internal

// A Tracker for a column family without the listener.
//
// RocksDB shows a filter policy only the files that it writes: their level,
// their keys, and whether anything lies beneath. So this class keeps a sampled
// key for each span, and takes a span whose key turns up in a compaction's
// output for one of its inputs.
//
// It never guesses at files that it has not seen. Its snapshots are incomplete
// unless it has seen every file of the family being written.

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/levels/tracker.h"

namespace aleph::internal {

class InferredTree final : public Tracker {
 public:
  InferredTree() { Forget(); }

 private:
  struct Entry {
    Span span;
    uint64_t hash;  // Of its sampled key.
  };
  // By sampled key.
  using Level = std::multimap<std::string, Entry>;

  // What a compaction's output shows of the spans in its range.
  struct Evidence {
    std::vector<Level::iterator> read;
    std::vector<Level::iterator> moved_down;
    // The keys at the output's own level or deeper that it should hold, if it
    // is bottommost, but does not.
    double missing_keys = 0;
    uint64_t newest_flush_read = 0;
  };

  std::vector<Span> Spans() const override;
  int Level0Files() const override {
    return static_cast<int>(flushes_ - compacted_flushes_);
  }
  Compaction CompactionOf(Output& file, const KeyRange& range) override;
  void Store(Output& file, const KeyRange& range,
             const std::vector<SampledSpan>& spans) override;
  Evidence Examine(Output& file, const KeyRange& range);
  void Forget();

  std::map<int, Level> levels_;
  uint64_t flushes_ = 0;
  // The flushes that have left level 0, which are the oldest.
  uint64_t compacted_flushes_ = 0;
  bool compacted_ = false;
  // Whether it has seen every file of the family being written.
  bool whole_ = false;
};

}  // namespace aleph::internal

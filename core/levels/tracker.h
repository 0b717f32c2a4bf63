// Follows one column family's tree over time, and gives the allocator a
// snapshot of it for each new file. A subclass knows which files the tree has:
// KnownTree is told by RocksDB, and InferredTree works it out.
//
// A tracker only steers rates. However wrong it is, no key is lost.

#pragma once

#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "core/levels/allocator.h"
#include "core/levels/block_sizes.h"
#include "core/levels/key_sample.h"

namespace aleph::internal {

// An SST file that is being written.
struct Output {
  RateGoal goal;
  bool universal = false;
  // An upper bound on level0_file_num_compaction_trigger. A burst of writes
  // piles up more sorted runs than that, but files outlive the burst.
  int level0_trigger = 4;

  bool flush = false;
  int level = 0;
  bool bottommost = false;
  // RocksDB's numbers for the file and for its job, if the listener gave them.
  uint64_t number = 0;
  int job = 0;

  KeySample sample = {};
  bool chosen_in_advance = false;
};

// The peer's waste in the sorted runs that do not come and go with level 0.
double SteadyPeerWaste(const Snapshot& tree);

// A value for Snapshot::usual_peer_waste. `steady` is SteadyPeerWaste(), or its
// mean over time, and `per_level0_file` is the peer's waste in one flush.
double UsualPeerWaste(const Snapshot& tree, double steady,
                      double per_level0_file, int level0_peak,
                      int level0_trigger);

// Thread-safe. Methods throw std::bad_alloc.
class Tracker {
 public:
  virtual ~Tracker() = default;

  // For the keys that `file` has so far. Empty once any file has shown that the
  // family's order is not that of the keys' bytes, or its reverse.
  std::optional<Allocation> Choose(Output& file, double keys_per_block);
  // The same before the file has a key. It goes by the compaction's inputs if
  // they are known, and otherwise by the latest files of its kind. Lowers
  // `keys_per_block` if the inputs have fewer keys than that.
  std::optional<Allocation> ChooseInAdvance(Output& file,
                                            double& keys_per_block);
  // The file is complete.
  void Add(Output& file, const FilterCost& cost);

  // True the first time, so that the LOG gets one line for the family.
  bool FirstUse() { return !used_.exchange(true); }

  BlockSizes block_sizes;

 protected:
  // A stretch of a new file, and a key from the middle of it.
  struct SampledSpan {
    Span span;
    const SampledKey* key;
  };

  // These are called with `mutex_` held.
  virtual std::vector<Span> Spans() const = 0;
  virtual int Level0Files() const = 0;
  // Returns the compaction that writes `file`, whose keys so far are in
  // `range`.
  virtual Compaction CompactionOf(Output& file, const KeyRange& range) = 0;
  // All the outputs of that compaction as one file, if its inputs are known.
  virtual std::optional<NewFile> AllOutputs(Output& /*file*/) {
    return std::nullopt;
  }
  virtual void Store(Output& file, const KeyRange& range,
                     const std::vector<SampledSpan>& spans) = 0;
  // Rebuilds the key map if that is due.
  void UpdateMap();

  std::mutex mutex_;
  Snapshot snapshot_;
  size_t changed_files_ = 0;  // Since the key map was built.
  bool order_known_ = true;
  // A limit on the sorted runs that a snapshot reports.
  double most_runs_ = HUGE_VAL;

 private:
  // A moving average, sampled at each flush.
  struct Mean {
    void Add(double sample);

    double value = 0;
    int samples = 0;
  };

  // What recent files have shown of the tree.
  struct History {
    double keys = 0;
    Mean steady;
    Mean per_level0_file;
    double latest_per_file = 0;
    // The files in level 0 before the latest flush, and at their last peak.
    int level0_files = 0;
    int level0_peak = 0;
    // The latest files that were chosen in advance, by KindOf().
    std::map<int, std::deque<NewFile>> latest_files;
  };

  void Refresh(const Output& file);
  std::vector<SampledKey> Prepare(const Output& file);
  Allocation AllocateNow(const Output& file, const NewFile& described);
  std::deque<NewFile> Estimates(Output& file, double& keys_per_block);
  void Remember(Output& file, const KeyRange& range, const FilterCost& cost);
  double LatelyWasted(const Output& file) const;
  void NoteFlush(const Output& file, const KeyRange& range,
                 const FilterCost& cost);

  History history_;
  std::optional<RateGoal> goal_;  // The latest file's.
  size_t mapped_spans_ = 0;
  bool order_seen_ = false;  // In the keys of some file.
  std::atomic<bool> used_{false};
};

}  // namespace aleph::internal

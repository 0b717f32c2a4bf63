// The engine of aleph::Filter, on hashes. <aleph/filter.h> states the contract.
//
// The filter is a multiset of prefixes, with one copy for each key. The table
// holds them; this class chooses their lengths, and when the table resizes.
//
// A delete takes the longest prefix that matches. If that one was another
// key's, then the deleted key's own is shorter and covers that key too.

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "aleph/filter.h"
#include "core/library/prefix_table.h"
#include "core/library/schedule.h"

namespace aleph::internal {

class CountingFilter {
 public:
  // The most hashes that a batched call takes.
  static constexpr size_t kMaxBatch = 32;
  // Merging or loading stops here, so that no count can wrap around.
  static constexpr uint64_t kMaxCount = uint64_t{1} << 62;

  explicit CountingFilter(double rate, uint64_t expected_keys = 0);
  explicit CountingFilter(const RegimeOptions& options);
  // An empty filter after `generation` expansions.
  CountingFilter(const Schedule& schedule, int generation);

  void Insert(uint64_t hash);
  void Insert(const uint64_t* hashes, size_t count);
  bool InsertIfAbsent(uint64_t hash);
  bool MayContain(uint64_t hash) const { return table_->MayContain(hash); }
  void MayContain(const uint64_t* hashes, size_t count, bool* results) const;
  bool Remove(uint64_t hash);
  bool Rejuvenate(uint64_t hash);
  bool Merge(const CountingFilter& other);
  bool Union(const CountingFilter& other);
  void Expand();
  void Shrink();

  uint64_t Count() const { return table_->copies(); }
  double ExpectedRate() const;
  size_t MemoryUsage() const { return sizeof(*this) + table_->Bytes(); }
  FilterStats Stats() const;

  // For loading: adds a prefix of 1 bit or more as it is, and never expands.
  void AddPrefix(uint64_t prefix, uint64_t copies) {
    Add(prefix, kMaxPrefixBits, copies, IfCovered::kAdd);
  }

  // Whether keys may share one copy of a prefix, which rules out deletes.
  bool deduplicated() const { return deduplicated_; }
  void set_deduplicated() { deduplicated_ = true; }

  const Schedule& schedule() const { return schedule_; }
  int generation() const { return generation_; }
  const PrefixTable& table() const { return *table_; }

 private:
  bool Add(uint64_t known, int length, uint64_t copies, IfCovered rule);
  ALEPH_INLINE void InsertPrefetched(uint64_t hash);
  void RemovePrefix(uint64_t prefix);
  uint64_t PrefixToChange(uint64_t hash, const char* method) const;
  void GrowFor(const CountingFilter& other, uint64_t copies);
  int LongestMerged() const;
  bool WithinTarget() const;

  double Span(int length) const;
  double UsedSlots(int longest) const;

  // What the table must have room for. With a target, that is its distinct
  // prefixes. In a regime, copies and void slots count too, but at most as much
  // again: an all-void table would stay as full however often it doubled.
  template <typename Number>
  Number SlotsWanted(Number used, Number entries) const {
    return schedule_.HasTarget() ? entries : std::min(used, 2 * entries);
  }
  double SlotsTaken() const {
    return SlotsWanted(used_, static_cast<double>(table_->entries()));
  }
  // With a target, bits beyond a new key's are not worth their memory.
  int LongestKept() const {
    return schedule_.HasTarget() ? prefix_bits_ : kMaxPrefixBits;
  }

  void SetGeneration(int generation);
  void PrepareToAdd();
  bool Settled() const {
    return table_->directory().Depth() == depth_ &&
           !table_->directory().Resizing();
  }
  void Advance();
  void Settle();

  std::unique_ptr<PrefixTable> table_;
  Schedule schedule_;
  // What Insert() and Merge() do with a prefix that is covered already.
  IfCovered repeat_rule_;
  bool deduplicated_ = false;
  // Without a target: UsedSlots() of every length, kept up to date.
  double used_ = 0;

  // This many keys can be added before the table needs any upkeep.
  uint64_t calm_adds_ = 0;
  bool resting_ = false;  // Every second added key resizes no pocket.

  // These follow from the generation.
  int generation_ = 0;
  int prefix_bits_ = 0;
  int depth_ = 0;       // Where the table is heading,
  int split_bits_ = 0;  // and the prefixes that its slots are to hold there.
  double capacity_ = 0;
};

}  // namespace aleph::internal

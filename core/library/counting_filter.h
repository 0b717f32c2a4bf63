// The implementation of aleph::Filter, which takes hashes instead of keys.
// <aleph/filter.h> documents the methods.
//
// The filter is a multiset of hash prefixes, with one copy for each key. A
// PrefixTable stores them. This class chooses their lengths and decides when
// the table resizes. A filter "has a target" if it was made from a
// false-positive rate; otherwise it follows a Regime.
//
// A delete removes the longest hash prefix that matches the key. If that one
// belonged to another key, then the deleted key's own prefix is no longer than
// it, and so matches the other key too. No key is lost.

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
  // The most hashes that a batched Insert() or MayContain() accepts.
  static constexpr size_t kMaxBatch = 32;
  // No method adds keys past this count, so that no counter can overflow.
  static constexpr uint64_t kMaxCount = uint64_t{1} << 62;
  // Releases 1.0 and 1.1 let inserts pass kMaxCount, and what they saved must
  // load. They cannot have passed it by another 2^62.
  static constexpr uint64_t kMaxLoadedCount = 2 * kMaxCount - 1;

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

  // For loading a saved filter: adds a hash prefix of 1 bit or more unchanged,
  // and never expands the table.
  void AddPrefix(uint64_t prefix, uint64_t copies) {
    Add(prefix, kMaxPrefixBits, copies, IfCovered::kAdd);
  }

  // True once several keys may rely on one copy of a hash prefix, which makes
  // deletes unsafe.
  bool deduplicated() const { return deduplicated_; }
  void set_deduplicated() { deduplicated_ = true; }

  const Schedule& schedule() const { return schedule_; }
  int generation() const { return generation_; }
  const PrefixTable& table() const { return *table_; }

 private:
  // Throws std::length_error if `more` keys would take the count past
  // kMaxCount.
  void RequireRoomFor(uint64_t more) const {
    if (ALEPH_UNLIKELY(Count() + more > kMaxCount)) RefuseMoreKeys();
  }
  [[noreturn]] static void RefuseMoreKeys();
  bool Add(uint64_t known, int length, uint64_t copies, IfCovered rule);
  ALEPH_INLINE void InsertPrefetched(uint64_t hash);
  void RemovePrefix(uint64_t prefix);
  uint64_t PrefixToChange(uint64_t hash, const char* method) const;
  void GrowFor(const CountingFilter& other, uint64_t copies);
  int LongestMerged() const;
  bool WithinTarget() const;

  double SlotsSpanned(int length) const;
  double UsedSlots(int longest) const;

  // The slots that count against the table's capacity, given the `used` slots
  // and the distinct hash prefixes (`entries`). With a target, only the
  // distinct prefixes count. In a regime, repeats and the copies of void
  // entries count too, but only up to twice `entries`: void entries double with
  // the table, so a table full of them would otherwise keep expanding forever.
  template <typename Number>
  Number SlotsWanted(Number used, Number entries) const {
    return schedule_.HasTarget() ? entries : std::min(used, 2 * entries);
  }
  double SlotsTaken() const {
    return SlotsWanted(used_, static_cast<double>(table_->entries()));
  }
  // The length that hash prefixes are truncated to when pockets join. With a
  // target, bits beyond those that a new key gets are not worth their memory.
  int LongestKept() const {
    return schedule_.HasTarget() ? prefix_bits_ : kMaxPrefixBits;
  }

  void SetGeneration(int generation);
  void PrepareToAdd();
  bool ResizeDone() const {
    return table_->directory().Depth() == depth_ &&
           !table_->directory().Resizing();
  }
  void DoUpkeepStep();
  void FinishUpkeep();

  std::unique_ptr<PrefixTable> table_;
  Schedule schedule_;
  // What Insert() and Merge() do with a key that the table already matches.
  IfCovered repeat_rule_;
  bool deduplicated_ = false;
  // A running value of UsedSlots(kMaxPrefixBits). Used only without a target.
  double used_ = 0;

  // How many more keys can be added before PrepareToAdd() has to check for
  // resizing or sweeping.
  uint64_t adds_until_upkeep_ = 0;
  // Alternates, so that only every second added key splits or joins a pocket.
  bool skip_resize_ = false;

  // The generation (schedule.h), and values derived from it.
  int generation_ = 0;
  int prefix_bits_ = 0;
  int depth_ = 0;       // The depth that the table is resizing towards.
  int split_bits_ = 0;  // The prefix length that a split sizes slots for.
  double capacity_ = 0;
};

}  // namespace aleph::internal

// The textbook quotient filter, with three metadata bits per slot, as a
// baseline.

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <utility>
#include <vector>

namespace aleph::study {

// Holds a multiset of fingerprints. A fingerprint is the top bits of a hash:
// first the quotient, which selects a slot, then the remainder, which is
// stored. Remainders with the same quotient are stored in consecutive slots,
// called a slot run. Not thread-safe.
class QuotientFilter {
 public:
  static constexpr int kMostRemainderBits = 13;

  struct Slot {
    uint16_t remainder : kMostRemainderBits;
    uint16_t occupied : 1;      // Some fingerprint has this slot's quotient.
    uint16_t continuation : 1;  // The remainder is not first in its slot run.
    uint16_t shifted : 1;       // The remainder is not in its quotient's slot.

    bool Empty() const { return occupied == 0 && shifted == 0; }
  };

  // A quotient and a remainder.
  using Entry = std::pair<size_t, uint16_t>;

  // At least 1 bit of each, and at most kMostRemainderBits of remainder.
  QuotientFilter(int quotient_bits, int remainder_bits)
      : quotient_bits_(quotient_bits),
        remainder_bits_(remainder_bits),
        slots_(size_t{1} << quotient_bits) {}

  Entry Split(uint64_t hash) const {
    return {hash >> (64 - quotient_bits_),
            (hash << quotient_bits_) >> (64 - remainder_bits_)};
  }

  // Throws std::length_error rather than fill the last empty slot, which
  // ensures that every scan of the table ends.
  void Insert(uint64_t hash) { Insert(Split(hash)); }
  void Insert(Entry entry) {
    if (count_ + 2 > slots_.size()) {
      throw std::length_error("the quotient filter is full");
    }
    Rewrite(entry, [](std::vector<Entry>& entries, Entry added) {
      entries.insert(std::upper_bound(entries.begin(), entries.end(), added),
                     added);
    });
  }

  // Returns false if the fingerprint is not there.
  bool Remove(uint64_t hash) {
    if (!MayContain(hash)) return false;
    Rewrite(Split(hash), [](std::vector<Entry>& entries, Entry removed) {
      entries.erase(std::find(entries.begin(), entries.end(), removed));
    });
    return true;
  }

  bool MayContain(uint64_t hash) const {
    const Entry entry = Split(hash);
    return AnyInRun(entry.first,
                    [&](uint16_t stored) { return stored == entry.second; });
  }

  // Calls `matches` with each remainder of `quotient` until it returns true.
  template <typename Matches>
  bool AnyInRun(size_t quotient, Matches matches) const {
    if (At(quotient).occupied == 0) return false;
    const size_t anchor = Anchor(quotient);
    size_t run = anchor;
    for (size_t home = anchor; Wrap(home) != quotient; ++home) {
      if (At(home).occupied == 0) continue;
      do {
        ++run;
      } while (At(run).continuation != 0);
    }
    do {
      if (matches(At(run).remainder)) return true;
    } while (At(++run).continuation != 0);
    return false;
  }

  int QuotientBits() const { return quotient_bits_; }
  size_t Count() const { return count_; }
  const std::vector<Slot>& Slots() const { return slots_; }
  // The size if slots were packed with no unused bits.
  uint64_t Bits() const { return slots_.size() * (remainder_bits_ + 3); }

 private:
  size_t Wrap(size_t position) const { return position & (slots_.size() - 1); }
  const Slot& At(size_t position) const { return slots_[Wrap(position)]; }
  Slot& At(size_t position) { return slots_[Wrap(position)]; }

  // The nearest slot at or before `quotient` that is not shifted. No earlier
  // slot run extends into it, so decoding can start there.
  size_t Anchor(size_t quotient) const {
    while (At(quotient).shifted != 0) quotient = Wrap(quotient - 1);
    return quotient;
  }

  // Clears the slots from `anchor` up to the next empty one. Returns their
  // entries in order, with each quotient relative to `anchor`.
  std::vector<Entry> Extract(size_t anchor) {
    std::vector<Entry> entries;
    size_t home = 0;
    for (size_t i = 0; !At(anchor + i).Empty(); ++i) {
      const Slot slot = At(anchor + i);
      if (i > 0 && slot.continuation == 0) {
        do {
          ++home;
        } while (At(anchor + home).occupied == 0);
      }
      entries.emplace_back(home, uint16_t{slot.remainder});
    }
    for (size_t i = 0; i < entries.size(); ++i) At(anchor + i) = Slot{};
    count_ -= entries.size();
    return entries;
  }

  // The inverse of Extract(). Each slot run starts as early as it can.
  void WriteBack(size_t anchor, const std::vector<Entry>& entries) {
    size_t position = 0;
    for (const auto& [home, remainder] : entries) {
      position = std::max(position, home);
      Slot& slot = At(anchor + position);
      slot.remainder = remainder;
      slot.continuation = At(anchor + home).occupied;
      slot.shifted = position != home ? 1 : 0;
      At(anchor + home).occupied = 1;
      ++position;
    }
    count_ += entries.size();
  }

  template <typename Edit>
  void Rewrite(Entry entry, Edit edit) {
    const size_t anchor = Anchor(entry.first);
    std::vector<Entry> entries = Extract(anchor);
    edit(entries, Entry(Wrap(entry.first - anchor), entry.second));
    WriteBack(anchor, entries);
  }

  int quotient_bits_;
  int remainder_bits_;
  std::vector<Slot> slots_;
  size_t count_ = 0;
};

}  // namespace aleph::study

// InfiniFilter with fixed-width slots, as a baseline.

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "benchmarks/study/baselines/quotient_filter.h"
#include "core/hash.h"

namespace aleph::study {

// Each doubling moves one bit of every fingerprint into the address. An entry
// with no fingerprint bits left (a void entry) moves from the main table to a
// smaller second table, where the low bits of its address become a fingerprint
// again. When the second table has void entries of its own, it stops growing
// and a new second table is created. A query may search every table in this
// chain. Not thread-safe.
class ChainedFilter {
 public:
  // At most 12 fingerprint bits, and at least 3 address bits.
  ChainedFilter(int address_bits, int fingerprint_bits, double threshold)
      : fingerprint_bits_(fingerprint_bits), threshold_(threshold) {
    tables_.push_back(NewTable(address_bits));
  }

  // True when the next insert will double the main table.
  bool Full() const {
    return tables_[0].Count() + 1 > threshold_ * tables_[0].Slots().size();
  }

  void Insert(std::string_view key) {
    if (Full()) Expand();
    tables_[0].Insert(FullLength(tables_[0], internal::Hash(key)));
  }

  bool MayContain(std::string_view key) const {
    return FirstMatch(key) < tables_.size();
  }

  // How many tables MayContain(key) reads.
  size_t Probes(std::string_view key) const {
    return std::min(FirstMatch(key) + 1, tables_.size());
  }

  int AddressBits() const { return tables_[0].QuotientBits(); }

 private:
  // Each remainder holds a fingerprint, then a 1 that marks its end, then
  // zeros.
  QuotientFilter NewTable(int address_bits) const {
    return {address_bits, fingerprint_bits_ + 1};
  }
  bool IsVoid(uint16_t remainder) const {
    return remainder == 1 << fingerprint_bits_;
  }

  static QuotientFilter::Entry FullLength(const QuotientFilter& table,
                                          uint64_t hash) {
    QuotientFilter::Entry entry = table.Split(hash);
    entry.second |= 1;
    return entry;
  }

  size_t FirstMatch(std::string_view key) const {
    const uint64_t hash = internal::Hash(key);
    for (size_t i = 0; i < tables_.size(); ++i) {
      const QuotientFilter::Entry query = tables_[i].Split(hash);
      const auto agrees = [&query](int stored) {
        return (stored ^ query.second) < 2 * (stored & -stored);
      };
      if (tables_[i].AnyInRun(query.first, agrees)) return i;
    }
    return tables_.size();
  }

  // Returns the entries of `table` in a table of twice the size. Void entries
  // are omitted, and the address of each is appended to `voids` as the top bits
  // of a hash.
  QuotientFilter Doubled(const QuotientFilter& table,
                         std::vector<uint64_t>& voids) const {
    QuotientFilter doubled = NewTable(table.QuotientBits() + 1);
    for (size_t home = 0; home < table.Slots().size(); ++home) {
      table.AnyInRun(home, [&](uint16_t stored) {
        if (IsVoid(stored)) {
          voids.push_back(uint64_t{home} << (64 - table.QuotientBits()));
        } else {
          doubled.Insert({2 * home + (stored >> fingerprint_bits_),
                          (stored << 1) & ((2 << fingerprint_bits_) - 1)});
        }
        return false;
      });
    }
    return doubled;
  }

  void Expand() {
    const int second_address_bits = AddressBits() - fingerprint_bits_;
    std::vector<uint64_t> voids;
    tables_[0] = Doubled(tables_[0], voids);
    if (voids.empty()) return;
    if (!DoubleSecondTable()) {
      tables_.insert(tables_.begin() + 1, NewTable(second_address_bits));
    }
    for (const uint64_t hash : voids) {
      tables_[1].Insert(FullLength(tables_[1], hash));
    }
  }

  // Returns false, and changes nothing, if there is no second table or it has
  // void entries.
  bool DoubleSecondTable() {
    if (tables_.size() == 1) return false;
    std::vector<uint64_t> voids;
    QuotientFilter doubled = Doubled(tables_[1], voids);
    if (voids.empty()) tables_[1] = std::move(doubled);
    return voids.empty();
  }

  int fingerprint_bits_;
  double threshold_;
  // The main table, then the others from newest to oldest.
  std::vector<QuotientFilter> tables_;
};

}  // namespace aleph::study

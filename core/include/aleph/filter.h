// The Aleph Filter: an approximate multiset that grows without its keys.
//
//   aleph::Filter filter(0.01);
//   filter.Insert("apple");
//   filter.MayContain("apple");  // true
//   filter.MayContain("pear");   // false, for at least 99% of absent keys

#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "aleph/sealed_filter.h"

namespace aleph {

// How many fingerprint bits a new key gets after j expansions. F is
// RegimeOptions::fingerprint_bits.
enum class Regime {
  kSacrifice,   // F + reserved_bits - j: the rate follows the key count.
  kFixedWidth,  // F: the rate follows the logarithm of the key count.
  kWidening,    // F + 2 log2(j + 1): the rate converges.
  kPredictive,  // Long at first, F near expected_keys, widening past it.
};

struct RegimeOptions {
  Regime regime = Regime::kWidening;
  // From 1 to 48.
  int fingerprint_bits = 8;
  // A power of two, from 8 to 2^32.
  uint64_t initial_slots = 256;
  // The share of slots in use above which the filter doubles: 0.05 to 1.
  double expansion_threshold = 0.8;
  // kSacrifice only: each bit holds the rate for one more doubling. 0 to 32.
  int reserved_bits = 0;
  // kPredictive only: the estimate. It is a hint, never a limit.
  uint64_t expected_keys = 0;
  // Adds the bit that brings a regime under its published bound: to
  // generation 0 of kWidening, and to every generation of kPredictive.
  bool corrected = true;
};

struct FilterStats {
  // Doublings begun, less halvings.
  int expansions = 0;
  // The size of a textbook quotient table, and its entries with void copies
  // counted. For a filter with a rate, the copies of a key take one slot.
  uint64_t slots = 0;
  uint64_t used_slots = 0;
  // Used slots that have no fingerprint bits left.
  uint64_t void_slots = 0;
  // The fingerprint that a key inserted now would get.
  int fingerprint_bits = 0;
};

// A key that is already a 64-bit hash or id, for any method that takes a key:
//
//   filter.Insert(aleph::HashKey(hash));
//
// It is those 8 bytes, lowest first. A filter mixes them one to one, in a few
// cycles, so the rate holds for weak hashes too. The view lasts as long as
// this.
class HashKey {
 public:
  explicit HashKey(uint64_t hash) : hash_(hash) {}
  // NOLINTNEXTLINE(google-explicit-constructor): it stands in for a key.
  operator std::string_view() const {
    return {reinterpret_cast<const char*>(&hash_), sizeof hash_};
  }

 private:
  uint64_t hash_;
};

// Thrown by Filter::Load() and LoadFrom(). what() names the cause.
class FormatError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Const methods may run concurrently; any other needs exclusive access. A
// method that throws std::bad_alloc loses no key that the filter already held.
// A moved-from filter may only be assigned to or destroyed.
class Filter {
 public:
  // Holds the false-positive rate at or under `rate` (1e-9 to 0.5) at every
  // size. `expected_keys` is a hint, never a limit, and reserves no memory: it
  // makes fingerprints long enough for that many keys from the start. Give the
  // total to filters that will be merged. Both constructors throw
  // std::invalid_argument for a value out of range.
  explicit Filter(double rate, uint64_t expected_keys = 0);
  explicit Filter(const RegimeOptions& options);

  Filter(Filter&& other) noexcept;
  Filter& operator=(Filter&& other) noexcept;
  ~Filter();

  // Keys form a multiset: a key inserted twice must be removed twice. Any
  // number of copies is counted exactly, in a counter that no query reads.
  void Insert(std::string_view key);
  void Insert(const std::string_view* keys, size_t count);

  // Inserts `key` and returns true, unless MayContain(key). A false positive
  // then shares another key's fingerprint. So after any call of this or of
  // Union(), Remove() and Rejuvenate() throw std::logic_error: here, in a
  // loaded copy, and in any filter that this one is merged into.
  bool InsertIfAbsent(std::string_view key);

  // Never false for a key that is in the filter.
  bool MayContain(std::string_view key) const;
  void MayContain(const std::string_view* keys, size_t count,
                  bool* results) const;

  // Removes one copy of `key`, and returns false if nothing matched it.
  // REMOVING A KEY THAT WAS NEVER INSERTED CAN LOSE ANOTHER KEY, as often as
  // MayContain() gives a false positive. The table halves as keys go.
  bool Remove(std::string_view key);

  // Gives `key` a full-length fingerprint again, which lowers the rate. As
  // with Remove(), the key must be known to be in the filter.
  bool Rejuvenate(std::string_view key);

  // Adds every key of `other`, which may have any size and options. Its
  // fingerprints cannot be lengthened, so the two rates add up. Throws
  // std::length_error past 2^62 keys.
  void Merge(const Filter& other);
  // Merges, and returns false if ExpectedRate() is now above this filter's
  // `rate`. No key is lost either way.
  bool CheckedMerge(const Filter& other);

  // As CheckedMerge(), but adds only the keys that do not match yet, once each.
  bool Union(const Filter& other);

  // Doubles the table now, ahead of need.
  void Expand();

  // Halves the table now, to the smallest size that holds its keys.
  void Shrink();

  // Keys in the filter, copies included.
  uint64_t Count() const;
  // The false-positive rate that the stored fingerprints imply.
  double ExpectedRate() const;
  // In bytes.
  size_t MemoryUsage() const;
  FilterStats Stats() const;

  // Returns bytes for SealedFilter that match every key of this filter. Their
  // rate is at most about ExpectedRate() + max(`rate`, ExpectedRate()), for a
  // `rate` of 1e-9 to 0.5: sealing cannot lengthen a fingerprint. They have
  // a checksum, which SealedFilter::Verify() checks.
  std::string Seal(double rate, Layout layout = Layout::kQuotient) const;

  // A loaded filter goes on growing and deleting. Load() throws FormatError
  // for truncated or damaged bytes, or a version that it does not know.
  std::string Save() const;
  static Filter Load(std::string_view bytes);

  // The same bytes on a binary stream, in little more memory than the filter.
  // SaveTo() flushes, and throws std::ios_base::failure if the stream fails.
  // LoadFrom() reads no byte past the filter.
  void SaveTo(std::ostream& out) const;
  static Filter LoadFrom(std::istream& in);

 private:
  class Impl;
  explicit Filter(std::unique_ptr<Impl> impl);
  std::unique_ptr<Impl> impl_;
};

}  // namespace aleph

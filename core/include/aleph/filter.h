// The Aleph Filter: an approximate set of keys, like a Bloom filter, that needs
// no key count in advance. It stores a few bits of each key's hash (its
// fingerprint) in a table that doubles as it fills (an expansion), without
// needing the keys again. It also counts repeated keys and supports deletes.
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

// The rule for how many fingerprint bits a new key gets after j expansions,
// where F is RegimeOptions::fingerprint_bits. Each expansion takes one bit from
// every stored fingerprint, so this rule decides how the false-positive rate
// changes as the filter grows. docs/library.md gives the exact formulas.
enum class Regime {
  // F + reserved_bits - j bits. The rate doubles with each expansion.
  kSacrifice,
  // F bits. The rate grows with the logarithm of the key count.
  kFixedWidth,
  // F + 2 log2(j + 1) bits. The rate stays bounded at any size.
  kWidening,
  // More than F bits at first, falling to F as the filter nears expected_keys,
  // and rising again past that.
  kPredictive,
};

// Sets fingerprint lengths directly. To ask for a false-positive rate instead,
// use Filter(rate).
struct RegimeOptions {
  Regime regime = Regime::kWidening;
  // F in the formulas above: 1 to 48.
  int fingerprint_bits = 8;
  // The table's starting size: a power of two, from 8 to 2^32.
  uint64_t initial_slots = 256;
  // The table doubles when more than this fraction of its slots is in use: 0.05
  // to 1.
  double expansion_threshold = 0.8;
  // kSacrifice only: extra fingerprint bits, 0 to 32. Each lets the filter
  // double once more before it reaches a given rate.
  int reserved_bits = 0;
  // kPredictive only: the number of keys expected. It is a hint, never a limit.
  uint64_t expected_keys = 0;
  // Adds one fingerprint bit where a regime would otherwise exceed the rate
  // published for it: under kWidening to the keys inserted before the first
  // expansion, and under kPredictive to every key.
  bool corrected = true;
};

struct FilterStats {
  // The doublings of the table that have begun, minus its halvings.
  int expansions = 0;
  // The size of a textbook quotient filter that held the same fingerprints, and
  // how many of its slots would be in use. A fingerprint that has run out of
  // bits takes twice as many slots after each expansion, and all of them count.
  // In a filter made with Filter(rate), all copies of a key take one slot.
  uint64_t slots = 0;
  uint64_t used_slots = 0;
  // The used slots whose fingerprints have run out of bits.
  uint64_t void_slots = 0;
  // The length of the fingerprint that the next key inserted would get.
  int fingerprint_bits = 0;
};

// Wraps a 64-bit hash or id so that it can be passed to any method that takes a
// key:
//
//   filter.Insert(aleph::HashKey(hash));
//
// The key is those 8 bytes, in little-endian order. The filter hashes them
// again with a one-to-one function that takes a few cycles, so the
// false-positive rate holds for weak hashes too. The string_view is valid as
// long as the HashKey is.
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
// One that could take Count() past 2^62 throws std::length_error instead.
// A moved-from filter may only be assigned to or destroyed.
class Filter {
 public:
  // Keeps the false-positive rate at or under `rate` (1e-9 to 0.5) at every
  // size. `expected_keys` is a hint, never a limit, and reserves no memory: it
  // makes fingerprints long enough for that many keys from the start. If
  // several filters will be merged, give each of them the total key count. Both
  // constructors throw std::invalid_argument for a value out of range.
  explicit Filter(double rate, uint64_t expected_keys = 0);
  explicit Filter(const RegimeOptions& options);

  Filter(Filter&& other) noexcept;
  Filter& operator=(Filter&& other) noexcept;
  ~Filter();

  // Keys form a multiset: a key inserted twice must be removed twice. Repeats
  // are counted exactly, in counters that do not slow queries down.
  void Insert(std::string_view key);
  void Insert(const std::string_view* keys, size_t count);

  // Inserts `key` and returns true, unless MayContain(key) is already true.
  //
  // A key that is skipped because of a false positive relies on another key's
  // fingerprint, and removing either key would lose both. So after any call of
  // InsertIfAbsent() or Union(), Remove() and Rejuvenate() throw
  // std::logic_error: on this filter, on a saved and loaded copy of it, and on
  // any filter that it is merged into.
  bool InsertIfAbsent(std::string_view key);

  // Never false for a key that is in the filter.
  bool MayContain(std::string_view key) const;
  void MayContain(const std::string_view* keys, size_t count,
                  bool* results) const;

  // Removes one copy of `key`, and returns false if nothing matched it.
  // REMOVING A KEY THAT WAS NEVER INSERTED CAN LOSE ANOTHER KEY, as often as
  // MayContain() gives a false positive. The table halves by itself as keys are
  // removed.
  bool Remove(std::string_view key);

  // Gives `key` a full-length fingerprint in place of one that expansions have
  // shortened, which lowers the false-positive rate. Returns false if nothing
  // matched it. As with Remove(), the key must be known to be in the filter.
  bool Rejuvenate(std::string_view key);

  // Adds every key of `other`, which may have any size and options.
  // Fingerprints cannot be lengthened without their keys, so the two filters'
  // false-positive rates add up.
  void Merge(const Filter& other);
  // Like Merge(), but returns false if ExpectedRate() ends up above the `rate`
  // that this filter was constructed with. Every key is merged either way.
  bool CheckedMerge(const Filter& other);

  // Like CheckedMerge(), but adds only the keys that this filter does not match
  // yet, once each. See InsertIfAbsent() for the effect on deletes.
  bool Union(const Filter& other);

  // Doubles the table at once, without waiting for it to fill.
  void Expand();

  // Halves the table repeatedly, down to the smallest size that holds its keys.
  void Shrink();

  // The number of keys in the filter, repeats included.
  uint64_t Count() const;
  // The false-positive rate, computed from the lengths of the stored
  // fingerprints.
  double ExpectedRate() const;
  // In bytes.
  size_t MemoryUsage() const;
  FilterStats Stats() const;

  // Returns a smaller, immutable form of the filter, to be queried with
  // SealedFilter. It matches every key of this filter. `rate` is 1e-9 to 0.5,
  // and `layout` is kQuotient or kCompact.
  // Sealing cannot lengthen a fingerprint, so the result's false-positive rate
  // is at most about ExpectedRate() + max(`rate`, ExpectedRate()). The bytes
  // include a checksum, which SealedFilter::Verify() checks.
  std::string Seal(double rate, Layout layout = Layout::kQuotient) const;

  // Serializes the filter, and restores it. A loaded filter supports everything
  // that the original did, inserts and deletes included. Load() throws
  // FormatError for truncated or damaged bytes, or for a format version that it
  // does not know.
  std::string Save() const;
  static Filter Load(std::string_view bytes);

  // Like Save() and Load(), on a binary stream, and using little memory beyond
  // the filter's own. SaveTo() flushes the stream, and throws
  // std::ios_base::failure if the stream fails. LoadFrom() reads no byte past
  // the end of the filter.
  void SaveTo(std::ostream& out) const;
  static Filter LoadFrom(std::istream& in);

 private:
  class Impl;
  explicit Filter(std::unique_ptr<Impl> impl);
  std::unique_ptr<Impl> impl_;
};

}  // namespace aleph

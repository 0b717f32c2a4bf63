// The immutable form of a filter, as stored in an SST file or returned by
// Filter::Seal().

#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

namespace aleph {

enum class Layout {
  kQuotient,  // Quickest to build and to query.
  kCompact,   // Smallest.
};

enum class Integrity {
  kIntact,      // The bytes are those that were sealed.
  kDamaged,     // They are not, or are not recognised. Keys may be missed.
  kNoChecksum,  // From release 1.0, or from an SST file, which has its own.
};

// Queries sealed bytes in place. Opening takes constant time and copies
// nothing: the bytes must outlive this object, and need no alignment. Bytes
// that this release does not recognise match every key. Safe to share between
// threads.
class SealedFilter {
 public:
  explicit SealedFilter(std::string_view bytes);

  // False when the bytes were not recognised, so that every key matches.
  bool Recognised() const;

  // Reads all the bytes, which opening does not, and compares them with the
  // checksum that Filter::Seal() gave them. Call it on bytes that were stored
  // or sent.
  Integrity Verify() const;

  bool MayContain(std::string_view key) const;
  void MayContain(const std::string_view* keys, size_t count,
                  bool* results) const;

 private:
  class Impl;
  std::shared_ptr<const Impl> impl_;
};

}  // namespace aleph

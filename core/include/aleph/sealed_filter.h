// The immutable form of a filter, as stored in an SST file or returned by
// Filter::Seal().

#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

namespace aleph {

// The encodings of a sealed filter.
enum class Layout {
  kQuotient,  // A quotient filter: quickest to build and to query.
  kCompact,   // A linear system, as in a Ribbon filter: smallest.
  // RocksDB's own Ribbon format. It is only for SST files: neither
  // Filter::Seal() nor SealedFilter has it.
  kRibbon,
};

// The result of SealedFilter::Verify().
enum class Integrity {
  // The bytes are unchanged since they were sealed.
  kIntact,
  // The bytes have changed or are not recognised. Queries may give false
  // negatives.
  kDamaged,
  // The bytes have no checksum: they come from release 1.0, or from an SST
  // file, where RocksDB's block checksum covers them.
  kNoChecksum,
};

// Queries a sealed filter in place. The constructor takes constant time and
// copies nothing: the bytes must outlive this object, and need no alignment.
// Bytes that this release does not recognise match every key. Safe to use from
// several threads at once.
class SealedFilter {
 public:
  explicit SealedFilter(std::string_view bytes);

  // False when the bytes were not recognised, so that every key matches.
  bool Recognised() const;

  // Checks all the bytes against the checksum that Filter::Seal() wrote, which
  // the constructor does not do. Call it on bytes that came from a disk or a
  // network.
  Integrity Verify() const;

  // Never false for a key that was in the filter when it was sealed.
  bool MayContain(std::string_view key) const;
  void MayContain(const std::string_view* keys, size_t count,
                  bool* results) const;

 private:
  class Impl;
  std::shared_ptr<const Impl> impl_;
};

}  // namespace aleph

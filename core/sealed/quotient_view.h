// Reads the quotient layout. docs/formats.md specifies it, and sealer.h
// explains cells and parts. Each part is a small quotient filter of 64 buckets,
// and the entries of one bucket are a slot run.
//
//   [index: one byte per part, and one more] [parts]
//   part: [64 occupied bits] [a run-end bit per entry] ... [remainders]
//
// Part j starts near offset j * stride, and its index byte gives the exact
// offset. So a query can prefetch the part before it has read the index. The
// same byte also sets the width of the part's remainders, which is what keeps
// parts near those offsets: a part that starts late gets narrower remainders,
// so the next part starts less late.

#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/bits.h"
#include "core/sealed/trailer.h"

namespace aleph::internal {

struct QuotientShape {
  static constexpr int kBucketBits = 6;
  // Remainders are one bit narrower for every 2^kWidthShift added to the index
  // byte.
  static constexpr int kWidthShift = 5;
  // These limits on `bias` keep every remainder width from 1 to 47 bits.
  static constexpr uint64_t kMinBias = 255 + (1 << kWidthShift);
  static constexpr uint64_t kMaxBias = (48 << kWidthShift) - 1;
  static constexpr uint64_t kMaxUnitBits = 3;
  static constexpr size_t kMaxEntries = 128;

  static QuotientShape From(const Trailer& trailer) {
    return {
        trailer.layout_word & 0xff, trailer.layout_word >> 16,
        trailer.layout_byte % 64U,
        uint64_t{trailer.layout_word >> 8 & 0xff} << trailer.layout_byte % 64};
  }
  void To(Trailer& trailer) const {
    trailer.layout_word =
        static_cast<uint32_t>(stride | OnTime() << 8 | bias << 16);
    trailer.layout_byte = static_cast<uint8_t>(unit_bits);
  }

  // The index byte of a part that starts exactly at part * stride.
  uint64_t OnTime() const { return lead >> unit_bits; }
  // A part's offset from the end of the index. With a damaged index the result
  // may wrap around.
  uint64_t Start(uint64_t part, uint64_t index_byte) const {
    return part * stride - lead + (index_byte << unit_bits);
  }
  uint64_t RemainderBits(uint64_t index_byte) const {
    return (bias - index_byte) >> kWidthShift;
  }

  uint64_t stride;     // The mean bytes of a part.
  uint64_t bias;       // Sets the remainder widths: see RemainderBits().
  uint64_t unit_bits;  // An index byte counts units of 2^unit_bits bytes.
  uint64_t lead;       // How early a part can start, in bytes.
};

// For a word divided into fields of `bits` bits, kFieldEnds[0][bits] has the
// lowest bit of each field set, and kFieldEnds[1][bits] the highest.
inline constexpr auto kFieldEnds = [] {
  std::array<std::array<uint64_t, 48>, 2> ends{};
  for (size_t bits = 1; bits < ends[0].size(); ++bits) {
    for (size_t at = 0; at < 64; at += bits) ends[0][bits] |= uint64_t{1} << at;
    ends[1][bits] = ends[0][bits] << (bits - 1);
  }
  return ends;
}();

class QuotientView {
 public:
  // The trailer's bytes must follow `body` in memory. Returns false if the
  // trailer's fields are impossible for this body.
  bool Open(std::string_view body, const Trailer& trailer);

  uint64_t Start(uint64_t part) const {
    return shape_.Start(part, index_[part]);
  }
  uint64_t RemainderBits(uint64_t part) const {
    return shape_.RemainderBits(index_[part]);
  }

  // The state of a query after Locate() has read the index. With a damaged
  // index, `start` and `end` may have any value.
  struct Probe {
    uint64_t start;
    uint64_t end;
    uint64_t bits;
    uint64_t place;
  };

  std::string_view Index(const Trailer& trailer) const {
    return {reinterpret_cast<const char*>(index_), trailer.parts};
  }

  ALEPH_INLINE void PrefetchGuess(uint64_t /*hash*/, Scaled cell) const {
    PrefetchAt(cell.part * shape_.stride);
    PrefetchAt(cell.part * shape_.stride + shape_.stride);
  }

  ALEPH_INLINE Probe Locate(Scaled cell) const {
    return {Start(cell.part),
            shape_.Start(cell.part, index_[cell.part + 1]) + shape_.stride,
            RemainderBits(cell.part), cell.fraction};
  }

  ALEPH_INLINE void Prefetch(const Probe& probe) const {
    PrefetchAt(probe.start);
    // Remainders are stored backwards from the part's end, and there is about
    // one entry for each bucket.
    PrefetchAt(probe.end - (Bucket(probe.place) * probe.bits >> 3) - 1);
  }

  // An example, with bit 0 on the left. Buckets 1, 3 and 4 hold one, two and
  // one entries, remainders have 3 bits, and the query is for bucket 3:
  //
  //   occupied          0 1 0 1 1   one occupied bucket comes before it
  //   run_ends          1 0 1 1
  //   2 * run_ends + 1  1 1 0 1 1   the run starts; that of rank 1 is entry 1
  //   run_ends >> 1     0 1 1       one zero first, so the run has 2 entries
  //
  // The run's two remainders are 6 adjacent bits, which are compared with the
  // query's remainder in one step. Here bit 0 is on the right, and the query's
  // remainder is 110:
  //
  //   remainders        110 011
  //   differs           000 101     after XOR with 110 in every field
  //   differs - ones    111 100     a field of zeros borrows
  //   & ~differs        111 000     and only then gains a top bit
  template <typename Kernel, typename SlowPath>
  ALEPH_INLINE bool Contains(const Probe& probe,
                             const SlowPath& slow_path) const {
    if (ALEPH_UNLIKELY(probe.start >= size_)) return true;
    const uint64_t occupied = Load<uint64_t>(parts_ + probe.start);
    const uint64_t run_ends = Load<uint64_t>(parts_ + probe.start + 8);

    // No branch depends on the data, except to leave for the slow path.
    const uint64_t up_to_bucket = occupied << (~probe.place >> 58);
    const uint64_t first =
        Kernel::Select(2 * run_ends + 1, Kernel::PopCount(2 * up_to_bucket));
    const uint64_t bits = probe.bits;
    const uint64_t run_bits =
        (Kernel::TrailingZeros(run_ends >> first % 64) + 1) *
        (bits & -(up_to_bucket >> 63));
    // The bit offset of a load that ends with the slot run's remainders: they
    // end 56 bits after it.
    const uint64_t at = 8 * probe.end - 56 - first * bits;
    if (ALEPH_UNLIKELY(first == 64 || run_bits > 56 || at / 8 >= size_)) {
      return slow_path();
    }

    const uint64_t ones = kFieldEnds[0][bits];
    const uint64_t differs =
        (Load<uint64_t>(parts_ + at / 8) >> ((at | 56) - run_bits) % 64) ^
        Remainder(probe.place, bits) * ones;
    return ((differs - ones) & ~differs & kFieldEnds[1][bits] &
            LowBits(run_bits)) != 0;
  }

  // Handles slot runs that start after the first 64 entries or whose remainders
  // do not fit in one word, and parts that match everything or are damaged.
  template <typename Kernel>
  ALEPH_INLINE bool ContainsSlowPath(Scaled cell) const {
    const uint64_t start = Start(cell.part);
    const uint64_t end = Start(cell.part + 1);
    if (end > size_ || start + 8 > end) return true;
    const uint64_t occupied = Load<uint64_t>(parts_ + start);
    const uint64_t bucket = Bucket(cell.fraction);
    if ((occupied >> bucket & 1) == 0) return false;

    const uint64_t low_ends = Load<uint64_t>(parts_ + start + 8);
    const uint64_t high_ends = Load<uint64_t>(parts_ + start + 16);
    const uint64_t low_runs = Kernel::PopCount(low_ends);
    // The number of entries in slot runs 0 to `run`. It is above kMaxEntries if
    // there is no such run.
    const auto entries_through = [&](uint64_t run) {
      return 1 + (run < low_runs
                      ? Kernel::Select(low_ends, run)
                      : 64 + Kernel::Select(high_ends, run - low_runs));
    };
    const uint64_t rank = Kernel::PopCount(occupied & LowBits(bucket));
    const uint64_t last = entries_through(rank);
    const uint64_t bits = RemainderBits(cell.part);
    if (last > QuotientShape::kMaxEntries ||
        64 + last * (bits + 1) > 8 * (end - start)) {
      return true;
    }
    const uint64_t wanted = Remainder(cell.fraction, bits);
    for (uint64_t i = rank == 0 ? 0 : entries_through(rank - 1); i < last;
         ++i) {
      const uint64_t at = 8 * end - (i + 1) * bits;
      if ((Load<uint64_t>(parts_ + at / 8) >> at % 8 & LowBits(bits)) ==
          wanted) {
        return true;
      }
    }
    return false;
  }

  static uint64_t Bucket(uint64_t fraction) {
    return fraction >> (64 - QuotientShape::kBucketBits);
  }
  static uint64_t Remainder(uint64_t fraction, uint64_t bits) {
    return fraction << QuotientShape::kBucketBits >> -bits % 64;
  }

 private:
  // A damaged index may give any offset, which is harmless to prefetch.
  ALEPH_INLINE void PrefetchAt(uint64_t offset) const {
    PrefetchAddress(reinterpret_cast<uintptr_t>(parts_) + offset);
  }

  const uint8_t* index_;
  const char* parts_;
  uint64_t size_;  // The bytes of all the parts.
  QuotientShape shape_;
};

}  // namespace aleph::internal

// A second, slow reader of filter blocks. It follows docs/formats.md literally
// and has no code in common with BlockReader, so that tests can check the two
// against each other.

#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

namespace aleph::internal {

class FormatModel {
 public:
  explicit FormatModel(std::string block)
      : block_(std::move(block)), version_(Bytes(block_.size() - 6, 1)) {
    if (version_ == 1) {
      end_ = block_.size() - 25;
      wide_ = Bytes(end_, 4);
      parts_ = Bytes(end_ + 4, 4);
      word_ = Bytes(end_ + 8, 4);
      byte_ = Bytes(end_ + 12, 1);
      cell_bits_ = Bytes(end_ + 13, 1);
      tag_ = Bytes(end_ + 14, 1);
      return;
    }
    end_ = block_.size() - 10;
    const uint64_t flags = Bytes(--end_, 1);
    tag_ = flags % 64;
    cell_bits_ = Bytes(--end_, 1);
    byte_ = Bytes(--end_, 1);
    word_ = Number();
    parts_ = Number();
    if ((flags & 64) != 0) wide_ = Number();
    if ((flags & 128) != 0) end_ -= 8;
  }

  // Where the body ends and the trailer begins.
  size_t BodyEnd() const { return end_; }

  bool Matches(uint64_t hash) const {
    for (uint64_t i = 0; i < wide_; ++i) {
      const uint64_t prefix = Bytes(8 * i, 8);
      const int rest = __builtin_ctzll(prefix) + 1;
      if (rest == 64 || prefix >> rest == hash >> rest) return true;
    }
    const uint64_t cut = 64 - cell_bits_;
    const __uint128_t product =
        static_cast<__uint128_t>(hash >> cut << cut) * parts_;
    const Query query = {8 * wide_, static_cast<uint64_t>(product >> 64),
                         static_cast<uint64_t>(product)};
    return tag_ == 3 ? Quotient(query) : Compact(query);
  }

 private:
  struct Query {
    size_t body;

    uint64_t part;
    uint64_t place;
  };

  uint64_t Bits(uint64_t at, uint64_t count) const {
    uint64_t value = 0;
    for (uint64_t i = 0; i < count; ++i) {
      const auto byte = static_cast<uint8_t>(block_.at((at + i) / 8));
      value |= uint64_t{(byte >> (at + i) % 8 & 1) != 0} << i;
    }
    return value;
  }
  uint64_t Bytes(size_t at, size_t count) const {
    return Bits(8 * at, 8 * count);
  }

  uint64_t Number() {
    uint64_t number = 0;
    for (int shift = 0;; shift += 7) {
      const uint64_t byte = Bytes(--end_, 1);
      number += byte % 128 << shift;
      if (byte < 128) return number;
    }
  }

  bool Quotient(const Query& q) const {
    const auto start = [&](uint64_t j) {
      return q.body + parts_ + 1 + j * (word_ % 256) +
             ((Bytes(q.body + j, 1) - (word_ >> 8) % 256) << byte_);
    };
    const uint64_t begin = 8 * start(q.part);
    const uint64_t end = 8 * start(q.part + 1);
    const uint64_t r = ((word_ >> 16) - Bytes(q.body + q.part, 1)) / 32;
    const uint64_t bucket = q.place >> 58;
    if (Bits(begin + bucket, 1) == 0) return false;
    int runs_before = __builtin_popcountll(Bits(begin, bucket));
    bool found = false;
    for (uint64_t i = 0; i < 128 && 64 + (i + 1) * (r + 1) <= end - begin;
         ++i) {
      found |= runs_before == 0 &&
               Bits(end - (i + 1) * r, r) == q.place << 6 >> (64 - r);
      if (Bits(begin + 64 + i, 1) != 0 && runs_before-- == 0) return found;
    }
    return true;
  }

  bool Compact(const Query& q) const {
    const uint64_t segments = (parts_ + 63) / 64;
    const size_t bases = version_ == 2 && segments == 1 ? 0 : 4 * segments;
    const size_t entry = q.body + bases + 2 * (q.part + q.part / 64);
    const uint64_t first = Bytes(entry, 2);
    if (Bytes(entry + 2, 2) <= first) return true;
    const uint64_t rows = Bytes(entry + 2, 2) - first;

    const uint64_t x = q.place ^ q.place >> 32;
    const __uint128_t product =
        static_cast<__uint128_t>(x) * 0x9e3779b97f4a7c15;
    const auto m = static_cast<uint64_t>(product ^ product >> 64);
    const uint64_t base = bases == 0 ? 0 : Bytes(q.body + 4 * (q.part / 64), 4);
    const uint64_t start =
        64 * base + first + ((x * 0xd1b54a32d192ed03 >> 32) * rows >> 32);
    const auto columns = [&](uint64_t tile) {
      return byte_ + (tile >= word_ ? 1 : 0);
    };
    for (uint64_t c = 0; c < columns(start / 64); ++c) {
      uint64_t sum = m * 0xaef17502108ef2d9 >> 32 >> c;
      for (uint64_t i = 0; i < 64; ++i) {
        const uint64_t tile = (start + i) / 64;
        const uint64_t row = (start + i) % 64;
        const size_t at =
            q.body + bases + 2 * (segments + parts_) +
            8 * (tile * byte_ + (tile > word_ ? tile - word_ : 0));
        const size_t left = at < end_ ? end_ - at : 0;
        const uint64_t kept =
            left >= 8 * columns(tile)
                ? 64
                : std::min<uint64_t>(8 * left / columns(tile), 56);
        if (row < kept) sum ^= (m | 1) >> i & Bits(8 * at + c * kept + row, 1);
      }
      if (sum % 2 != 0) return false;
    }
    return true;
  }

  std::string block_;
  uint64_t version_;
  size_t end_ = 0;
  uint64_t wide_ = 0;
  uint64_t parts_ = 0;
  uint64_t word_ = 0;
  uint64_t byte_ = 0;
  uint64_t cell_bits_ = 0;
  uint64_t tag_ = 0;
};

}  // namespace aleph::internal

// Maps the keys of one batch to Codes, keeping their order but not their
// redundancy. The bytes that all the keys begin with are dropped. Each later
// byte becomes a *digit*, with just enough bits for the values that the keys
// have at that position: none for a constant byte, and 4 for a hexadecimal one.
//
//   keys    user/17/a   user/25/c   user/32/b
//   digits       1-3  2-7  none  a-c
//   codes   00 101 00   01 011 10   10 000 01
//
// If the keys are text, a digit counts only the characters that occur in the
// batch, its *alphabet*. A key that has ended has the digit 0.

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/scan/code.h"

namespace aleph::internal::scan {

// ChooseKeyCode() reads up to this many bytes past the end of a key.
inline constexpr size_t kKeyOverread = 16;

// The length of the longest prefix that both keys have.
ALEPH_INLINE size_t CommonBytes(std::string_view a, std::string_view b) {
  const size_t most = std::min(a.size(), b.size());
  size_t at = 0;
  for (; at + sizeof(uint64_t) <= most; at += sizeof(uint64_t)) {
    const uint64_t differing =
        Load<uint64_t>(a.data() + at) ^ Load<uint64_t>(b.data() + at);
    if (differing != 0) return at + __builtin_ctzll(differing) / 8;
  }
  while (at < most && a[at] == b[at]) ++at;
  return at;
}

// As a.compare(b), but with no call, which would cost more than short keys do.
ALEPH_INLINE int Compare(std::string_view a, std::string_view b) {
  const size_t common = CommonBytes(a, b);
  const auto next = [common](std::string_view key) {
    return common < key.size() ? static_cast<uint8_t>(key[common]) : -1;
  };
  return next(a) - next(b);
}

struct CodedKeys {
  size_t prefix_bytes;  // That all the keys begin with.
  uint32_t bits;        // The length of every code.
};

// Chooses the key code for `keys`, which must be ascending and at most
// kMostKeyBytes long. It has the digits that tell the keys apart and
// `more_bits` beyond, as far as a Code has room. Appends its description to
// `out`, and sets `codes`. Throws std::bad_alloc.
CodedKeys ChooseKeyCode(const std::vector<std::string_view>& keys,
                        uint32_t more_bits, std::string& out,
                        std::vector<Code>& codes);

// The codes of all keys in some range lie from `low` to `high`, inclusive. If
// no key of the batch can be in the range, `low` may be the greater.
struct CodeRange {
  Code low;
  Code high;
};

// A key code, read in place. Any bytes are safe to pass.
class KeyCode {
 public:
  // Removes the description from the front of `bytes`. Empty if it is invalid.
  // The batch's separator must begin with the keys' common prefix.
  static std::optional<KeyCode> Parse(std::string_view separator,
                                      std::string_view& bytes);

  // False if [begin, end) lies wholly before or after every code.
  bool Map(std::string_view begin, std::string_view end,
           CodeRange& range) const;

 private:
  struct Place;

  Place Locate(std::string_view bound, Code& code) const;

  std::string_view prefix_;
  size_t shortest_ = 0;      // The least number of digits that a key has.
  std::string_view ranges_;  // Each digit's lowest and highest symbol.
  const char* alphabet_ = nullptr;
};

}  // namespace aleph::internal::scan

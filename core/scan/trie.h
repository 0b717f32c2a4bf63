// A binary Patricia trie of Codes that keeps only a few bits at each node. It
// answers whether a range may hold one of the codes.
//
// A leaf keeps the first bits that follow its branch. An inner node keeps the
// number of bits that its codes have in common, but of more than 11 only the
// first 6 and the last 5. A range that is narrow, such as all keys of one user,
// has the same bits at both ends, and so can be followed past those that were
// dropped.
//
// To save more, a code can stand for a whole stretch of keys up to the next
// code. The gap between the two is then *filled*, and matches any range.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/scan/key_code.h"

namespace aleph::internal::scan {

// Each of these bits halves the fraction of empty ranges that match, which is
// about 1% with 6.
inline constexpr uint32_t kLeafBits = 6;

// Appends the trie of `codes`, which must not descend, and have `code_bits`
// each. `filled` is empty, or says of each code whether the gap before it is
// filled. Throws std::bad_alloc.
void WriteTrie(const std::vector<Code>& codes, uint32_t code_bits,
               const std::vector<uint8_t>& filled, std::string& out);

// Whether the range may hold a code, or reach into a filled gap. The 8 bytes
// before `trie` must be readable. Any bytes are safe to pass.
bool TrieMayMatch(std::string_view trie, const CodeRange& range);

}  // namespace aleph::internal::scan

#include "core/scan/key_code.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/kernels/portable.h"
#include "core/scan/format.h"

// A key code is described by:
//
//   bytes of the common prefix (1)   digits of the shortest key (1)
//   number of digits (1)   whether it has an alphabet (1)
//   for each digit, its lowest and highest symbol (1 each)
//   the alphabet, if any: a bit for each of the 128 ASCII characters (16)
//
// A symbol is a byte, or with an alphabet the byte's rank in that.

namespace aleph::internal::scan {
namespace {

constexpr size_t kFixedBytes = 4;
constexpr size_t kAscii = 128;

// The search for `more_bits` passes at most this many bytes, which may be
// constant, as the high bytes of a timestamp are.
constexpr size_t kMostExtraDigits = 16;

// A table, because AMD's CPUs are slow at the instruction that all x86-64 have.
constexpr std::array<uint8_t, 256> kBitWidths = [] {
  std::array<uint8_t, 256> widths = {};
  for (size_t i = 1; i < widths.size(); ++i) widths[i] = widths[i / 2] + 1;
  return widths;
}();

uint32_t DigitBits(uint8_t low, uint8_t high) {
  return kBitWidths[static_cast<uint8_t>(high - low)];
}

// The lowest and highest symbol at each position after the prefix.
struct Ranges {
  uint32_t Bits(size_t digit) const {
    return DigitBits(low[digit], high[digit]);
  }

  std::array<uint8_t, kMostKeyBytes + kKeyOverread> low;
  std::array<uint8_t, kMostKeyBytes + kKeyOverread> high;
};

Ranges RangesOf(const std::vector<std::string_view>& keys, size_t prefix,
                size_t digits) {
  // The compiler turns operations on this type into those of any vector unit.
  using Lanes = uint8_t __attribute__((vector_size(kKeyOverread)));
  constexpr Lanes kIndex = {0, 1, 2,  3,  4,  5,  6,  7,
                            8, 9, 10, 11, 12, 13, 14, 15};
  Ranges ranges;
  for (size_t first = 0; first < digits; first += sizeof(Lanes)) {
    Lanes high = {};
    Lanes low = ~high;
    for (const std::string_view key : keys) {
      if (key.size() <= prefix + first) continue;
      const auto bytes = Load<Lanes>(key.data() + prefix + first);
      const auto in_key = static_cast<Lanes>(
          kIndex < static_cast<uint8_t>(key.size() - prefix - first));
      const Lanes for_low = bytes | ~in_key;
      const Lanes for_high = bytes & in_key;
      low = for_low < low ? for_low : low;
      high = for_high > high ? for_high : high;
    }
    std::memcpy(&ranges.low[first], &low, sizeof low);
    std::memcpy(&ranges.high[first], &high, sizeof high);
  }
  return ranges;
}

using Symbols = std::array<uint8_t, 256>;  // By byte.

// If the keys are text and an alphabet would shorten their codes, converts
// `symbols` and `ranges` to ranks, and returns the alphabet. Otherwise "".
std::string TryAlphabet(const std::vector<std::string_view>& keys,
                        size_t prefix, size_t digits, Symbols& symbols,
                        Ranges& ranges) {
  if (std::any_of(ranges.high.begin(), ranges.high.begin() + digits,
                  [](uint8_t high) { return high >= kAscii; })) {
    return "";
  }
  std::array<bool, kAscii> occurs = {};
  for (const std::string_view key : keys) {
    for (const char c : key.substr(prefix, digits)) {
      occurs[static_cast<uint8_t>(c)] = true;
    }
  }
  Symbols ranks = {};
  std::string alphabet(kAscii / 8, '\0');
  for (size_t c = 0; c < kAscii; ++c) {
    ranks[c + 1] = ranks[c] + (occurs[c] ? 1 : 0);
    if (occurs[c]) alphabet[c / 8] |= static_cast<char>(1 << c % 8);
  }
  Ranges ranked;
  bool shorter = false;
  for (size_t i = 0; i < digits; ++i) {
    ranked.low[i] = ranks[ranges.low[i]];
    ranked.high[i] = ranks[ranges.high[i]];
    shorter = shorter || ranked.Bits(i) < ranges.Bits(i);
  }
  if (!shorter) return "";
  symbols = ranks;
  ranges = ranked;
  return alphabet;
}

void Encode(const std::vector<std::string_view>& keys, size_t prefix,
            size_t digits, const Symbols& symbols, const Ranges& ranges,
            std::vector<Code>& codes) {
  codes.assign(keys.size(), {});
  // Takes as many digits at a time as fit in a word.
  struct Digit {
    uint32_t at;
    uint32_t low;
    uint64_t weight;
  };
  std::array<Digit, 64> in_word;
  uint32_t end = 0;
  for (size_t digit = 0; digit < digits;) {
    size_t count = 0;
    const uint32_t begin = end;
    for (; digit < digits && end - begin + ranges.Bits(digit) <= 64; ++digit) {
      if (ranges.Bits(digit) == 0) continue;
      end += ranges.Bits(digit);
      in_word[count++] = {static_cast<uint32_t>(prefix + digit),
                          ranges.low[digit], kTopBit >> (end - begin - 1)};
    }
    for (size_t i = 0; i < keys.size(); ++i) {
      const std::string_view key = keys[i];
      uint64_t word = 0;
      for (size_t d = 0; d < count && in_word[d].at < key.size(); ++d) {
        const Digit& one = in_word[d];
        word +=
            (symbols[static_cast<uint8_t>(key[one.at])] - one.low) * one.weight;
      }
      codes[i].Put(begin, word);
    }
  }
}

}  // namespace

CodedKeys ChooseKeyCode(const std::vector<std::string_view>& keys,
                        uint32_t more_bits, std::string& out,
                        std::vector<Code>& codes) {
  const size_t prefix = CommonBytes(keys.front(), keys.back());
  size_t shortest = keys[0].size();
  size_t longest = keys[0].size();
  size_t telling = prefix;  // The bytes that it takes to tell all keys apart.
  for (size_t i = 1; i < keys.size(); ++i) {
    shortest = std::min(shortest, keys[i].size());
    longest = std::max(longest, keys[i].size());
    telling = std::max(telling, CommonBytes(keys[i - 1], keys[i]) + 1);
  }
  const size_t most_digits =
      std::min(longest, telling + kMostExtraDigits) - prefix;
  Ranges ranges = RangesOf(keys, prefix, most_digits);
  Symbols symbols;
  for (size_t byte = 0; byte < symbols.size(); ++byte) symbols[byte] = byte;
  const std::string alphabet =
      TryAlphabet(keys, prefix, most_digits, symbols, ranges);

  size_t digits = 0;
  uint32_t bits = 0;
  for (uint32_t extra = 0; digits < most_digits && extra < more_bits &&
                           bits + ranges.Bits(digits) <= Code::kBits;
       ++digits) {
    bits += ranges.Bits(digits);
    if (prefix + digits >= telling) extra += ranges.Bits(digits);
  }
  Encode(keys, prefix, digits, symbols, ranges, codes);

  for (const size_t field : {prefix, std::min(shortest - prefix, digits),
                             digits, size_t{alphabet.empty() ? 0U : 1U}}) {
    out += static_cast<char>(field);
  }
  for (size_t i = 0; i < digits; ++i) {
    out += static_cast<char>(ranges.low[i]);
    out += static_cast<char>(ranges.high[i]);
  }
  out += alphabet;
  return {prefix, bits};
}

std::optional<KeyCode> KeyCode::Parse(std::string_view separator,
                                      std::string_view& bytes) {
  if (bytes.size() < kFixedBytes) return std::nullopt;
  const auto field = [&](size_t i) { return static_cast<uint8_t>(bytes[i]); };
  const size_t range_bytes = 2 * size_t{field(2)};
  const size_t size = kFixedBytes + range_bytes + field(3) * kAscii / 8;
  if (field(0) > separator.size() || field(3) > 1 || size > bytes.size()) {
    return std::nullopt;
  }
  KeyCode code;
  code.prefix_ = separator.substr(0, field(0));
  code.shortest_ = field(1);
  code.ranges_ = bytes.substr(kFixedBytes, range_bytes);
  if (field(3) != 0) code.alphabet_ = bytes.data() + kFixedBytes + range_bytes;
  bytes.remove_prefix(size);
  return code;
}

// Where a bound falls among the codes. Every key from the bound on has at least
// the code that Locate() gives.
struct KeyCode::Place {
  enum { kBeforeAll, kAmong, kAfterAll } kind;
  // Whether a key before the bound can have that very code. Any other such key
  // has a lower one.
  bool shared = false;
};

ALEPH_INLINE KeyCode::Place KeyCode::Locate(std::string_view bound,
                                            Code& code) const {
  const int order = Compare(bound.substr(0, prefix_.size()), prefix_);
  if (order > 0) return {Place::kAfterAll};
  if (order < 0 || bound.size() == prefix_.size()) return {Place::kBeforeAll};
  bound.remove_prefix(prefix_.size());

  const size_t digits = std::min(bound.size(), ranges_.size() / 2);
  uint32_t end = 0;
  uint8_t digit = 0;
  for (size_t i = 0; i < digits; ++i) {
    const auto low = static_cast<uint8_t>(ranges_[2 * i]);
    const auto high = static_cast<uint8_t>(ranges_[2 * i + 1]);
    // A byte that is not in the alphabet gets the next symbol that is.
    uint32_t symbol = static_cast<uint8_t>(bound[i]);
    bool exact = true;
    if (alphabet_ != nullptr && symbol < kAscii) {
      const auto first = Load<uint64_t>(alphabet_);
      const auto own = Load<uint64_t>(alphabet_ + symbol / 64 * 8);
      exact = (own >> symbol % 64 & 1) != 0;
      symbol = PortableKernel::PopCount(own & LowBits(symbol % 64)) +
               (symbol < 64 ? 0 : PortableKernel::PopCount(first));
    }
    if (symbol > high) {
      return {code.Increment(end) ? Place::kAmong : Place::kAfterAll};
    }
    const uint32_t bits = DigitBits(low, high);
    end += bits;
    // Only a damaged description has so many bits.
    if (end > Code::kBits) return {Place::kAmong, true};
    digit = symbol < low ? 0 : symbol - low;
    code.Put(end - bits, uint64_t{digit} << 1 << (63 - bits));
    // A key that ends here is before the bound, and goes on with digits of 0.
    if (symbol < low || !exact) {
      return {Place::kAmong, digit == 0 && i >= shortest_};
    }
  }
  // If the bound is the longer, a key that has these digits may be before it.
  if (bound.size() > digits) return {Place::kAmong, digits >= shortest_};
  return {Place::kAmong, digit == 0 && digits > shortest_};
}

bool KeyCode::Map(std::string_view begin, std::string_view end,
                  CodeRange& range) const {
  if (Locate(begin, range.low).kind == Place::kAfterAll) return false;
  const Place last = Locate(end, range.high);
  if (last.kind == Place::kBeforeAll) return false;
  if (last.kind == Place::kAfterAll) {
    range.high.words.fill(kAllBits);
    return true;
  }
  return last.shared || range.high.Decrement(Code::kBits);
}

}  // namespace aleph::internal::scan

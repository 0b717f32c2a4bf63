#include "plugin/policy/block_format.h"

#include <rocksdb/filter_policy.h>

#include <algorithm>
#include <bitset>
#include <cmath>
#include <cstdint>
#include <memory>

#include "core/bits.h"
#include "core/hash.h"
#include "core/sealed/block_summary.h"
#include "core/sealed/trailer.h"
#include "plugin/compat/builtin_block.h"
#include "plugin/compat/filter_bits.h"

namespace aleph::internal {
namespace {

BlockFormat AlephFormatOf(std::string_view block) {
  const BlockSummary summary = Summarize(block);
  if (summary.version == 0) return BlockFormat::kUnknown;
  if (!summary.layout) {
    return summary.rate == 0 ? BlockFormat::kEmpty : BlockFormat::kMatchAll;
  }
  switch (*summary.layout) {
    case Layout::kQuotient:
      return BlockFormat::kAlephQuotient;
    case Layout::kCompact:
      return BlockFormat::kAlephCompact;
    case Layout::kRibbon:
      break;
  }
  return BlockFormat::kUnknown;
}

// A key's probes are independent, and all fall in one cache line. So a line
// matches an absent key with the probability (fraction of bits set) ^ probes.
double BloomBlockRate(std::string_view bits, size_t probes) {
  constexpr size_t kLineBytes = 64;
  constexpr size_t kMostLinesRead = (256 << 10) / kLineBytes;
  const size_t lines = bits.size() / kLineBytes;
  if (probes == 0 || lines == 0) return 1;
  const size_t samples = std::min(lines, kMostLinesRead);
  double sum = 0;
  for (size_t i = 0; i < samples; ++i) {
    const char* line = bits.data() + i * lines / samples * kLineBytes;
    size_t set = 0;
    for (size_t at = 0; at < kLineBytes; at += sizeof(uint64_t)) {
      set += std::bitset<64>(Load<uint64_t>(line + at)).count();
    }
    sum += std::pow(set / (8.0 * kLineBytes), probes);
  }
  return sum / samples;
}

// Each bit that a row stores halves the rate. With 6.25 bits to a row, three
// quarters of the rows have 6 bits and the rest have 7.
double RibbonBlockRate(std::string_view bits, size_t rows) {
  if (rows == 0) return 1;
  const double bits_per_row = 8.0 * bits.size() / rows;
  const double whole = std::floor(bits_per_row);
  return std::exp2(-whole) * (1 - (bits_per_row - whole) / 2);
}

// The probes of a legacy Bloom filter are evenly spaced, and come from a hash
// of only 32 bits. They are far from independent, so BloomBlockRate() would
// give a quarter of the real rate at 16 bits per key. This asks RocksDB's own
// reader about generated keys instead.
double CountLegacyBloomRate(std::string_view block) {
  // At 10 bits per key, 100,000 queries give about 1,200 matches, and so a
  // standard error of 3%. A small block holds few keys and gets fewer queries.
  const size_t queries = std::min<size_t>(4 * block.size(), 100'000);
  // The policy's setting does not matter to a reader.
  const std::unique_ptr<const rocks::FilterPolicy> policy(
      rocks::NewBloomFilterPolicy(10));
  const std::unique_ptr<rocks::FilterBitsReader> reader(
      policy->GetFilterBitsReader({block.data(), block.size()}));
  // Each block gets different keys, so that the errors of many blocks cancel.
  uint64_t key = Hash(block.substr(0, 64));
  size_t matches = 0;
  for (size_t i = 0; i < queries; ++i) {
    const rocks::Slice bytes(reinterpret_cast<const char*>(&key), sizeof(key));
    matches += reader->MayMatch(bytes) ? 1 : 0;
    key = Hash(bytes.ToStringView());
  }
  return static_cast<double>(matches) / static_cast<double>(queries);
}

}  // namespace

BlockFormat FormatOf(std::string_view block) {
  if (HasAlephMagic(block)) return AlephFormatOf(block);
  switch (ParseBuiltinBlock(block).kind) {
    case BuiltinKind::kEmpty:
      return BlockFormat::kEmpty;
    case BuiltinKind::kMatchAll:
      return BlockFormat::kMatchAll;
    case BuiltinKind::kLegacyBloom:
    case BuiltinKind::kBloom:
      return BlockFormat::kBloom;
    case BuiltinKind::kRibbon:
      return BlockFormat::kRibbon;
    case BuiltinKind::kUnknown:
      break;
  }
  return BlockFormat::kUnknown;
}

double RateOf(std::string_view block) {
  if (HasAlephMagic(block)) return Summarize(block).rate;
  const BuiltinBlock parsed = ParseBuiltinBlock(block);
  const std::string_view bits =
      block.substr(0, block.size() - BuiltinBlock::kMetadataBytes);
  switch (parsed.kind) {
    case BuiltinKind::kEmpty:
      return 0;
    case BuiltinKind::kMatchAll:
      return 1;
    case BuiltinKind::kLegacyBloom:
      return CountLegacyBloomRate(block);
    case BuiltinKind::kBloom:
      return BloomBlockRate(bits, parsed.probes);
    case BuiltinKind::kRibbon:
      return RibbonBlockRate(bits, parsed.ribbon_rows);
    case BuiltinKind::kUnknown:
      break;
  }
  return NAN;
}

bool RateIsCounted(std::string_view block) {
  return ParseBuiltinBlock(block).kind == BuiltinKind::kLegacyBloom;
}

}  // namespace aleph::internal

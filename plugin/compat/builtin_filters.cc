#include "plugin/compat/builtin_filters.h"

#include <rocksdb/convenience.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <stdexcept>

#include "plugin/compat/builtin_block.h"

namespace aleph::internal {
namespace {

constexpr double kLineBits = 512;

int BloomProbes(double bits_per_key) {
  // The most thousandths of a bit per key that get 1, 2, 3... probes.
  static constexpr std::array kLimits = {2080,  3580,  5100,  6640,
                                         8300,  10070, 11720, 14001,
                                         16050, 18300, 22001, 25501};
  const auto millibits = static_cast<int>(std::lround(bits_per_key * 1000));
  if (millibits > 50000) return 24;
  if (millibits > kLimits.back()) return (millibits - 1) / 2000 - 1;
  return 1 + static_cast<int>(
                 std::lower_bound(kLimits.begin(), kLimits.end(), millibits) -
                 kLimits.begin());
}

}  // namespace

double BloomRate(double bits_per_key) {
  // Each key's probes fall in one cache line. The model averages two lines,
  // one standard deviation fuller and emptier than the mean.
  const int probes = BloomProbes(bits_per_key);
  const auto line_rate = [probes](double keys) {
    return std::pow(-std::expm1(-probes * keys / kLineBits), probes);
  };
  const double mean = kLineBits / bits_per_key;
  const double deviation = std::sqrt(mean);
  return (line_rate(mean + deviation) + line_rate(mean - deviation)) / 2;
}

double RoundedBloomRate(double bits_per_key, uint64_t keys) {
  const double bits = bits_per_key * static_cast<double>(keys);
  const double rounded = std::ceil(bits / kLineBits) * kLineBits;
  return BloomRate(std::min(bits_per_key * rounded / bits, 100.0));
}

std::shared_ptr<const rocks::FilterPolicy> BuiltinPolicyNamed(
    const std::string& text) {
  const std::string name = text.substr(0, text.find(':'));
  if (name == text || (name != "bloomfilter" && name != "ribbonfilter") ||
      text.find_first_of("=;{}") != std::string::npos) {
    return nullptr;
  }
  std::shared_ptr<const rocks::FilterPolicy> policy;
  try {
    rocks::FilterPolicy::CreateFromString(rocks::ConfigOptions(), text, &policy)
        .PermitUncheckedError();
  } catch (const std::logic_error&) {
    // RocksDB throws on a number that it cannot hold.
  }
  return policy;
}

bool CouldBeBuiltinBlock(std::string_view block) {
  // All are whole 16-byte units, then the metadata.
  constexpr size_t kUnitBytes = 16;
  if (block.size() < kUnitBytes ||
      block.size() % kUnitBytes != BuiltinBlock::kMetadataBytes) {
    return false;
  }
  // The least accurate Ribbon filter spends over a quarter of a bit on a row.
  return ParseBuiltinBlock(block).ribbon_rows <=
         4 * 8 * kUnitBytes * (block.size() / kUnitBytes);
}

}  // namespace aleph::internal

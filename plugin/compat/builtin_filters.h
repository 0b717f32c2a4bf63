// What aleph knows of RocksDB's Bloom and Ribbon filters.

#pragma once

#include <rocksdb/filter_policy.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "plugin/compat/version.h"

namespace aleph::internal {

// The name under which a table finds its filter. Sharing it with the built-in
// policies lets one database hold their filters and aleph's.
inline constexpr char kBuiltinCompatibilityName[] =
    "rocksdb.BuiltinBloomFilter";

// RocksDB's model of the false-positive rate of `bloomfilter:<bits_per_key>`,
// which is also what `ribbonfilter` aims for. From 1 to 100 bits.
double BloomRate(double bits_per_key);

// The same for one filter of `keys` keys, at least 1. RocksDB rounds it up to
// whole cache lines, which lowers the rate of a small one.
double RoundedBloomRate(double bits_per_key, uint64_t keys);

// RocksDB's own policy for "bloomfilter:10" or "ribbonfilter:10:1"; null for
// any other text. Throws std::bad_alloc.
std::shared_ptr<const rocks::FilterPolicy> BuiltinPolicyNamed(
    const std::string& text);

// False if no built-in policy writes a block of this shape for one key or more.
// The built-in reader checks less, and would take some truncated aleph blocks
// for its own and reject keys that are present.
bool CouldBeBuiltinBlock(std::string_view block);

}  // namespace aleph::internal

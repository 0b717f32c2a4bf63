// What aleph knows of RocksDB's Bloom and Ribbon filters.

#pragma once

#include <rocksdb/filter_policy.h>

#include <memory>
#include <string>
#include <string_view>

#include "plugin/compat/version.h"

namespace aleph::internal {

// The name under which a table finds its filter. Sharing it with the built-in
// policies lets one database hold their filters and aleph's.
inline constexpr char kBuiltinCompatibilityName[] =
    "rocksdb.BuiltinBloomFilter";

// RocksDB's own policy for "bloomfilter:10" or "ribbonfilter:10:1"; null for
// any other text. Throws std::bad_alloc.
std::shared_ptr<const rocks::FilterPolicy> BuiltinPolicyNamed(
    const std::string& text);

// False if no built-in policy writes a block of this shape for one key or more.
// The built-in reader checks less, and would take some truncated aleph blocks
// for its own and reject keys that are present.
bool CouldBeBuiltinBlock(std::string_view block);

}  // namespace aleph::internal

// Helpers for using RocksDB's built-in Bloom and Ribbon filters alongside
// aleph's.

#pragma once

#include <rocksdb/filter_policy.h>

#include <memory>
#include <string>
#include <string_view>

#include "plugin/compat/version.h"

namespace aleph::internal {

// The CompatibilityName() of the built-in policies, by which RocksDB finds the
// filter block in an SST file. aleph's policy uses the same name, so that one
// database can hold both kinds of filter.
inline constexpr char kBuiltinCompatibilityName[] =
    "rocksdb.BuiltinBloomFilter";

// Creates RocksDB's built-in policy from text of the form "bloomfilter:10" or
// "ribbonfilter:10:1". Returns null for any other text. Throws std::bad_alloc.
std::shared_ptr<const rocks::FilterPolicy> BuiltinPolicyNamed(
    const std::string& text);

// False if no built-in policy could have written a non-empty filter with this
// size and metadata. RocksDB's own reader checks less: it would accept some
// truncated aleph blocks as built-in filters, and then give false negatives.
bool CouldBeBuiltinBlock(std::string_view block);

}  // namespace aleph::internal

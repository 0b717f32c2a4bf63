// RocksDB's own Bloom policy and skip list, which librocksdb_aleph.so returns
// when aleph declines to run. They come from the RocksDB that the code at
// `caller` uses, whatever its release, and are null if it does not export them.
// They are never freed, because a shared_ptr that owns its object needs the C++
// library.

#pragma once

#include <rocksdb/filter_policy.h>
#include <rocksdb/memtablerep.h>

#include <memory>

#include "plugin/compat/version.h"

namespace aleph::internal {

std::shared_ptr<const rocks::FilterPolicy> HostsBloom(double bits_per_key,
                                                      const void* caller);

std::shared_ptr<rocks::MemTableRepFactory> HostsSkipList(const void* caller);

}  // namespace aleph::internal

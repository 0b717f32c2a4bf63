// RocksDB's own objects, for the callers of librocksdb_aleph.so when aleph
// declines. They come from whichever RocksDB the code at `caller` uses, of any
// release, and are null if it does not export them. They are never freed: a
// shared_ptr that owns its object would need the C++ library.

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

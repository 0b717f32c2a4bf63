// Measures the memory of the filter builders inside a running database.

#pragma once

#include <rocksdb/filter_policy.h>

#include <atomic>
#include <cstddef>
#include <memory>

namespace aleph::bench {

// Returns a policy that behaves as `policy` does. It also raises `peak` to the
// most heap that one of its builders has held, including finished filters.
// AddKeyAndAlt(), which RocksDB uses for key prefixes, is not measured. `peak`
// must outlive the builders.
std::shared_ptr<const rocksdb::FilterPolicy> Metered(
    std::shared_ptr<const rocksdb::FilterPolicy> policy,
    std::atomic<size_t>& peak);

}  // namespace aleph::bench

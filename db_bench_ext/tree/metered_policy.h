// Measures the memory of the filter builders inside a running database.

#pragma once

#include <rocksdb/filter_policy.h>

#include <atomic>
#include <cstddef>
#include <memory>

namespace aleph::bench {

// Behaves as `policy` does, and raises `peak` to the most heap that one of its
// builders has held, finished filters included. Prefixes are not metered.
// `peak` must outlive the builders.
std::shared_ptr<const rocksdb::FilterPolicy> Metered(
    std::shared_ptr<const rocksdb::FilterPolicy> policy,
    std::atomic<size_t>& peak);

}  // namespace aleph::bench

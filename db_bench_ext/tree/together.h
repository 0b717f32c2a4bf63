// What it takes to grow and time several trees in one process.

#pragma once

#include <cstddef>
#include <functional>

namespace aleph::bench {

// Gives RocksDB enough threads and open files for this many trees.
void MakeRoomForTrees(size_t trees);

// Calls work(i) for each tree, all at once, and rethrows what they throw.
void InParallel(size_t trees, const std::function<void(size_t)>& work);

// The wall clock, less the time that this thread has waited for a core. That
// leaves its own work and its waits for the disk, however busy the machine is.
double WallSecondsLessWaitsForCore();

}  // namespace aleph::bench

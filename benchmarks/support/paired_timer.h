// Times several candidates under the same conditions. A machine's load changes
// within seconds, so the candidates take turns of about a millisecond on the
// calling thread, and are timed by that thread's CPU time. A round is one turn
// of each, and its order changes from round to round.
//
//   const auto ns = TimeInTurns({query_bloom, query_aleph}, 0.2);
//   const auto aleph_to_bloom = PairedRatio(ns[1], ns[0]);

#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "benchmarks/support/cpu_time.h"
#include "benchmarks/support/statistics.h"

namespace aleph::measure {

// Runs one round: calls turn(i) once for each of `count` candidates, and
// returns the seconds that each call took on `clock`, by candidate. The order
// depends only on `round`. In any 2 * count consecutive rounds, every candidate
// has every place in the order equally often.
//
// The two functions below size the turns and number the rounds themselves. Use
// this one if other work must happen between rounds, or for another clock.
std::vector<double> TimeRound(size_t count, size_t round,
                              const std::function<void(size_t)>& turn,
                              double (*clock)() = ThreadCpuSeconds);

// One candidate's work on the items [begin, end), such as keys. Its first turn
// begins at 0, and each later one where the last ended.
using Work = std::function<void(size_t begin, size_t end)>;

// For an endless supply of items of about equal cost, such as queries. Returns
// each candidate's nanoseconds per item in each round. Runs for about `seconds`
// per candidate, and for at least six rounds. The first rounds only warm up,
// and are not returned.
std::vector<Samples> TimeInTurns(const std::vector<Work>& candidates,
                                 double seconds);

// For a job in which a few items cost far more than the rest, such as filling a
// table that grows. Takes every candidate through [0, items), and returns each
// one's mean nanoseconds per item. That is one sample each, so call it several
// times to get a confidence interval.
std::vector<double> TimeJobInTurns(const std::vector<Work>& candidates,
                                   size_t items);

// Stops the compiler from dropping the work whose result this is.
inline void KeepAlive(size_t result) { asm volatile("" ::"r"(result)); }

// Holds back later instructions until earlier ones are done. In a tight loop
// the processor overlaps one query's cache miss with the next one's, which two
// calls of Get() cannot do. With a fence after each, the time is the latency.
inline void Fence() {
#if defined(__x86_64__)
  asm volatile("lfence" ::: "memory");
#elif defined(__aarch64__)
  asm volatile("dsb ld\n\tisb" ::: "memory");
#else
  __sync_synchronize();
#endif
}

}  // namespace aleph::measure

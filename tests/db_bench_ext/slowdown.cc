// A library that scripts/timing preloads, to check that a small slowdown is
// detected. With SLOWDOWN set, it makes a program take 5% more CPU time, evenly
// spread: at each tick of the profiling timer, it spins until the total spin is
// a fixed fraction of the program's own time. The ticks themselves cost time,
// so programs that are not slowed get them too.

#include <sys/time.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <ctime>

namespace {

// Spinning also gives a program more turns on the core that it shares, and each
// turn starts with cold caches. So spinning for 4.4% slows it by about 5%, as
// scripts/timing shows.
constexpr int64_t kSpinPerThousand = 44;

int64_t per_thousand = 0;
std::atomic<int64_t> spun{0};

int64_t Nanoseconds(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

void Spin(int /*signal*/) {
  const int64_t work = Nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - spun;
  const int64_t start = Nanoseconds(CLOCK_THREAD_CPUTIME_ID);
  const int64_t end =
      Nanoseconds(CLOCK_MONOTONIC) + work * per_thousand / 1000 - spun;
  while (Nanoseconds(CLOCK_MONOTONIC) < end) {
  }
  spun += Nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start;
}

[[gnu::constructor]] void Start() {
  if (std::getenv("SLOWDOWN") != nullptr) per_thousand = kSpinPerThousand;
  struct sigaction action {};
  action.sa_handler = Spin;
  action.sa_flags = SA_RESTART;
  sigaction(SIGPROF, &action, nullptr);
  const itimerval each_millisecond = {{0, 1000}, {0, 1000}};
  setitimer(ITIMER_PROF, &each_millisecond, nullptr);
}

}  // namespace

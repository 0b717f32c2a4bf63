// What happens when aleph declines to run in a process, as it does under the
// wrong release of RocksDB. The loaders use this too, so it calls only the C
// library.

#pragma once

#include <strings.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

namespace aleph::internal {

inline bool IsOneOf(const char* word, std::initializer_list<const char*> list) {
  for (const char* listed : list) {
    if (strcasecmp(word, listed) == 0) return true;
  }
  return false;
}

inline std::atomic<bool> said_not_in_use{false};

// Prints on standard error that aleph's `library` is not in use, and why. Only
// the first call prints. Users search their logs for this line, so it must be
// printed only for failures.
inline void SayNotInUse(const char* library, const char* reason,
                        const char* more = "") {
  if (said_not_in_use.exchange(true)) return;
  (void)std::fprintf(stderr, "%s is not in use: %s%s\n", library, reason, more);
}

// Call this when the process has a RocksDB under which aleph cannot run. It
// prints the reason, and ends the process if the user has set ALEPH_REQUIRED=1.
// `exiting` is true if exit() is already running.
inline void Decline(const char* library, const char* reason,
                    bool exiting = false) {
  const char* required = std::getenv("ALEPH_REQUIRED");
  if (required == nullptr || IsOneOf(required, {"", "0", "false"})) {
    SayNotInUse(library, reason);
  } else if (!IsOneOf(required, {"1", "true"})) {
    SayNotInUse(library, reason,
                "; ALEPH_REQUIRED is neither 1 nor 0, and is ignored");
  } else {
    (void)std::fprintf(stderr,
                       "%s is not in use: %s; ending the process, as "
                       "ALEPH_REQUIRED=1 asks\n",
                       library, reason);
    // fcloseall() writes out the host's streams, as exit() would have done
    // last.
    (void)(exiting ? fcloseall() : std::fflush(stderr));
    // exit() would destroy objects that the host's other threads are using.
    _exit(EXIT_FAILURE);
  }
}

}  // namespace aleph::internal

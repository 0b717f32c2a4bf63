// What happens when aleph cannot run in a process. The loaders use this too, so
// it needs the C library alone.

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

// Tells standard error that aleph's `library` is not in use, and why. Only the
// first call does. Users search for this line, so it is for failures alone.
inline void SayNotInUse(const char* library, const char* reason,
                        const char* more = "") {
  if (said_not_in_use.exchange(true)) return;
  (void)std::fprintf(stderr, "%s is not in use: %s%s\n", library, reason, more);
}

// The process has a RocksDB that aleph cannot serve. Says so, and if the user
// has set ALEPH_REQUIRED, ends the process. `exiting` is true within exit().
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
    // The first is exit()'s own last step, which writes out the host's streams.
    (void)(exiting ? fcloseall() : std::fflush(stderr));
    // exit() would destroy objects that the host's other threads are using.
    _exit(EXIT_FAILURE);
  }
}

}  // namespace aleph::internal

// Turns SIGINT, SIGTERM and SIGHUP into an exception at the next safe point,
// so that destructors clean up and finished results can still be written.

#pragma once

#include <sys/types.h>

#include <exception>

namespace aleph::bench {

struct Interrupted : std::exception {
  explicit Interrupted(int number) : signal(number) {}
  const char* what() const noexcept override { return "interrupted"; }

  int signal;
};

// Installs the handlers, except for signals that are ignored, as under nohup.
// A closed output pipe becomes a write error instead of a SIGPIPE.
void CatchInterrupts();

// Throws Interrupted if a signal has arrived.
void ThrowIfInterrupted();

// Forgets the signals received so far, so that the results can be written.
void ClearInterrupt();

// Sets the child process to kill when a signal arrives, or 0 for none.
void KillOnInterrupt(pid_t child);

}  // namespace aleph::bench

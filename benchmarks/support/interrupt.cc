#include "benchmarks/support/interrupt.h"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace aleph::bench {
namespace {

std::atomic<int> pending_signal{0};
std::atomic<pid_t> running_child{0};

void KillRunningChild() {
  if (const pid_t child = running_child; child != 0) kill(child, SIGKILL);
}

void OnSignal(int signal) {
  pending_signal = signal;
  KillRunningChild();
}

}  // namespace

void CatchInterrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;
    action.sa_handler = OnSignal;
    sigaction(signal, &action, nullptr);
  }
  std::signal(SIGPIPE, SIG_IGN);
}

void ThrowIfInterrupted() {
  if (const int signal = pending_signal; signal != 0) throw Interrupted(signal);
}

void ClearInterrupt() { pending_signal = 0; }

void KillOnInterrupt(pid_t child) {
  running_child = child;
  if (pending_signal != 0) KillRunningChild();
}

}  // namespace aleph::bench

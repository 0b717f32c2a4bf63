#include "db_bench_ext/driver/side_by_side.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <deque>
#include <filesystem>
#include <optional>

#include "benchmarks/support/cpu_time.h"
#include "benchmarks/support/interrupt.h"
#include "db_bench_ext/base/fail.h"
#include "db_bench_ext/base/lists.h"

namespace aleph::bench {
namespace {

// Adds the environment variables with which stdbuf makes a program print each
// line at once. The command is not simply run under stdbuf, because the plugin
// would then be preloaded into stdbuf too.
Command LineBuffered(Command command) {
  Command ask = command;
  ask.arguments = {"stdbuf", "-oL", "printenv", "LD_PRELOAD", "_STDBUF_O"};
  const Strings values = Split(Execute(ask).out, "\n");
  if (values.size() != 2) {
    Fail(
        "timing side by side needs stdbuf, from coreutils. Install it, or use "
        "--clock=wall.");
  }
  Strings environment = {"LD_PRELOAD=" + values[0], "_STDBUF_O=" + values[1]};
  for (const std::string& entry : command.environment) {
    if (entry.rfind("LD_PRELOAD=", 0) != 0) environment.push_back(entry);
  }
  command.environment = environment;
  return command;
}

// One db_bench process, which is stopped each time that it prints a line. Its
// CPU clock is therefore read at the exact start and end of a benchmark,
// however long db_bench_ext has to wait for a core.
class Runner {
 public:
  Runner(const Command& command, const cpu_set_t& core) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
      Fail("cannot make a pipe: {}", std::strerror(errno));
    }
    output_ = ends[0];
    // Each write to the pipe sends SIGSTOP to the pipe's owner: the child.
    fcntl(output_, F_SETSIG, SIGSTOP);
    fcntl(output_, F_SETFL, O_NONBLOCK | O_ASYNC);
    child_.emplace(command, [&] {
      // In a group of its own, signals also reach a wrapper script's children.
      setpgid(0, 0);
      sched_setaffinity(0, sizeof(core), &core);
      fcntl(output_, F_SETOWN, -getpid());
      dup2(ends[1], STDOUT_FILENO);
    });
    close(ends[1]);
  }
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  ~Runner() {
    Signal(SIGKILL);
    close(output_);
  }

  // The pipe from its standard output. While it waits for the others, or once
  // it has ended, this is -1, which poll() skips.
  int OutputIfRunning() const { return state_ == kRunning ? output_ : -1; }
  bool Ended() const { return state_ == kEnded; }

  void Resume() {
    if (Ended()) return;
    state_ = kRunning;
    Signal(SIGCONT);
  }

  // Handles what the process has printed, and resumes it. If it is about to
  // start a benchmark, it stays stopped until all the others are ready too.
  void ReadOutput() {
    // The pipe's SIGSTOP arrives just after the text. Wait until the process
    // has stopped, so that the signal cannot arrive after Resume().
    Signal(SIGSTOP);
    siginfo_t ignored{};
    waitid(P_PID, child_->Id(), &ignored, WSTOPPED | WEXITED | WNOWAIT);

    std::array<char, 4096> chunk{};
    ssize_t count = 0;
    while ((count = read(output_, chunk.data(), chunk.size())) > 0) {
      text_.append(chunk.data(), count);
    }
    for (size_t end = 0; (end = text_.find('\n', seen_)) != std::string::npos;
         seen_ = end + 1) {
      OnLine(text_.substr(seen_, end - seen_));
    }
    if (count == 0 || state_ == kRunning) Resume();
    if (count == 0) state_ = kEnded;
  }

  Timed Finish() {
    Timed timed{child_->Wait(), cpu_seconds_};
    timed.run.out = text_;
    return timed;
  }

 private:
  void Signal(int signal) const {
    if (child_->Id() != 0) kill(-child_->Id(), signal);
  }

  // 0 if the child is a wrapper script that did not exec db_bench. Such a child
  // is recognised by having only one thread.
  double CpuSeconds() const {
    using Folder = std::filesystem::directory_iterator;
    std::error_code error;
    const Folder threads(fmt::format("/proc/{}/task", child_->Id()), error);
    clockid_t clock{};
    const bool readable = std::distance(threads, Folder()) > 1 &&
                          clock_getcpuclockid(child_->Id(), &clock) == 0;
    return readable ? measure::SecondsOf(clock) : 0;
  }

  void OnLine(const std::string& line) {
    const bool starts = absl::StartsWith(line, "DB path: ");
    const bool ends = absl::StrContains(line, " micros/op ");
    const bool flushed = line == "flush memtable" && !cpu_seconds_.empty();
    if (!starts && !ends && !flushed) return;
    const double now = CpuSeconds();
    if (starts) state_ = kWaiting;
    if (ends) cpu_seconds_.push_back(0);
    if (ends || flushed) {
      cpu_seconds_.back() += std::max(0.0, now - last_cpu_seconds_);
    }
    last_cpu_seconds_ = now;
  }

  int output_ = -1;
  std::optional<Child> child_;
  enum { kRunning, kWaiting, kEnded } state_ = kRunning;
  std::string text_;
  size_t seen_ = 0;  // Where the first unfinished line of text_ starts.
  double last_cpu_seconds_ = 0;  // At the last start or end of a benchmark.
  std::vector<double> cpu_seconds_;
};

}  // namespace

std::vector<Timed> ExecuteSideBySide(const std::vector<Command>& commands) {
  constexpr int kPollMilliseconds = 200;
  cpu_set_t core{};
  CPU_SET(sched_getcpu(), &core);
  std::deque<Runner> runners;
  for (const Command& command : commands) {
    runners.emplace_back(LineBuffered(command), core);
  }

  while (!absl::c_all_of(runners, std::mem_fn(&Runner::Ended))) {
    ThrowIfInterrupted();
    std::vector<pollfd> outputs;
    outputs.reserve(runners.size());
    for (const Runner& runner : runners) {
      outputs.push_back({runner.OutputIfRunning(), POLLIN, 0});
    }
    const bool all_wait =
        absl::c_all_of(outputs, [](const pollfd& one) { return one.fd < 0; });
    const bool quiet = !all_wait && poll(outputs.data(), outputs.size(),
                                         kPollMilliseconds) == 0;
    for (size_t i = 0; i < runners.size(); ++i) {
      if (outputs[i].revents != 0) runners[i].ReadOutput();
      // Behind a wrapper script the pipe's SIGSTOP can still arrive after
      // Resume(), so a process that has gone quiet is resumed again.
      if (all_wait || (quiet && outputs[i].fd >= 0)) runners[i].Resume();
    }
  }
  std::vector<Timed> runs;
  runs.reserve(runners.size());
  for (Runner& runner : runners) runs.push_back(runner.Finish());
  return runs;
}

}  // namespace aleph::bench

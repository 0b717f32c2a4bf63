// Runs another program to its end, with no shell in between.

#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace aleph::bench {

struct Command {
  std::vector<std::string> arguments;         // The first is the program.
  std::vector<std::string> environment = {};  // NAME=value, to add or replace.
  std::string directory = {};                 // Empty for the current one.
  std::string input = {};
};

struct Completed {
  // The exit status as a shell reports it: 128 plus the number of a fatal
  // signal, or 127 if the program could not be started.
  int status = 0;
  std::string out;
  std::string err;
  uint64_t peak_resident_bytes = 0;
};

// A running program, which never outlives this object or this process. Throws
// Interrupted (interrupt.h), or std::system_error. Use it from one thread only.
class Child {
 public:
  // `before_exec` runs in the new process, so it may only make system calls.
  explicit Child(const Command& command,
                 const std::function<void()>& before_exec = {});
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  pid_t Id() const { return id_; }  // 0 after Wait().
  Completed Wait();

 private:
  struct Streams;

  std::unique_ptr<Streams> streams_;
  pid_t id_ = 0;
};

inline Completed Execute(const Command& command) {
  return Child(command).Wait();
}

// The absolute path that a shell would run for `program`, or "" if none.
std::string FindProgram(const std::string& program);

// A line that gives a POSIX shell the same environment and arguments.
std::string ShellLine(const Command& command);

}  // namespace aleph::bench

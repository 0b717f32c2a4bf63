#include "benchmarks/support/process.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <system_error>
#include <utility>

#include "benchmarks/support/interrupt.h"

namespace aleph::bench {
namespace {

constexpr int kCannotRun = 127;

template <typename T>
T CheckCall(T result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

// Adds this process's environment variables, except those that `variables`
// sets.
std::vector<std::string> WithInherited(std::vector<std::string> variables) {
  const size_t given = variables.size();
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string variable = *entry;
    const std::string name = variable.substr(0, variable.find('=') + 1);
    bool replaced = false;
    for (size_t i = 0; i < given; ++i) {
      replaced = replaced || variables[i].rfind(name, 0) == 0;
    }
    if (!replaced) variables.push_back(variable);
  }
  return variables;
}

std::vector<char*> NullTerminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
  return pointers;
}

std::string ShellWord(const std::string& word) {
  constexpr const char* kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=,.:/";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) {
    return word;
  }
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

}  // namespace

// A file in memory that serves as a standard stream of the child. Unlike a pipe
// it never fills up, so the child never blocks on it.
class MemoryFile {
 public:
  explicit MemoryFile(const std::string& text)
      : fd_(CheckCall(memfd_create("stream", MFD_CLOEXEC), "memfd_create")) {
    CheckCall(pwrite(fd_, text.data(), text.size(), 0), "pwrite");
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(fd_); }

  void ReplaceStream(int stream) const { dup2(fd_, stream); }

  std::string Text() const {
    std::string text(CheckCall(lseek(fd_, 0, SEEK_END), "lseek"), '\0');
    text.resize(CheckCall(pread(fd_, text.data(), text.size(), 0), "pread"));
    return text;
  }

 private:
  int fd_;
};

struct Child::Streams {
  MemoryFile in;
  MemoryFile out{""};
  MemoryFile err{""};
};

Child::Child(const Command& command, const std::function<void()>& before_exec)
    : streams_(new Streams{MemoryFile(command.input)}) {
  ThrowIfInterrupted();
  std::vector<std::string> arguments = command.arguments;
  std::vector<std::string> variables = WithInherited(command.environment);
  const std::vector<char*> argv = NullTerminated(arguments);
  const std::vector<char*> envp = NullTerminated(variables);

  // A child's peak resident memory includes what it held before exec. After
  // posix_spawn that would be this process's peak. After fork it is only this
  // process's current heap, which malloc_trim() shrinks first.
  malloc_trim(0);
  id_ = CheckCall(fork(), "fork");
  if (id_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    streams_->in.ReplaceStream(STDIN_FILENO);
    streams_->out.ReplaceStream(STDOUT_FILENO);
    streams_->err.ReplaceStream(STDERR_FILENO);
    if (before_exec) before_exec();
    if (command.directory.empty() || chdir(command.directory.c_str()) == 0) {
      execvpe(argv[0], argv.data(), envp.data());
    }
    _exit(kCannotRun);
  }
}

Child::~Child() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(id_, nullptr, 0));
}

Completed Child::Wait() {
  const pid_t child = std::exchange(id_, 0);
  KillOnInterrupt(child);
  int status = 0;
  rusage usage{};
  const auto waited = TEMP_FAILURE_RETRY(wait4(child, &status, 0, &usage));
  KillOnInterrupt(0);
  CheckCall(waited, "wait4");
  ThrowIfInterrupted();
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          streams_->out.Text(), streams_->err.Text(),
          static_cast<uint64_t>(usage.ru_maxrss) * 1024};
}

std::string FindProgram(const std::string& program) {
  const char* search = std::getenv("PATH");
  const bool is_path = program.find('/') != std::string::npos;
  std::istringstream folders(is_path || search == nullptr ? "." : search);
  for (std::string folder; std::getline(folders, folder, ':');) {
    const auto path = std::filesystem::path(folder) / program;
    if (access(path.c_str(), X_OK) == 0 && is_regular_file(path)) {
      return absolute(path);
    }
  }
  return "";
}

std::string ShellLine(const Command& command) {
  std::string line;
  for (const std::string& variable : command.environment) {
    const size_t value = variable.find('=') + 1;
    line += variable.substr(0, value) + ShellWord(variable.substr(value)) + ' ';
  }
  for (const std::string& word : command.arguments) {
    line += ShellWord(word) + ' ';
  }
  line.pop_back();
  return line;
}

}  // namespace aleph::bench

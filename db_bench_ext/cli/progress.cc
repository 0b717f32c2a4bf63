#include "db_bench_ext/cli/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <iostream>

#include "benchmarks/support/interrupt.h"
#include "db_bench_ext/base/fail.h"
#include "db_bench_ext/base/prose.h"

namespace aleph::bench {
namespace {

constexpr const char* kEraseLine = "\r\033[K";

}  // namespace

Progress::Progress(size_t steps)
    : steps_(steps), start_(std::chrono::steady_clock::now()) {
  winsize window{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0) columns_ = window.ws_col;
}

Progress::~Progress() {
  if (columns_ != 0) std::cerr << kEraseLine;
}

void Progress::Begin(const std::string& step) {
  ThrowIfInterrupted();
  const auto seconds =
      (std::chrono::steady_clock::now() - start_) / std::chrono::seconds(1);
  const std::string line =
      fmt::format("[{}/{}, {}:{:02}] {}", ++begun_, steps_, seconds / 60,
                  seconds % 60, Printable(step));
  if (columns_ == 0) {
    std::cerr << line + '\n';
  } else {
    std::cerr << kEraseLine + line.substr(0, columns_ - 1);
  }
}

}  // namespace aleph::bench

// Shows progress on stderr: one line that is rewritten if stderr is a terminal,
// and otherwise one line for each step.

#pragma once

#include <chrono>
#include <cstddef>
#include <string>

namespace aleph::bench {

class Progress {
 public:
  explicit Progress(size_t steps);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // Announces the next step. Throws Interrupted if the user asked to stop.
  void Begin(const std::string& step);
  // Subtracts steps that turned out to be unnecessary from the total.
  void Skip(size_t steps) { steps_ -= steps; }

 private:
  size_t steps_;
  size_t begun_ = 0;
  size_t columns_ = 0;  // 0 unless stderr is a terminal.
  std::chrono::steady_clock::time_point start_;
};

}  // namespace aleph::bench

// Runs the programs that the tests build, and RocksDB's tools.

#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <array>
#include <cstdio>
#include <string>
#include <vector>

namespace aleph::test {

// Runs `env` with `words` as its arguments: any NAME=VALUE settings, then a
// command. Expects `exit_code`, and returns standard output and standard error
// together. No word may contain a single quote.
inline std::string RunProgram(const std::vector<std::string>& words,
                              int exit_code = 0) {
  std::string command = "env";
  for (const std::string& word : words) command += " '" + word + "'";
  FILE* pipe = popen((command + " 2>&1").c_str(), "r");
  std::string output;
  std::array<char, 4096> chunk{};
  while (const size_t size = std::fread(chunk.data(), 1, chunk.size(), pipe)) {
    output.append(chunk.data(), size);
  }
  const int status = pclose(pipe);
  EXPECT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) == exit_code)
      << command << "\n"
      << output;
  return output;
}

}  // namespace aleph::test

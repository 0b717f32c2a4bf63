// Writes the results to the terminal and to the files of --json, --csv,
// --report and --svg.

#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "db_bench_ext/cli/flags.h"
#include "db_bench_ext/report/results.h"

namespace aleph::bench {

// Fails, naming the flag, if the file cannot be written, or exists and was not
// written by this program.
void CheckOutputPath(const std::string& flag,
                     const std::filesystem::path& path);

class OutputFiles {
 public:
  // Checks the paths at once, rather than after hours of work.
  explicit OutputFiles(Flags& flags);

  // Prints the results and writes every file. A failure does not stop the other
  // outputs. Returns the error message of each that failed.
  Strings Publish(const Results& results) const;

 private:
  struct File {
    std::string path;
    std::string (*format)(const Results&);
  };

  std::vector<File> files_;
};

}  // namespace aleph::bench

// The files that the command line asks for.

#pragma once

#include <string>
#include <vector>

#include "db_bench_ext/cli/flags.h"
#include "db_bench_ext/report/results.h"

namespace aleph::bench {

class OutputFiles {
 public:
  // Fails now, before hours of work, if a file could not be written later, or
  // holds something that this program did not write.
  explicit OutputFiles(Flags& flags);

  // Prints the results and writes every file. One that fails does not stop the
  // others. Returns the messages of those that did.
  Strings Publish(const Results& results) const;

 private:
  struct File {
    std::string path;
    std::string (*format)(const Results&);
  };

  std::vector<File> files_;
};

}  // namespace aleph::bench

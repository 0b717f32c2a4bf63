// A database's files and the filters that they have today, from their metadata.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "benchmarks/support/measure.h"
#include "db_bench_ext/advice/caveats.h"
#include "db_bench_ext/advice/family_options.h"
#include "db_bench_ext/data/sst_file.h"

namespace aleph::bench {

struct SurveyedFile : LiveFile, TableFacts {
  bool filter_read = true;  // If not, its contents are those of a like file.
  // What a filter holds, or would. Counted, or else only the file's entries.
  double keys = 0;
  bool keys_counted = false;
  double rate = 1;
  // Where a new policy's filter would be cut.
  measure::Partitions partitions = {};
};

struct SurveyedFamily : Family {
  FamilyOptions options = {};
  std::vector<SurveyedFile> files = {};  // By level and name.
};

struct Survey {
  std::vector<SurveyedFamily> families;
  Caveats caveats;
};

// Reads every file's properties, but whole filters only up to `filter_bytes` in
// all. Past that, a file is taken to have the format and rate of one that is
// like it. Fails if no file can be read.
Survey SurveyDatabase(const std::string& folder, const Strings& more_folders,
                      uint64_t filter_bytes);

}  // namespace aleph::bench

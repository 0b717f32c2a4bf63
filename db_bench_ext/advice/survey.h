// Collects a database's SST files and their existing filters, by column family.
// It reads metadata and filter blocks, but no keys.

#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "benchmarks/support/measure.h"
#include "db_bench_ext/advice/caveats.h"
#include "db_bench_ext/advice/family_options.h"
#include "db_bench_ext/data/sst_file.h"

namespace aleph::bench {

struct SurveyedFile : LiveFile, TableFacts {
  // Whether the filter, or one of its partitions, matches every key.
  bool MatchesEverything() const;

  // If false, the filter's format and rate are copied from a similar file.
  bool filter_read = true;
  // The keys and key prefixes that a filter of this file holds, or would hold.
  // Unless `keys_counted`, this is only the file's number of entries.
  double keys = 0;
  bool keys_counted = false;
  // The rate that the filter was meant to have: its own if that is known and
  // the filter is sound, and otherwise an estimate. 1 if there is no filter.
  double rate = 1;
  // How RocksDB would partition a new filter for this file.
  measure::Partitions partitions = {};
};

struct SurveyedFamily : Family {
  FamilyOptions options = {};
  bool in_options_file = false;
  std::vector<SurveyedFile> files = {};  // By level and name.
  // The files that could not be read: each one's name, and the cause.
  std::vector<std::pair<std::string, std::string>> unread = {};
};

struct Survey {
  std::vector<SurveyedFamily> families;
  Caveats caveats;
};

inline constexpr uint64_t kEveryFilter = UINT64_MAX;

// Reads every file's table properties, but filter blocks only up to a total of
// `filter_bytes`. Past that, a file is assumed to have the format and rate of a
// similar one.
Survey SurveyDatabase(const std::string& folder, const Strings& more_folders,
                      uint64_t filter_bytes);

}  // namespace aleph::bench

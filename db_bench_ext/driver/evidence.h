// Checks, from the files and counters of a finished db_bench run, that it
// really used the candidate. RocksDB silently ignores an unknown filter or
// memtable, and the run would then look like any other.
//
// Each function fails with the cause if its check does not pass.

#pragma once

#include <string>

#include "db_bench_ext/driver/candidate.h"
#include "db_bench_ext/driver/options_file.h"
#include "db_bench_ext/driver/output.h"

namespace aleph::bench {

// `given` is the OPTIONS file that db_bench was given, and `used` is the one
// that RocksDB wrote on opening the database.
void CheckOptions(const Candidate& candidate, const OptionsFile& given,
                  const OptionsFile& used);

// Checks the filter blocks of every live SST file, and that they rejected
// absent keys. Returns their bits per key.
double CheckSstFilters(const Candidate& candidate, const std::string& database,
                       const OptionsFile& used, const FilterAnswers& answers);

// Checks that no memtable was flushed, and for aleph that the LOG shows its
// filter in use. Returns the bytes of the memtable filters, summed over the
// `families` column families.
double CheckMemTables(const Candidate& candidate, const std::string& database,
                      const OptionsFile& used, double families);

}  // namespace aleph::bench

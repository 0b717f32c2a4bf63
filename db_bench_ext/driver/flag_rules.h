// Which of db_bench's flags can take effect when the options reach it through
// an OPTIONS file, in a fresh scratch database.

#pragma once

#include "db_bench_ext/cli/flags.h"

namespace aleph::bench {

// The flags of db_bench, each with its default as --help prints it.
using KnownFlags = FlagMap;

// Returns the flags with `--noNAME` spelt out. Fails, by name, for one that is
// not among `known` or could not take effect.
FlagMap AcceptFlags(const FlagMap& given, const KnownFlags& known,
                    const Strings& own_names);

// Whether db_bench still obeys the flag beside a user's --options_file.
bool WorksBesideOptionsFile(const std::string& name);

// Whether the flag, or the option of that name, makes a benchmark's time more
// than its CPU time on one core, or its work depend on a race.
bool NeedsWallClock(const std::string& name, const std::string& value);

// Whether a flag or a benchmark has its effect in db_bench's own output.
bool AsksForOutput(const FlagMap& flags);

}  // namespace aleph::bench

// Decides which of db_bench's flags a user may pass on. Some cannot take
// effect, because db_bench gets its options from an OPTIONS file and always
// starts with an empty scratch database.

#pragma once

#include "db_bench_ext/cli/flags.h"

namespace aleph::bench {

// The flags of db_bench, each with its default as --help prints it.
using KnownFlags = FlagMap;

// Returns the flags, with each `--noNAME` rewritten as NAME=false. Fails,
// naming the flag, if one is not among `known` or could not take effect.
FlagMap AcceptFlags(const FlagMap& given, const KnownFlags& known,
                    const Strings& own_names);

// Whether db_bench still obeys the flag beside a user's --options_file.
bool WorksBesideOptionsFile(const std::string& name);

// Whether CPU time on one core would misjudge a benchmark that has this flag or
// option: because it waits, or uses several cores, or its work depends on a
// race between threads.
bool NeedsWallClock(const std::string& name, const std::string& value);

// Whether any flag or benchmark exists to print something in db_bench's own
// output, which must then be shown.
bool AsksForOutput(const FlagMap& flags);

}  // namespace aleph::bench

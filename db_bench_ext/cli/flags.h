// Parses the command line, which mixes this program's flags with those of a
// db_bench that is only found at run time. No flag may be silently ignored. So
// the Take methods mark each flag that they read, and RefuseUntaken() fails for
// any other.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "db_bench_ext/base/fail.h"
#include "db_bench_ext/base/lists.h"

namespace aleph::bench {

// Values by flag name, without the dashes.
using FlagMap = std::map<std::string, std::string>;

struct OwnFlag {
  const char* name;
  const char* value;  // A placeholder such as "FILE", or "" for a switch.
  const char* meaning;
};

// FlagsHelp() gives the text of --help. HelpEntry() formats one more entry in
// the same layout, for use in `closing`.
std::string FlagsHelp(const std::string& introduction,
                      const std::vector<OwnFlag>& own,
                      const std::string& closing);
std::string HelpEntry(const std::string& term, const std::string& meaning);

// Whether db_bench reads `value` as false, zero or empty.
bool IsOff(const std::string& value);

// Fails, naming the flag, unless `value` is a whole number in the range.
int64_t ParseInteger(const std::string& flag, const std::string& value,
                     int64_t min, int64_t max);

// Fails, naming the flag and the choices, unless `value` is one of them.
size_t IndexOfChoice(const std::string& flag, const std::string& value,
                     const Strings& choices);

class Flags {
 public:
  // Accepts the forms that gflags does: one dash or two, and `=VALUE` or a
  // separate value. The last of a repeated flag wins.
  Flags(const std::vector<OwnFlag>& own, const Strings& arguments);

  const Strings& OwnNames() const { return own_names_; }

  std::optional<std::string> Take(const std::string& name);
  bool TakeSwitch(const std::string& name);
  int64_t TakeInteger(const std::string& name, int64_t fallback, int64_t min,
                      int64_t max);
  // The items between commas, none of them twice. Empty if not given.
  Strings TakeList(const std::string& name);

  // Every flag that is not this program's own.
  FlagMap TakeForeign();

  // Fails for a flag that nothing took.
  void RefuseUntaken() const;

 private:
  Strings own_names_;
  FlagMap given_;
  std::set<std::string> taken_;
};

}  // namespace aleph::bench

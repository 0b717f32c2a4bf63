// Options as the user wrote them, and their conversion to values.

#pragma once

#include <rocksdb/status.h>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "plugin/compat/version.h"

namespace aleph::internal {

// Maps each option's name to its value. An option that is not set has no entry.
using OptionText = std::map<std::string, std::string, std::less<>>;

// The shortest text that reads back as exactly `value`, in any locale.
std::string FormatNumber(double value);

std::string ToLower(std::string_view text);

// Parses option values, and stores the first error. Each getter returns nullopt
// for an option that is not set. `text` must outlive the reader.
class OptionReader {
 public:
  // `owner` is the name of the policy or factory, and begins each error
  // message.
  OptionReader(const char* owner, const OptionText& text)
      : owner_(owner), text_(text) {}

  std::optional<std::string> String(std::string_view name) const;
  // For text that does not parse, these return NaN and INT_MIN, which
  // RequireNumber() and RequireInteger() then reject.
  std::optional<double> Number(std::string_view name) const;
  std::optional<int> Integer(std::string_view name) const;
  // Accepts true, false, 1 and 0, ignoring case. Records an error for other
  // text.
  std::optional<bool> Boolean(std::string_view name);

  // Each records an error if `value` is set and out of range. The bounds are
  // inclusive. `max` may be infinite, but `value` must be finite.
  void RequireNumber(std::string_view name, std::optional<double> value,
                     double min, double max);
  void RequireInteger(std::string_view name, std::optional<int> value, int min);

  // Records the error "<name>=<value> <problem>", unless there is an earlier
  // one. The option must be set.
  void Refuse(std::string_view name, const std::string& problem);

  rocks::Status status() const;

 private:
  const char* owner_;
  const OptionText& text_;
  std::string error_;
};

}  // namespace aleph::internal

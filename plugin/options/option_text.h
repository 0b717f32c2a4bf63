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

// From name to value. An option that is not set has no entry.
using OptionText = std::map<std::string, std::string, std::less<>>;

// The shortest text that reads back as exactly `value`, in any locale.
std::string FormatNumber(double value);

std::string ToLower(std::string_view text);

// Reads typed values, and keeps the first complaint about them. A getter
// returns nothing for an option that is not set. `text` must outlive the
// reader.
class OptionReader {
 public:
  // `owner` begins each error message.
  OptionReader(const char* owner, const OptionText& text)
      : owner_(owner), text_(text) {}

  std::optional<std::string> String(std::string_view name) const;
  // Text that is no such number gives a value that Require...() refuses.
  std::optional<double> Number(std::string_view name) const;
  std::optional<int> Integer(std::string_view name) const;
  // Refuses text other than true, false, 1 and 0.
  std::optional<bool> Boolean(std::string_view name);

  // Each refuses a value that is set and out of range. `max` may be infinite;
  // the value may not.
  void RequireNumber(std::string_view name, std::optional<double> value,
                     double min, double max);
  void RequireInteger(std::string_view name, std::optional<int> value, int min);

  // Records that the value of `name`, which is set, has this `problem`.
  void Refuse(std::string_view name, const std::string& problem);

  rocks::Status status() const;

 private:
  const char* owner_;
  const OptionText& text_;
  std::string error_;
};

}  // namespace aleph::internal

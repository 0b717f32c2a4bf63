// Lists of strings. Other string helpers come from Abseil.

#pragma once

#include <absl/algorithm/container.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <string>
#include <vector>

namespace aleph::bench {

using Strings = std::vector<std::string>;

inline bool Contains(const Strings& list, const std::string& item) {
  return absl::c_linear_search(list, item);
}

// Splits at any of the separators, trims each piece, and drops empty ones.
inline Strings Split(absl::string_view text, absl::string_view separators) {
  Strings pieces =
      absl::StrSplit(text, absl::ByAnyChar(separators), absl::SkipWhitespace());
  for (std::string& piece : pieces) absl::StripAsciiWhitespace(&piece);
  return pieces;
}

}  // namespace aleph::bench

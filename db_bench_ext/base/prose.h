// Text for a person to read.

#pragma once

#include <string>
#include <string_view>

#include "db_bench_ext/base/lists.h"

namespace aleph::bench {

// Spells as \xNN each byte that is not UTF-8, or not a character in XML.
std::string ValidUtf8(const std::string& text);

// Also replaces control characters, which a terminal would obey, with "?".
std::string Printable(std::string text);

// Breaks prose into lines at spaces.
inline constexpr size_t kLineWidth = 80;
std::string Wrap(const std::string& text, size_t width = kLineWidth);

// " Did you mean PREFIXname?" for the nearest of `names`, or "" if none is
// near.
std::string Suggestion(std::string_view typed, const Strings& names,
                       std::string_view prefix = "");

}  // namespace aleph::bench
